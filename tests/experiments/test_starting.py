"""Runs that start from another run, from a program's model, or without training."""

import json
import shutil

import pytest
import torch

import mmdialog
from mmdialog import UserError
from mmdialog.data import batched
from tests.tiny import user
from tests.tiny_encoders import write_text_model


def start(earlier, tiny_shop, out, *overrides):
    return mmdialog.run("umd", [*tiny_shop, f"train.init_from={earlier}", *overrides], out)


def notes_of(outcome):
    return "\n".join(outcome.metrics.notes)


def predictions(outcome):
    return (outcome.folder / "predictions.jsonl").read_text()


def test_no_training_scores_exactly_as_the_run_did_and_needs_only_test_dialogs(umd_run, tiny_shop, tmp_path):
    earlier = shutil.copytree(umd_run.folder, tmp_path / "earlier")
    overrides = "train.epochs=0", "train.seed=7", "data.train=null", "data.valid=null"
    again = start(earlier, tiny_shop, tmp_path / "again", *overrides)
    assert (again.metrics.test, predictions(again)) == (umd_run.metrics.test, predictions(umd_run))
    assert "every part" in notes_of(again)
    assert "not trained in this run" in (again.folder / "report.html").read_text()
    shutil.rmtree(earlier)
    assert start(earlier, tiny_shop, again.folder, *overrides).metrics.test == again.metrics.test
    assert mmdialog.load(again.folder).reply([user("a red coat")]).text


def test_a_reranker_and_its_own_model_are_carried_over_too(tmp_path):
    small = ["data.dialogs=12", "train.epochs=1", "decode={max_length: 4, beam: 2}", "model.reranker.type=mmi"]
    earlier = mmdialog.run("avsd", small, tmp_path / "earlier")
    again = mmdialog.run("avsd", [*small, "train.epochs=0", f"train.init_from={earlier.folder}"], tmp_path / "again")
    assert (again.metrics.reranker, predictions(again)) == (earlier.metrics.reranker, predictions(earlier))


def test_new_words_join_the_vocabulary_and_the_old_keep_their_rows(umd_run, tiny_shop, tmp_path):
    turns = [{"speaker": "user", "text": "aardvark aardvark coat"}, {"speaker": "system", "text": "an aardvark"}]
    (tmp_path / "new.jsonl").write_text(json.dumps({"turns": turns}))
    model, store = mmdialog.build(
        "umd", [*tiny_shop, f"train.init_from={umd_run.folder}", f"data.train={tmp_path}/new.jsonl"]
    )
    old = mmdialog.load(umd_run.folder).model
    known = len(old.text.words.vocabulary)
    assert model.text.words.vocabulary.words == [*old.text.words.vocabulary.words, "aardvark", "an"]
    for (name, before), after in zip(old.state_dict().items(), model.state_dict().values(), strict=True):
        assert torch.equal(before, after if after.shape == before.shape else after[:known]), name
    assert "gains 2" in " ".join(store.findings.lines())


def test_a_changed_part_starts_afresh_and_is_named(umd_run, tiny_shop, tmp_path):
    changes = "model.utterance.fusion.type=concat", "model.decoders.text.hidden=9", "train.epochs=1"
    notes = notes_of(start(umd_run.folder, tiny_shop, tmp_path, *changes))
    assert "of model.utterance.fusion, as its `type` differs" in notes
    assert "of model.decoders.text, as their shapes differ" in notes
    whole = notes.partition("Carried over whole:")[2].partition("\n")[0]
    assert "model.context" in whole
    assert "fusion" not in whole


def test_another_pretrained_model_within_an_unchanged_part_keeps_its_own_weights(tiny_shop, tmp_path):
    first, second = (write_text_model(tmp_path / name) for name in ("first", "second"))
    ranker = f"model.decoders.text={{type: reply_ranker, encoder: {{type: pretrained_text, model: '{first}'}}}}"
    overrides = [tiny_shop[-1], "model={words: {min_count: 1}, decoders: {items: null}}", ranker, "train.epochs=1"]
    earlier = mmdialog.run("hred", [*overrides, "train.warmup_steps=0"], tmp_path / "earlier")
    overrides.append(f"model.decoders.text.encoder.model={second}")
    fresh, _ = mmdialog.build("hred", overrides)
    started, store = mmdialog.build("hred", [*overrides, f"train.init_from={earlier.folder}"])
    assert all(map(torch.equal, started.text.encoder.parameters(), fresh.text.encoder.parameters()))
    assert "of model.decoders.text.encoder, as its `model` differs" in " ".join(store.findings.lines())


def test_encoders_are_matched_by_name_and_not_by_position(avsd_run):
    old = mmdialog.load(avsd_run.folder).model
    gone, *_, last = (name for name in old.grounding.names if name != "question")
    overrides = [f"train.init_from={avsd_run.folder}", f"model.grounding.encoders.{gone}=null"]
    model, store = mmdialog.build(avsd_run.folder / "recipe.yaml", overrides)
    before, after = (each.parts[f"model.grounding.encoders.{last}"].modules["slot"] for each in (old, model))
    assert all(map(torch.equal, before.state_dict().values(), after.state_dict().values()))
    assert f"no such part: model.grounding.encoders.{gone}" in " ".join(store.findings.lines())


def test_what_the_earlier_run_trained_on_is_not_tested_on(umd_run, tiny_shop, tmp_path):
    earlier = shutil.copytree(umd_run.folder, tmp_path / "earlier")
    info = json.loads((earlier / "run.json").read_text())
    (earlier / "run.json").write_text(json.dumps(info | {"training_subjects": ["clip"]}))
    turns = [{"speaker": "user", "text": "hi"}, {"speaker": "system", "text": "hello"}]
    (tmp_path / "test.jsonl").write_text(json.dumps({"subject": "clip", "turns": turns}))
    with pytest.raises(UserError, match="also in the training data"):
        start(earlier, tiny_shop, tmp_path / "run", f"data.test={tmp_path}/test.jsonl")


def test_nor_are_its_training_dialogs_even_by_a_later_run_or_a_saved_model(umd_run, tiny_shop, tmp_path):
    data = mmdialog.load_recipe("umd", tiny_shop, mmdialog.load_registry()).data
    (tmp_path / "images").symlink_to(data.train.parent / "images")
    (tmp_path / "mixed.jsonl").write_text(f"{data.train.read_text()}\n{data.test.read_text()}")
    overrides = "train.epochs=0", "data.train=null", f"data.test={tmp_path}/mixed.jsonl"
    second = start(umd_run.folder, tiny_shop, tmp_path / "second", *overrides)
    third = start(second.folder, tiny_shop, tmp_path / "third", *overrides)
    recipe = third.folder / "recipe.yaml"
    saved = mmdialog.save(mmdialog.build(recipe)[0], recipe, out=tmp_path / "saved")
    assert predictions(second) == predictions(third) == predictions(saved) == predictions(umd_run)
    with_training = start(umd_run.folder, tiny_shop, tmp_path / "fourth", overrides[0], overrides[2])
    assert "left out" in notes_of(with_training)
    assert "inflated" not in notes_of(with_training)


def test_a_folder_that_is_no_run_is_refused(tiny_shop, tmp_path):
    with pytest.raises(UserError, match=r"train\.init_from: .* is not a run folder"):
        start(tmp_path, tiny_shop, tmp_path / "run")


def test_a_model_from_a_loop_of_ones_own_is_saved_as_a_run_and_never_overwritten(tiny_shop, tmp_path):
    model, store = mmdialog.build("umd", tiny_shop)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)

    def train():
        for examples in batched(store.examples("train"), 16):
            sum(loss.total for loss in model(model.collate(examples)).values()).backward()
            optimizer.step()

    train()
    saved = mmdialog.save(torch.compile(model, backend="eager"), "umd", tiny_shop, tmp_path / "run")
    assert all(map(torch.equal, mmdialog.load(saved).model.state_dict().values(), model.state_dict().values()))
    assert mmdialog.evaluate(saved).metrics.test == saved.metrics.test != {}
    assert saved.history().empty
    pack = mmdialog.pack(saved, tmp_path / "pack")
    assert "This run did not train it" in (pack / "README.md").read_text()
    with pytest.raises(UserError, match="--with-dialogs"):
        mmdialog.write_trec(pack, tmp_path / "trec")
    with pytest.raises(UserError, match="Did you mean 'valid'"):
        store.examples("validation")
    assert model.training
    train()
    with pytest.raises(UserError, match="the saved model"):
        mmdialog.save(model, "umd", tiny_shop, tmp_path / "run")


def test_the_validation_split_is_scored_on_request(umd_run):
    outcome = mmdialog.evaluate(umd_run.folder, ["test.split=valid"], umd_run.folder.parent / "on-valid")
    assert outcome.metrics.split == "valid"
    assert all(json.loads(line)["id"].startswith("valid") for line in predictions(outcome).splitlines())
