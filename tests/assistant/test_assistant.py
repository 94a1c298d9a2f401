import pytest
import torch

import mmdialog
from mmdialog import Example, UserError
from tests.tiny import model_and_store, system, user


@pytest.fixture
def assistant(umd_run):
    return mmdialog.load(umd_run.folder, ["decode.items=4"])


def set_gate(assistant, logit):
    assistant.model.items.show[-1].bias.data.fill_(logit)


def test_a_search_gives_the_catalogs_best_products_that_were_not_shown_yet(assistant):
    set_gate(assistant, 99)
    turns = (user("anything"), system("look", items=["coat-red", "coat-blue"]), user("anything else?"))
    new = [each for each in assistant.catalog if each not in ("coat-red", "coat-blue")]
    (ranked,) = assistant.answer([Example(turns, catalog=assistant.catalog)], [new])
    found = assistant.reply(turns).items
    assert [(each.id, each.title) for each in found] == [(each.id, each.title) for each in ranked.items[:4]]
    assert [each.score for each in found] == pytest.approx([each.score for each in ranked.items[:4]], abs=1e-5)


def test_the_gate_decides_whether_products_are_shown(assistant):
    set_gate(assistant, -99)
    assert assistant.reply([user("a red boot")]).items == []


def test_a_final_system_turn_is_not_read(assistant):
    assert assistant.reply([user("a red boot"), system("blue", items=["coat-blue"])]) == assistant.reply(
        [user("a red boot")]
    )


@pytest.mark.parametrize("text", ["xyzzy plugh", "👍", "\u200b"])
def test_unknown_words_get_a_reply(assistant, text):
    assert assistant.reply([{"speaker": "user", "text": text}]).text


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ([], "nothing to answer"),
        ([user(" ")], "nothing to answer"),
        ([user(images=["nowhere.jpg"])], "no such photo"),
        ([{"text": "hi"}], r"turns\.0\.speaker"),
    ],
)
def test_what_cannot_be_answered_gets_a_clear_error(assistant, turns, message):
    with pytest.raises(UserError, match=message):
        assistant.reply(turns)


def test_unknown_items_and_missing_streams_are_pointed_out(assistant, avsd_run, caplog):
    assistant.reply([user("this", items=["nothing"])])
    mmdialog.load(avsd_run.folder).reply([user("what is heard first ?")])
    assert "names items that the catalog lacks: nothing" in caplog.text
    assert "has no 'audio' stream" in caplog.text


@pytest.mark.parametrize("update", ["fused", "through .data"])
def test_an_assistant_follows_a_model_that_goes_on_training(tiny_shop, update):
    model, store = model_and_store("umd", [*tiny_shop, "model.decoders.text=null", "model.context.dropout=0.5"])
    model.utterance.slots[1].encoder.backbone.eval()
    modes = [each.training for each in model.modules()]
    assistant, turns = mmdialog.Assistant(model, store.catalog, mmdialog.DecodeOptions()), [user("a red boot")]
    before = assistant.reply(turns)
    mmdialog.attention_of(model, Example(tuple(turns)))
    assert assistant.reply(turns) == before
    assert [each.training for each in model.modules()] == modes
    model.eval()  # No running statistic moves, so only the weights can give the change away.
    sum(loss.total for loss in model(model.collate(list(store.examples("train")))).values()).backward()
    if update == "fused":
        torch.optim.AdamW(model.parameters(), lr=0.1, fused=True).step()
    else:
        for each in model.parameters():
            each.data -= 0 if each.grad is None else 0.01 * each.grad
    assert before != assistant.reply(turns) == mmdialog.Assistant(model, store.catalog, assistant.options).reply(turns)
