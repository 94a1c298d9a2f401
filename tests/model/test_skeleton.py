from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from mmdialog import Dialog, Example, UserError
from mmdialog.core.dialog import examples_of
from mmdialog.model.candidates import training_candidates
from tests.tiny import ITEM, SMALL_AVSD, model_and_store, system, user

OWN_SECTION = "model.decoders.items.utterance={encoders: {text: {type: rnn, hidden: 3}}}"


@pytest.fixture(scope="module")
def umd(tiny_shop):
    model, store = model_and_store("umd", tiny_shop)
    return model.eval(), store


def context_of(umd, *turns):
    model, store = umd
    return model.remember([Example(turns, catalog=store.catalog)])["context"].vector


@pytest.mark.parametrize("system_name", ["umd", "umd with a ranker section", "avsd"])
def test_losses_and_memory_do_not_depend_on_the_batch_or_its_padding(system_name, tiny_shop):
    recipe = {"umd": ("umd", tiny_shop), "avsd": ("avsd", SMALL_AVSD)}.get(
        system_name, ("umd", [*tiny_shop, OWN_SECTION])
    )
    model, store = model_and_store(*recipe)
    examples = [each for each in store.examples("train") if each.target.tag != "browse"][:20]
    together, memory = model.eval()(model.collate(examples)), model.remember(examples)
    alone = [model(model.collate([example])) for example in examples]
    for name, loss in together.items():
        assert_close(loss.total, sum(each[name].total for each in alone if name in each))
    for row, example in enumerate(examples):
        for name, encoded in model.remember([example]).items():
            assert_close(encoded.vector[0], memory[name].vector[row])


def test_a_batch_of_one_trains(tiny_shop):
    model, store = model_and_store("umd", tiny_shop)
    for example in list(store.examples("train"))[:3]:
        total = sum(loss.total for loss in model.train()(model.collate([example])).values())
        total.backward()
        assert total.isfinite()


def test_the_target_later_turns_tags_and_negatives_never_reach_the_memory(umd):
    model, store = umd
    opening = [user("a red coat"), system("a red coat .", items=["coat-red"]), user("a blue boot")]
    marked = [opening[0], system("a red coat .", items=["coat-red"], negatives=["boot-red"], tag="x"), opening[2]]
    one = Dialog(turns=[*opening, system("look", items=["boot-blue"], negatives=["coat-blue"])])
    other = Dialog(turns=[*marked, system("it is red", items=["shirt-red"]), user("green"), system("green")])
    first, second = (list(examples_of(dialog, store.catalog))[1] for dialog in (one, other))
    assert first.turns == second.turns
    memories = [model._encode(model.collate([each]).inputs)[1]["context"].vector for each in (first, second)]
    assert_close(*memories)


@pytest.mark.parametrize(
    "changed",
    [
        ("coat-blue", "boot-red", "shirt-green"),
        ("coat-red", "boot-red", "boot-blue"),
        ("boot-red", "coat-red", "shirt-green"),
    ],
)
def test_every_item_of_a_turn_and_their_order_count(umd, changed):
    shown = ("coat-red", "boot-red", "shirt-green")
    assert not torch.allclose(
        *(context_of(umd, system("look", items=ids), user("the first")) for ids in (shown, changed))
    )


def test_a_users_photo_never_gets_the_metadata_of_the_same_file(umd):
    model, store = umd
    product = store.catalog["coat-red"]
    own = context_of(umd, user(images=[product.photo]))
    assert not torch.allclose(own, context_of(umd, user(items=["coat-red"])))
    stripped = {"coat-red": replace(product, taxonomy=(), attributes={})}
    assert_close(own, model.remember([Example((user(items=["coat-red"]),), catalog=stripped)])["context"].vector)


def test_a_missing_text_or_item_does_not_wipe_out_the_other(umd):
    assert not torch.allclose(context_of(umd, user("red")), context_of(umd, user("blue")))
    assert not torch.allclose(context_of(umd, user(items=["coat-red"])), context_of(umd, user(items=["boot-red"])))


def test_each_distinct_text_and_item_is_in_a_batch_once(umd):
    model, store = umd
    examples = list(store.examples("train"))
    texts, items = model.collate(examples).inputs.utterances
    assert len(items.table.passes) == 9 + 1 < len(items.table_rows)
    assert len(model.collate(examples * 3).inputs.utterances[0].table[1]) == len(texts.table[1])


def test_turns_without_negatives_borrow_from_other_dialogs():
    def example(dialog_id, **target):
        return Example((), system(**target), dialog_id=dialog_id)

    batch = [example("a", items=["1", "2"]), example("a", items=["3"], negatives=["4", "4", "3", "5", "6"])]
    batch += [example("b", text="hello"), example("b", items=["2"]), example("b", items=["7"])]
    ids = {row: [item.id for item in items] for row, items in training_candidates(batch, 2, batch).items()}
    assert ids == {0: ["1", "7"], 1: ["3", "4", "5"], 3: ["2", "1", "3"], 4: ["7", "1", "3"]}


@pytest.mark.parametrize(
    ("override", "message"),
    [
        (f"{ITEM}.query=null", "a scorer needs a query"),
        ("model.utterance.fusion.query=text", "'mfb' takes no query"),
        ("model.utterance.encoders.text.source=caption", "only grounding has sources"),
        ("model.words.min_count=999", "No word occurs 999 times"),
        ("model.history.first=caption", "no dialog in the data has a text named 'caption'"),
    ],
)
def test_wiring_that_cannot_work_is_refused(tiny_shop, override, message):
    with pytest.raises(UserError, match=message):
        model_and_store("umd", [*tiny_shop, override])


def test_a_mistyped_stream_is_refused_with_the_nearest_name():
    with pytest.raises(UserError, match=r"no dialog in the data has a stream named 'motoin'\. Did you mean 'motion'"):
        model_and_store("avsd", [*SMALL_AVSD, "model.grounding.encoders.motion.source=motoin"])


def test_a_dialog_may_lack_a_stream():
    model, store = model_and_store("avsd", SMALL_AVSD)
    heard = next(iter(store.examples("train")))
    silent = replace(heard, streams={name: file for name, file in heard.streams.items() if name != "audio"})
    mixed, alone = model.eval().remember([heard, silent]), model.remember([silent])
    assert_close(mixed["grounding"].vector[1:], alone["grounding"].vector)
    assert not torch.allclose(*mixed["grounding"].vector)
