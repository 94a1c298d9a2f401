import json
import shutil
from statistics import fmean

import numpy as np
import pytest

import mmdialog
from mmdialog import Outcome, UserError
from mmdialog.experiments.study_files import load_study
from mmdialog.experiments.sweeping import choose
from mmdialog.scoring.results import Results
from mmdialog.training.loop import Trainer
from mmdialog_plugins.retrievers.embedding import EmbeddingRetriever
from tests.tiny_encoders import write_text_model


def counting(patch, kind, method):
    calls, original = [], getattr(kind, method)
    patch.setattr(kind, method, lambda *arguments: calls.append(arguments) or original(*arguments))
    return calls


def scored_on_test(out):
    """Each folder that holds an answer to a test dialog, or a test score."""
    answers = [file for file in out.rglob("predictions.jsonl") if '"test-0:' in file.read_text()]
    scores = [file for file in out.rglob("metrics.json") if json.loads(file.read_text())["split"] == "test"]
    return sorted({file.parent.relative_to(out).as_posix() for file in answers + scores})


def test_a_sweep_tests_only_its_choice_trains_each_model_once_and_resumes(tiny_shop, tmp_path, monkeypatch):
    epochs, out = counting(monkeypatch, Trainer, "_train_epoch"), tmp_path / "out"

    def sweep(keywords, rates=(0.001,)):
        grid = {"train.learning_rate": rates, "decode": {"keywords": keywords}}
        study = {"recipe": "umd", "grid": grid, "choose_by": "search_ndcg@5", "metrics": ["search_ndcg@5"]}
        return mmdialog.study(study, [*tiny_shop, "train.epochs=1"], out)

    assert sweep([0]).chosen == {"umd": {"train.learning_rate": 0.001, "decode.keywords": 0}}
    assert (len(epochs), scored_on_test(out)) == (1, ["umd/chosen/seed-1"])

    with monkeypatch.context() as patch:
        patch.setattr("mmdialog.experiments.evaluating.write_report", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            sweep([0, 50])
    compared = sweep(np.array([50, 0]), ["1e-3", 0.002])
    assert len(epochs) == 2, "only the new learning rate is trained"
    table = compared.validation()
    assert len(table) == len(list(out.glob("umd/grid/*"))) == 4
    assert table[table.chosen]["mean"].item() == table["mean"].max()
    assert compared.chosen["umd"]["decode.keywords"] == 50
    assert scored_on_test(out) == ["umd/chosen/seed-1"]

    settings = [f"{key}={value}" for key, value in compared.chosen["umd"].items()]
    plain = mmdialog.run("umd", [*tiny_shop, "train.epochs=1", *settings], tmp_path / "plain")
    tested = Outcome.read(compared.systems[0].folders[0])
    assert tested.metrics.test == plain.metrics.test
    assert tested.history().equals(plain.history())
    assert compared.scores()["mean"].item() == plain.metrics.test["search_ndcg@5"]
    for text in (str(compared), compared.to_markdown(), compared.to_latex(), compared._repr_html_()):
        assert "chosen" in text
        assert "decode.keywords=50" in text

    points = sorted(out.glob("umd/grid/*/seed-1"))
    assert "validation split" in str(of_points := mmdialog.compare(points[:2], metrics="mrr"))
    assert "system (validation)" in of_points.to_latex()
    with pytest.raises(UserError, match=r"is scored on the validation split, and .*plain on the test split"):
        mmdialog.compare([plain, points[0]])


def test_a_recipe_with_no_model_is_swept_by_its_search_and_embeds_its_products_once(tiny_shop, tmp_path, monkeypatch):
    embedded = counting(monkeypatch, EmbeddingRetriever, "_embedded")
    parts = {"meaning": {"model": write_text_model(tmp_path / "encoder")}, "looks": None}
    study = {
        "recipe": "assistant",
        "overrides": {"assistant.retriever": {"of": parts, "floors": {"meaning": -1}}},
        "variants": {"as is": {}, "tuned": {"grid": {"assistant.retriever.weights.words": [0.001, 5]}}},
    }
    compared = mmdialog.study(study, [tiny_shop[-1], "test.split=valid"], tmp_path / "out")
    assert (compared.sweeps[0].score, compared.split) == ("search_recall@5", "valid")
    assert compared.chosen == {"tuned": {"assistant.retriever.weights.words": 5}}
    assert [len(rows) for _, rows, *_ in embedded if rows] == [9, 9], "once for each variant"
    assert scored_on_test(tmp_path / "out") == []

    study["variants"].pop("as is")
    with pytest.raises(UserError, match=r"'tuned': choose_by: .* Did you mean 'search_ndcg@5'"):
        mmdialog.study(study | {"choose_by": "search_ndgc@5"}, [tiny_shop[-1]], tmp_path / "out")
    assert mmdialog.study(study, [tiny_shop[-1]], tmp_path / "out", metrics="mrr").split == "test"
    shutil.copytree(tmp_path / "out/tuned/chosen/seed-1", tmp_path / "out/tuned/chosen/seed-9")
    study["variants"]["tuned"]["grid"] = {"assistant.retriever.weights.words": [0.001]}
    mmdialog.study(study, [tiny_shop[-1], "test.split=valid"], tmp_path / "out", metrics="mrr")
    assert scored_on_test(tmp_path / "out") == [], "every seed of the earlier choice has gone"


SCORES = {"rank": [(1, 9), (4, 4), (5, 5)], "hits": [(2, 2), (0, 2), (2, 2)], "more": [(0, 0), (0, 0), (1, 1)]}


@pytest.mark.parametrize(
    ("keys", "chosen"),
    [({}, 2), ({"choose_by": "rank"}, 1), ({"choose_by": "hits", "best": "lowest"}, 1), ({"choose_by": "odd"}, None)],
)
def test_the_choice_is_by_the_mean_over_seeds_in_the_scores_own_direction(keys, chosen, registry, tmp_path):
    study = {"recipe": "umd", "seeds": [0, 1], "grid": {"train.epochs": range(1, 4)}, **keys}
    plan = load_study(study, [], registry, out=tmp_path)
    for run in plan.runs:
        test = {name: each[run.recipe.train.epochs - 1][run.recipe.train.seed] for name, each in SCORES.items()}
        results = Results(
            protocol="default",
            test=test | {"odd": 0},
            floors=test,
            headlines=["hits", "more"],
            lower_is_better=["rank"],
        )
        run.folder.path.mkdir(parents=True)
        run.folder.metrics_file.write_text(results.model_dump_json())
    if chosen is None:
        with pytest.raises(UserError, match="say which way odd runs"):
            choose(plan, plan.by_variant()["umd"])
    else:
        sweep = choose(plan, plan.by_variant()["umd"])
        assert (sweep.chosen, [each.mean for each in sweep.values]) == (chosen, list(map(fmean, SCORES[sweep.score])))


def test_a_variant_or_the_command_line_may_fix_a_key_of_the_grid(registry):
    variants = {
        "both": None,
        "fixed": {"overrides": {"train.epochs": 9}},
        "own": {"grid": {"decode.beam": [2]}},
        "none": {"grid": {}},
    }
    study = {"recipe": mmdialog.load_recipe("umd", [], registry), "variants": variants}
    study["grid"] = {"train.epochs": [1, 2], "train.patience": [3], "train.batch_size": [4, 8]}
    runs = load_study(study, ["train.batch_size=5"], registry).runs
    assert [(run.label, run.recipe.test.split) for run in runs] == [
        ("both (train.epochs=1, train.patience=3)", "valid"),
        ("both (train.epochs=2, train.patience=3)", "valid"),
        ("fixed (train.patience=3)", "valid"),
        ("own (decode.beam=2)", "valid"),
        ("none", "test"),
    ]
    assert (runs[2].recipe.train.epochs, {run.recipe.train.batch_size for run in runs}) == (9, {5})
