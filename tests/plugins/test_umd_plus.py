"""What `umd-plus` adds to UMD."""

import pytest
import torch
from PIL import Image
from torch.testing import assert_close

from mmdialog import Encoded, Item, ItemTargets
from mmdialog.nn import UNKNOWN, pad_ids
from mmdialog_plugins.contrastive_ranker import ContrastiveRanker
from mmdialog_plugins.item_labels import ItemLabels
from mmdialog_plugins.pointing_context import PointingContext
from mmdialog_plugins.rnn_encoder import RnnEncoder
from tests import transcriptions as plain
from tests.tiny import product, scrambled, setup_for

VIEW = {"backbone": "test_resnet", "pretrained": False, "frozen": True, "size": 16, "stage": 0, "cells": 1}


def test_the_contrastive_loss_is_over_own_candidates_and_over_the_batchs():
    ranker = ContrastiveRanker(ContrastiveRanker.Options(temperature=0.5), setup_for(), {"context": 4}, 4)
    c, y, mask = torch.randn(3, 4), torch.randn(2, 3, 4), torch.tensor([[True] * 3, [True, True, False]])
    targets = ItemTargets(torch.tensor([True, False, True]), torch.tensor([2, 0]), y, mask)

    def cross_entropy(context, right, among):
        return (torch.cosine_similarity(context, among) / 0.5).logsumexp(0) - torch.cosine_similarity(
            context, right, 0
        ) / 0.5

    pairs = [(c[2], y[0]), (c[0], y[1, :2])]
    expected = sum(cross_entropy(context, own[0], among) for context, own in pairs for among in (own, y[mask]))
    assert_close(ranker.loss({"context": Encoded(c)}, targets)["ranking"].total, expected)


def test_the_last_utterance_points_by_place():
    context = scrambled(PointingContext(PointingContext.Options(width=4, attention=4, places=3), setup_for(), 3))
    utterances, histories = torch.randn(5, 3, dtype=torch.float64), [[4, 1, 1, 2], [3], [2, 0]]
    for vector, history in zip(context(Encoded(utterances), *pad_ids(histories)).vector, histories, strict=True):
        u, start, end = utterances[history], context.from_start.weight, context.from_end.weight
        keys = [start[min(i, 2)] + end[min(len(u) - 1 - i, 2)] for i in range(len(u))]
        alpha = plain.softmax([5 * torch.cosine_similarity(key, plain.affine(context.query, u[-1]), 0) for key in keys])
        joined = torch.cat([u[-1], plain.weighted_sum(alpha, u), u.mean(dim=0)])
        assert_close(vector, context.direct(joined) + context.mix(joined))


def test_a_users_photo_gets_the_labels_that_products_photos_taught(tmp_path):
    products = []
    for colour in ("red", "blue"):
        Image.new("RGB", (16, 16), colour).save(tmp_path / f"{colour}.png")
        products.append(product(colour, "tops", photo=tmp_path / f"{colour}.png", colour=colour))
    options = ItemLabels.Options(views=[VIEW], hidden=8, projection=6, dropout=0, temperature=1)
    encoder = ItemLabels(options, setup_for(products=products), None)
    own = [Item(photo=each.photo) for each in products]
    assert not encoder.encode(encoder.collate(own)).losses["labels"].total, "a user's photo has no labels to learn"
    optimizer, table = torch.optim.Adam(encoder.classify.parameters(), 0.03), encoder.collate(products * 4)
    for _ in range(80):
        optimizer.zero_grad()
        encoder.encode(table).losses["labels"].total.backward()
        optimizer.step()
    encoder.eval()
    assert encoder.collate(products).views == []
    assert_close(*(encoder.encode(encoder.collate(each)).vector for each in (own, products)), atol=0.02, rtol=0)


def test_several_values_share_their_field():
    products = [product("1", size="s, m"), product("2", size="s"), product("3", size="m")]
    encoder = ItemLabels(ItemLabels.Options(views=[VIEW]), setup_for(products=products), None)
    both, small, medium = encoder.encode(encoder.collate(products)).vector
    assert_close(both, (small + medium) / 2)


def test_stems_join_spellings_and_words_drop_out_only_in_training():
    setup = setup_for(texts=["tshirts tshirts t-shirt red"])
    encoder = RnnEncoder(RnnEncoder.Options(stems=True, word_dropout=0.5), setup, None).eval()
    assert encoder.words.vocabulary.encode("T-Shirts t-shirt zebra -", by_stem=True) == [4, 4, UNKNOWN, UNKNOWN]
    table = encoder.collate(["red tshirts " * 9, "red T-shirts " * 9])
    assert_close(*encoder.encode(table).vector)
    with pytest.raises(AssertionError):
        assert_close(*encoder.train().encode(table).vector)
