from pathlib import Path

import pytest

import mmdialog
from mmdialog import UserError, load_recipe
from mmdialog.experiments.study_files import load_study


def variants(source, registry, overrides=()):
    return {run.variant: run.recipe for run in load_study(str(source), overrides, registry, [1]).runs}


@pytest.mark.parametrize("name", mmdialog.load_registry().studies)
def test_every_shipped_study_has_distinct_variants_on_the_same_data(name, registry):
    first, *others = recipes = list(variants(name, registry).values())
    assert len({str(each.as_data()) for each in recipes}) == len(recipes) > 1
    assert all(each.data == first.data for each in others)


@pytest.mark.parametrize(
    ("suffix", "visual", "audio"),
    [("", ["appearance", "motion"], "audio"), ("-dstc7", ["i3d_rgb", "i3d_flow"], "vggish")],
)
def test_avsd_variants_are_what_their_names_say(registry, suffix, visual, audio):
    for table, streams in {2: visual, 3: [*visual, audio]}.items():
        recipes = variants(f"studies/avsd-table{table}{suffix}", registry)
        assert list(recipes) == ["Baseline", "+LSTM", "+C", "+LSTM+C", "+AF", "+AF+C", "+AF+C+LSTM"]
        for name, recipe in recipes.items():
            model = recipe.model
            assert (list(model.grounding.encoders), model.reranker) == (["question", *streams], None)
            assert all(bool(model.grounding.encoders[each].lstm) == ("+LSTM" in name) for each in visual)
            assert (model.history.first == "caption") == ("+C" in name)
            assert model.grounding.fusion.type == ("attentional" if "+AF" in name else "naive")
    plain, *reranked = variants(f"studies/avsd-table4{suffix}", registry).values()
    assert plain == variants(f"studies/avsd-table2{suffix}", registry)["+AF"]
    assert [each.model.reranker.metric for each in reranked] == ["bleu1", "rouge_l", "cider"]


def test_a_study_is_not_a_recipe(registry):
    assert "studies/avsd-table2" not in registry.recipes
    with pytest.raises(UserError, match="is a study, not a recipe"):
        load_recipe("studies/avsd-table3", [], registry)
    with pytest.raises(UserError, match="neither a study file nor a shipped study"):
        variants("umd", registry)


def test_overrides_apply_in_order_and_paths_follow_where_they_are_stated(tmp_path, registry):
    (tmp_path / "mine.yaml").write_text("extends: umd\ntrain: {batch_size: 3}")
    (tmp_path / "s.yaml").write_text(
        "recipe: umd\n"
        "overrides: {train.epochs: 2, train.patience: 2, data: {type: jsonl, train: a.jsonl}}\n"
        "variants:\n"
        "  plain:\n"
        "  own: {recipe: mine.yaml, overrides: {train: {epochs: 4, patience: 4}}}\n"
    )
    plain, own = variants(tmp_path / "s.yaml", registry, ["train.patience=9", "data.test=b.jsonl"]).values()
    assert [(each.train.epochs, each.train.patience) for each in (plain, own)] == [(2, 9), (4, 9)]
    assert (own.train.batch_size, own.data.train, own.data.test) == (3, tmp_path / "a.jsonl", Path.cwd() / "b.jsonl")


def test_extending_replaces_adds_and_removes_variants_and_more_seeds_keep_the_numbers(tmp_path, registry):
    (tmp_path / "s.yaml").write_text(
        "extends: studies/avsd-table4\nseeds: [5, 6]\n"
        "variants: {MMI for BLEU1: null, MMI for ROUGE-L: null, ../New: {}, +AF: {overrides: {decode.beam: 2}}}"
    )
    runs = load_study(str(tmp_path / "s.yaml"), [], registry).runs
    assert [run.folder.path.as_posix() for run in runs] == [
        f"runs/s/{name}/seed-{seed}" for seed in (5, 6) for name in ("+af", "mmi-for-cider", "new")
    ]
    assert (runs[0].recipe.decode.beam, runs[0].recipe.model.reranker.type, runs[3].recipe.train.seed) == (2, "mmi", 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recipe: umd\nvariants:\n  a: {overrides: {train.epoch: 1}}", "Variant 'a': .*line 3: train.epoch: unknown"),
        ("recipe: umd\nvariants:\n  a: {overides: {}}", "line 3: variants.a.overides: .* Did you mean 'overrides'"),
        ("variants: {a: {}}\nrecipe: umdd", "line 2: recipe: .* Did you mean 'umd'"),
        ("variants: {a: {}}\nrecipe: 2019", "recipe: '2019' is neither"),
        ("variants: {a: {}}", "give this variant a `recipe`"),
        ("recipe: umd\nvariants: {a b: {}, A/B: {}}", "share a folder with 'a b'"),
        ("recipe: umd\nvariants: {a: {}}\noverrides: {train.seed: 2}", "line 3: a study sets train.seed itself"),
        ("recipe: umd\nvariants: {a: {}}\nseeds: 3", "line 3: seeds: write a list"),
        ("recipe: umd\nvariants: {}", "line 2: variants: "),
        ("recipe: umd", "a study needs `variants`"),
        ("recipe: umd\ngrid: {train.epochs: 3}", "line 2: grid: train.epochs: write a list"),
        ("recipe: umd\ngrid:\n  train: {epoch: [1]}", "line 3: train.epoch: unknown"),
        ("recipe: umd\ngrid: {train.epochs: [1, x]}", "line 2: train.epochs: .* not 'x'"),
        ("recipe: umd\ngrid: {train.seed: [1, 2]}", "line 2: a study sets train.seed itself"),
        ("recipe: umd\ngrid: {test.split: [test]}", "line 2: grid: test.split changes how a system is scored"),
        ("recipe: umd\ngrid: {train.epochs: [1]}\nchoose_by: loss", "line 3: choose_by: losses cannot be compared"),
        ("extends: s.yaml", "this study extends itself"),
        ("", "a study is a YAML mapping"),
    ],
)
def test_a_bad_study_is_named_with_its_line(tmp_path, registry, text, message):
    (tmp_path / "s.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        variants(tmp_path / "s.yaml", registry)
