import numpy as np
import pytest

from mmdialog import Example
from mmdialog.assistant.attention import attention_of
from tests.tiny import ITEM, SMALL_AVSD, model_and_store, system, user


@pytest.fixture
def umd(tiny_shop):
    model, store = model_and_store("umd", tiny_shop)
    return model.eval(), store.catalog


def shown_a_coat(catalog, question="Thanks"):
    return Example((system("A red zebra coat.", items=["coat-red"]), user(question)), catalog=catalog)


def test_words_and_attributes_are_named_and_padding_is_dropped(umd):
    model, catalog = umd
    found = attention_of(model, shown_a_coat(catalog, "In blue?"))
    assert [(each.name, each.over, each.utterance.text, each.labels) for each in found] == [
        ("text", "text", "A red zebra coat.", ("a", "red", "zebra", "coat", ".")),
        ("item", "item", "A red zebra coat.", ("colour: red", "material: wool")),
        ("text", "text", "In blue?", ("in", "blue", "?")),
    ]
    for each in found:
        assert len(each.weights) == len(each.labels)
        assert sum(each.weights) == pytest.approx(1)


def test_weights_belong_to_their_own_utterance(umd):
    model, catalog = umd
    (alone,) = attention_of(model, Example((user("In blue?"),)))
    assert attention_of(model, shown_a_coat(catalog, "In blue?"))[-1].weights == pytest.approx(alone.weights)


def test_a_text_is_labelled_only_as_far_as_it_is_read(umd):
    (found,) = attention_of(umd[0], Example((user("a red coat " * 20),)))
    assert len(found.labels) == len(found.weights) == umd[0].options.words.max_length


@pytest.mark.parametrize("labels", [None, ["too", "few"], ["too many"] * 9])
def test_weights_outlive_labels_that_are_missing_or_do_not_fit(umd, labels):
    model, catalog = umd
    model.utterance.slots[0].encoder.labels = lambda value: labels
    last = attention_of(model, shown_a_coat(catalog, "In blue?"))[-1]
    assert (last.labels, len(last.weights)) == (None, 3)


def test_equal_weights_are_not_attention(tiny_shop):
    model, store = model_and_store("umd", [*tiny_shop, f"{ITEM}.scorer=null"])
    assert [each.name for each in attention_of(model.eval(), shown_a_coat(store.catalog))] == ["text"]


def test_streams_have_a_weight_a_frame_and_a_fusion_names_its_inputs():
    model, store = model_and_store("avsd", SMALL_AVSD)
    example = next(iter(store.examples("test")))
    *streams, fusion = attention_of(model.eval(), example)
    assert {each.name: len(each.weights) for each in streams} == {
        name: len(np.load(file)) for name, file in example.streams.items()
    }
    assert (fusion.over, fusion.labels) == ("inputs", ("appearance", "motion", "audio"))
    assert fusion.utterance.text == example.turns[-1].text
