from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mmdialog
from mmdialog import UserError, load_recipe
from mmdialog.core.overrides import parse_overrides
from tests.tiny import NEEDED


@pytest.mark.parametrize("name", mmdialog.load_registry().recipes)
def test_every_shipped_recipe_loads_and_survives_a_round_trip(name, registry):
    recipe = load_recipe(name, NEEDED.get(name, []), registry)
    assert load_recipe(recipe, [], registry) == recipe


def test_extends_inherits_and_paths_follow_the_file_that_states_them(tmp_path, registry, monkeypatch):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/a.yaml").write_text("extends: umd\ndata: {type: jsonl, train: t.jsonl}\ntrain: {seed: 7}")
    (tmp_path / "b.yaml").write_text("extends: base/a.yaml\ndata: {valid: v é.jsonl}", encoding="utf-8-sig")
    monkeypatch.chdir(tmp_path.parent)
    recipe = load_recipe(tmp_path / "b.yaml", ["data.test=x.jsonl", "train.learning_rate=4e-4"], registry)
    assert (recipe.data.train, recipe.data.valid) == (tmp_path / "base/t.jsonl", tmp_path / "v é.jsonl")
    assert recipe.data.test == Path.cwd() / "x.jsonl"
    assert (recipe.train.seed, recipe.train.learning_rate, recipe.train.batch_size) == (7, 0.0004, 96)


def test_a_new_type_drops_the_old_options_and_keeps_the_width(registry):
    fusion = load_recipe("umd", ["model.utterance.fusion.type=naive"], registry).model.utterance.fusion
    assert (fusion.type, fusion.width) == ("naive", load_recipe("umd", [], registry).model.utterance.fusion.width)


def test_the_order_of_overrides_does_not_matter_to_a_new_type(registry):
    overrides = ["data.train=a.jsonl", "data.type=jsonl"]
    assert load_recipe("umd", overrides, registry) == load_recipe("umd", overrides[::-1], registry)


def test_null_removes_a_block_and_python_overrides_work(registry):
    model = load_recipe("umd", {"model.utterance.encoders.item": None, "model.decoders.items": None}, registry).model
    assert (list(model.utterance.encoders), model.decoders.items) == (["text"], None)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.epoch=3", "train.epoch: unknown key. Did you mean 'epochs'?"),
        ("trian.epochs=3", "trian: unknown key. Did you mean 'train'?"),
        ("model.utterance.fusion.type=mbf", "fusion.type: no fusion named 'mbf' is installed. Did you mean 'mfb'?"),
        ("model.utterance.encoders.item.scorer.factr=2", "item.scorer.factr: unknown key. Did you mean 'factor'?"),
        (
            "model.utterance.encoders.item.query=txet",
            "item.query: nothing named 'txet' comes before this. Did you mean 'text'?",
        ),
        ("model.utterance.encoders.item.backbone=resnett18", "Did you mean 'resnet18'?"),
        ("model.decoders.text.inputs=[contxt]", "Did you mean 'context'?"),
        ("data.protocol=defualt", "Did you mean 'default'?"),
        ("test.metrics=[blue]", "Did you mean 'bleu'?"),
        ("train.precision=bf61", "should be 'auto', 'fp32', 'bf16' or 'fp16'"),
        ("train.batch_size=0", "train.batch_size: input should be greater than 0, not 0."),
        ("model.decoders.text.type=cosine_ranker", "cannot write text"),
        ("epochs", "write it as key=value"),
    ],
)
def test_a_bad_override_is_named_with_the_fix(registry, override, message):
    with pytest.raises(UserError) as refusal:
        load_recipe("umd", [override], registry)
    assert str(refusal.value).startswith(f"override '{override}': ")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "extends: umd\ntrain:\n  seed: 2\n  epocs: 3",
            "r.yaml, line 4: train.epocs: unknown key. Did you mean 'epochs'",
        ),
        ("extends: umd\ntrain: {seed: 1}\ntrain: {seed: 2}", "line 3: the key 'train' appears twice"),
        ("extends: umdd", "line 1: extends: .* Did you mean 'umd'"),
        ("extends: r.yaml", "extends itself"),
        ("data: !!python/object/apply:os.getcwd []", "a recipe is only data"),
        ("data: [1\nmodel: 2", "line 2: this is not valid YAML"),
        ("data: &a [*a]", "nested 32 deep"),
        ("a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)), "100,000 values"),
        ("data: {type: shop}", "r.yaml: model: this key is required"),
        ("", "a recipe is a YAML mapping"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, registry, text, message):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_recipe(tmp_path / "r.yaml", [], registry)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(VALUES)
def test_a_python_override_arrives_unchanged(value):
    assert parse_overrides({"a.b": value}) == {"a": {"b": value}}


def test_a_new_type_keeps_what_belongs_to_its_slot(registry):
    overrides = ["model.decoders.items.negatives=7", "model.reranker={type: mmi, n_best: 3}"]
    before = load_recipe("mhred", overrides, registry)
    after = load_recipe(before, ["model.decoders.items.type=contrastive_ranker"], registry).model.decoders.items
    assert (after.utterance, after.negatives, after.weight) == (before.model.decoders.items.utterance, 7, 5)
    shipped = load_recipe("mhred", ["model.decoders.items.type=contrastive_ranker"], registry).model.decoders.items
    assert (shipped.utterance, shipped.weight) == (after.utterance, 5)


def test_a_query_outlives_its_type_only_where_the_new_one_takes_it(registry):
    item = "model.utterance.encoders.item"
    assert load_recipe("umd", [f"{item}.type=image_features"], registry).model.utterance.encoders["item"].query is None
    tips = load_recipe("umd", [f"{item}.type=tips_memory"], registry).model.utterance.encoders["item"]
    assert tips.query == "text"
    stated = load_recipe("umd", [f"{item}={{type: image_features, query: text}}"], registry)
    assert stated.model.utterance.encoders["item"].query == "text"  # Building the model refuses it.
