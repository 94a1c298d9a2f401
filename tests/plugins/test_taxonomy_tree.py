"""UMD's Eq. 4-7 against a plain float64 transcription, and how items find their nodes."""

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn.functional import adaptive_avg_pool2d, conv2d
from torch.testing import assert_close
from torch.utils.flop_counter import FlopCounterMode

from mmdialog import Item, UserError
from mmdialog_plugins.mfb import MFB
from mmdialog_plugins.taxonomy_tree import TaxonomyTree
from mmdialog_plugins.taxonomy_tree.routes import OTHER, PASS, Routes, fit_nodes
from tests import transcriptions as plain
from tests.tiny import product, scrambled, setup_for

SMALL = {"backbone": "test_resnet", "pretrained": False, "size": 48, "min_count": 1, "normalise": False}
SMALL |= {"category_channels": 3, "attribute_channels": 2, "grid": 4}


@pytest.fixture
def products(tmp_path):
    for name in "abc":
        pixels = np.random.default_rng(ord(name)).integers(256, size=(48, 48, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    return [
        product("1", "men", "tops", "shirt", photo=tmp_path / "a.png", colour="red", fit="slim"),
        product("2", "men", "shoes", "boot", photo=tmp_path / "b.png", colour="blue"),
        product("3", "women", "tops", "shirt", colour="red", fit="loose"),
        product("4", "gifts", photo=tmp_path / "c.png", colour="green", fit="slim"),
    ]


def tree_for(products, query_width=None, **options):
    return TaxonomyTree(TaxonomyTree.Options(**SMALL | options), setup_for(products=products), query_width)


def transcribed(tree, item, t):
    """One item, one node at a time. Returns Eq. 7's vector and Eq. 6's weights."""
    if item.photo:
        pixels = torch.tensor(np.asarray(Image.open(item.photo))).permute(2, 0, 1).double()
        v = tree.backbone.network(((pixels - tree.backbone.mean) / tree.backbone.std)[None])[0][0]
    else:
        v = tree.no_photo.expand(tree.backbone.shape)
    for depth, (level, node) in enumerate(zip(tree.levels, tree.routes.category_nodes(item), strict=True)):
        trim = level.weight.shape[-1] // 2
        if node != PASS:
            v = conv2d(v, level.weight[node], level.bias[node], padding=trim if depth >= 2 else 0)
        elif depth < 2 and trim:
            v = v[:, trim:-trim, trim:-trim]
    attributes = []
    keys = zip(tree.keys.weight.split(2), tree.keys.bias.split(2), strict=True)
    for key, (node,) in zip(keys, tree.routes.value_nodes(item), strict=True):
        valued = conv2d(conv2d(v, *key), tree.values.weight[node], tree.values.bias[node])
        attributes.append(adaptive_avg_pool2d(valued, tree.grid).flatten())
    beta = plain.softmax([plain.mfb(tree.scorer, t, each, k=6) for each in attributes])
    return plain.weighted_sum(beta, attributes), torch.cat(beta)


@pytest.mark.parametrize("options", [{"depth": 1}, {"depth": 2}, {"depth": 3}, {"cells": 1, "kernel": 1, "grid": 1}])
def test_the_routed_tree_and_its_gradients_are_eq_4_to_7(products, options):
    tree = tree_for(products, 5, query="text", scorer=MFB.Options(factor=6), **options)
    photo_weights = {name: value.clone() for name, value in tree.backbone.state_dict().items()}
    scrambled(tree).backbone.load_state_dict(photo_weights)
    if "cells" in options:
        tree.backbone.network.register_forward_hook(lambda _, __, maps: [maps[0].mean((2, 3), keepdim=True)])
    tree.scorer.projections[1].weight.data *= 0.01  # Keeps the softmax away from 0 and 1.
    items = [*products, Item(photo=products[0].photo), product("5", "kids", "hats", colour="mauve")]
    index = torch.tensor([0, 1, 2, 3, 4, 5, 0, 2])
    queries, direction = torch.randn(8, 5, dtype=torch.float64), torch.randn(8, tree.width, dtype=torch.float64)

    routed = tree.read(tree.encode(tree.collate(items)), index, queries)
    expected = [transcribed(tree, items[row], query) for row, query in zip(index, queries, strict=True)]
    vectors, weights = map(torch.stack, zip(*expected, strict=True))

    assert_close(routed.vector, vectors)
    assert_close(routed.weights, weights)
    gradients = [
        torch.autograd.grad((each * direction).sum(), list(tree.parameters())) for each in (routed.vector, vectors)
    ]
    assert_close(*gradients)


def test_exactly_the_nodes_on_an_items_path_get_gradients(products):
    tree = tree_for(products, depth=3)
    tree.encode(tree.collate(products[:1])).sum().backward()
    reached = [conv.weight.grad.flatten(1).any(dim=1).nonzero()[:, 0].tolist() for conv in [*tree.levels, tree.values]]
    assert reached == [
        *([node] for node in tree.routes.category_nodes(products[0])),
        [node for (node,) in tree.routes.value_nodes(products[0])],
    ]


def test_the_work_does_not_grow_with_the_number_of_nodes(products):
    def operations(tree):
        with FlopCounterMode(display=False) as counter:
            tree.encode(tree.collate(products))
        return counter.get_total_flops()

    many = [product(str(n), f"group {n}", f"leaf {n}", colour=f"colour {n}") for n in range(100)]
    assert operations(tree_for(products + many)) == operations(tree_for(products)) > 0


def test_the_width_does_not_depend_on_the_depth(products):
    shapes = {tree.encode(tree.collate(products)).shape for tree in (tree_for(products, depth=d) for d in (1, 2, 5))}
    assert shapes == {(4, 2, 2 * 4 * 4)}


def test_the_papers_sizes_give_4096_values_for_each_attribute(products):
    tree = TaxonomyTree(TaxonomyTree.Options(pretrained=False), setup_for(products=products), None)
    assert tree.backbone.shape == (64, 16, 16)
    assert tree.encode(tree.collate(products)).shape == (4, 2, 4096)


def test_an_item_without_a_photo_conveys_its_attributes_and_category(products):
    tree = tree_for(products)
    bare = [product("a", "men", colour="red"), product("b", "men", colour="blue"), product("c", "women", colour="red")]
    red, blue, women = tree.encode(tree.collate(bare))
    assert not torch.allclose(red, blue)
    assert not torch.allclose(red, women)


def test_a_catalog_without_categories_or_attributes_still_gives_photo_features(products):
    bare = [Item(id=each.id, photo=each.photo) for each in products[:2]]
    tree = tree_for(bare)
    assert not torch.allclose(*tree.encode(tree.collate(bare)))


def test_a_map_too_small_for_the_tree_is_refused(products):
    with pytest.raises(UserError, match="too small for kernel 3"):
        tree_for(products, stage=3)


def test_categories_match_whole_and_under_their_own_parent():
    routes = Routes(fit_nodes([product("1", "men", "cap"), product("2", "women", "cap")], 2, 1, 10))
    leaves = [
        routes.category_nodes(product("x", *path))[1] for path in [("men", "cap"), ("women", "cap"), ("men", "capri")]
    ]
    assert leaves == [1, 2, OTHER]


def test_rare_unseen_and_surplus_labels_share_the_other_node():
    seen = [product(str(n), kind, colour=kind) for n, kind in enumerate("aaaabbbccd")]
    routes = Routes(fit_nodes(seen, depth=1, min_count=2, max_nodes=2))
    assert [routes.category_nodes(product("x", kind)) for kind in "abcdz"] == [[1], [2], [OTHER], [OTHER], [OTHER]]
    assert [routes.value_nodes(product("x", colour=kind))[0] for kind in "abcdz"] == [[1], [2], [0], [0], [0]]


def test_short_paths_pass_through_and_long_ones_keep_their_leaf():
    nodes = fit_nodes([product("1", "a", "b", "c", "d"), product("2", "e")], depth=2, min_count=1, max_nodes=9)
    assert nodes["levels"] == [[("a",), ("e",)], [("a", "d")]]
    assert Routes(nodes).category_nodes(product("2", "e")) == [2, PASS]
    assert Routes(nodes).category_nodes(Item(photo="mine.jpg")) == [OTHER, PASS]


def test_several_values_are_the_mean_of_their_nodes(products):
    both = [product("5", "gifts", colour="red, blue", fit="slim"), product("6", "gifts", colour="pink, red")]
    tree = scrambled(tree_for([*products, *both]))
    assert set(tree.routes.values["colour"]) == {None, "red", "blue", "green", "pink"}
    single = [product("7", "gifts", colour=colour, fit="slim") for colour in ("red", "blue")]
    red, mixed, blue = tree.encode(tree.collate([single[0], both[0], single[1]]))
    assert_close(mixed, (red + blue) / 2)
    assert not torch.allclose(red, blue)
