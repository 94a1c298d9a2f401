import pickle
import sys

import numpy as np
import pytest
from torch.utils.data import DataLoader

import mmdialog
from mmdialog import Outcome, UserError
from mmdialog.data.examples import Examples
from mmdialog.data.records import Records, write_records
from tests.tiny import model_and_store, system, tiny_overrides, user
from tests.tiny_encoders import write_photo_model


def test_an_outcome_gives_its_scores_predictions_and_history_as_frames(umd_run):
    outcome, metrics = Outcome.read(str(umd_run.folder)), umd_run.metrics
    assert list(outcome.scores().loc["mrr"]) == [metrics.test["mrr"], *metrics.intervals["mrr"], metrics.floors["mrr"]]
    assert outcome.scores().loc["distinct1"].isna().tolist() == [False, True, True, True]
    assert outcome.scores_by_tag().loc["question", "bleu1"] == metrics.by_tag["question"]["bleu1"]
    predictions = outcome.predictions()
    assert list(predictions.loc[1, ["id", "dialog", "turn", "tag"]]) == ["test-0:3", "test-0", 3, "browse"]
    ranked = predictions[predictions.tag == "request"]
    hits = [items[0] == right[0] for items, right in zip(ranked["items"], ranked.right_items, strict=True)]
    assert np.mean(hits) == metrics.test["recall@1"]
    assert outcome.history().epoch.tolist() == [1, 2]
    assert (outcome.history()[["train_loss", "valid_loss"]] > 0).all(axis=None)
    assert f"<td>{metrics.test['mrr']:.4f}</td>" in outcome._repr_html_()


def test_compare_takes_outcomes_and_names_and_one_seeds_interval_is_its_runs(umd_run):
    frame = mmdialog.compare({"ours": umd_run, "again": [str(umd_run.folder)]}, metrics="mrr").scores()
    assert frame.system.tolist() == ["ours", "again"]
    assert frame.loc[0, ["mean_low", "mean_high"]].tolist() == pytest.approx(umd_run.metrics.intervals["mrr"])
    assert (frame.p.dtype, frame.p[1]) == (float, 1)
    with pytest.raises(UserError, match="'ours' needs one run, or several that differ in train"):
        mmdialog.compare({"ours": [umd_run, umd_run]})
    with pytest.raises(UserError, match="no runs to compare"):
        mmdialog.compare([])


def test_a_frame_without_pandas_says_what_to_install(umd_run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(UserError, match="pip install pandas"):
        umd_run.scores()


def test_examples_are_indexed_and_sliced_as_a_list_of_them_is(tmp_path):
    counts = [0, 2, 0, 0, 1, 3, 0]
    dialogs = [mmdialog.Dialog(id=str(row), turns=[user("a"), *[system("b")] * n]) for row, n in enumerate(counts)]
    write_records(tmp_path / "split", ((each.id, each.model_dump_json().encode()) for each in dialogs))
    examples = Examples(Records(tmp_path / "split"), np.array(counts), {})
    listed = [*iter(examples)]
    assert len(examples) == len(listed) == 6
    for index in [*range(-6, 6), np.int64(3), slice(1, 4), slice(None, None, -2), slice(-2, 99), slice(4, 2)]:
        assert examples[index] == listed[index]
    for index in (6, -7):
        with pytest.raises(IndexError):
            examples[index]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_data_loader_feeds_a_model_also_from_a_worker(tiny_shop):
    model, store = model_and_store("umd", tiny_shop)
    examples = store.examples("train")
    batches = list(DataLoader(examples, batch_size=16, shuffle=True, collate_fn=list, num_workers=1))
    assert sorted(each.id for batch in batches for each in batch) == sorted(each.id for each in examples)
    assert batches[0][0].product("coat-red").title == "A red coat"
    batch = next(iter(DataLoader(examples, batch_size=4, collate_fn=model.collate, num_workers=1)))
    model.eval()
    expected = model(model.collate(examples[:4]))
    assert {name: loss.total.item() for name, loss in model(batch).items()} == pytest.approx(
        {name: loss.total.item() for name, loss in expected.items()}
    )


@pytest.mark.parametrize(
    "name", ["avsd", "kmd", "shop-lm", "simmc/best", "umd-plus", "vlm", "with a pretrained photo model"]
)
def test_a_model_can_be_sent_to_a_worker_that_is_not_forked(name, tiny_shop, tiny_lm, registry, tmp_path):
    photo = f"model.utterance.encoders.item={{type: pretrained_photo, model: '{tmp_path}', frozen: true}}"
    if name in registry.recipes:
        model, store = mmdialog.build(name, tiny_overrides(name, tiny_shop, tiny_lm, registry))
    else:
        write_photo_model(tmp_path)
        model, store = mmdialog.build("umd", [*(each for each in tiny_shop if ".item=" not in each), photo])
    examples, sent = store.examples("train")[:4], pickle.loads(pickle.dumps(model.eval()))
    totals = [[loss.total.item() for loss in model(each.collate(examples)).values()] for each in (model, sent)]
    assert totals[0] == pytest.approx(totals[1])
