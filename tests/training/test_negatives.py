import json

import pytest
import torch

import mmdialog
from mmdialog import Example
from mmdialog.model.candidates import training_candidates
from tests.tiny import model_and_store, system, user, write_shop


def test_each_epoch_draws_other_negatives_and_a_resumed_one_draws_the_same(tmp_path):
    overrides = write_shop(tmp_path)
    wrong = ["coat-blue", "coat-green", "boot-red", "boot-blue", "boot-green", "shirt-red", "shirt-blue"]
    turns = [user("a coat"), system("look", items=["coat-red"], negatives=wrong)]
    line = json.dumps({"turns": [turn.model_dump() for turn in turns]})
    (tmp_path / "train.jsonl").write_text(f"{line}\n" * 3)
    examples = mmdialog.build("umd", overrides)[1].examples("train")

    def drawn(seed, epoch, skip=0):
        batch = list(examples.shuffled(seed, epoch, skip))
        return [[each.id for each in products] for products in training_candidates(batch, 4, batch).values()]

    rankings = [each for epoch in range(5) for each in drawn(1, epoch)]
    assert {(each[0], len(set(each))) for each in rankings} == {("coat-red", 5)}
    assert {negative for each in rankings for negative in each[1:]} == set(wrong)
    assert drawn(1, 3, skip=1) == drawn(1, 3)[1:] != drawn(2, 3)[1:]
    assert next(iter(examples)).target.candidates(4) == ("coat-red", *wrong[:4])


@pytest.mark.parametrize("shown", [["coat-red"], ["boot-red", "coat-red"]])
def test_a_product_that_a_reply_shows_is_never_its_negative(tiny_shop, shown):
    model, store = model_and_store("umd", [*tiny_shop, "model.decoders.items.type=contrastive_ranker"])
    turns = system(items=shown, negatives=["shirt-blue"]), system(items=["coat-red"], negatives=["boot-green"])
    examples = [Example((user("red"),), turn, catalog=store.catalog) for turn in turns]
    loss = model.eval()(model.collate(examples))["ranking"]
    query = model.items.embed_query(model.remember(examples))[0]

    def cross_entropy(*ids):
        products = [store.catalog[each] for each in ids]
        return -(model.embed_products(products) @ query / 0.05).log_softmax(dim=0)[0]

    first = cross_entropy(shown[0], "shirt-blue", "boot-green") + cross_entropy(shown[0], "shirt-blue")
    others = [each for each in shown[:1] if each != "coat-red"]
    second = cross_entropy("coat-red", "boot-green", "shirt-blue", *others) + cross_entropy("coat-red", "boot-green")
    torch.testing.assert_close(loss.total / loss.units, (first + second) / 2, rtol=1e-4, atol=1e-4)
