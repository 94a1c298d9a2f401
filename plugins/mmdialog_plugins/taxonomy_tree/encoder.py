"""The tree encoder, and the attention over its attributes."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, pad, rms_norm

from mmdialog import Encoded, Encoder, Fusion, Item, Setup, UserError
from mmdialog.nn import Backbone, BackboneOptions, Standardise, attend
from mmdialog_plugins.taxonomy_tree.nodes import Blocks, RoutedConv, in_blocks
from mmdialog_plugins.taxonomy_tree.routes import OTHER, PASS, Routes, fit_nodes

_VALUE_INPUT_SIZE = 0.3
"""Against the value nodes' biases, which start at size 1."""


class Items(NamedTuple):
    photos: Tensor | None
    with_photo: Tensor
    """(photos,): the items that they belong to."""
    passes: Tensor
    """(items, depth): True at a level that the item's path does not reach."""
    categories: list[Blocks]
    """The items by their node, at each level."""
    values: Blocks
    """The values of each item's attributes in turn, by their node."""
    attribute_of_value: Tensor | None
    """(values,): counted through all items' attributes. None when each attribute has one value."""
    share_of_value: Tensor
    """(values, 1): one over its attribute's number of values."""


class TaxonomyTree(Encoder):
    """An item as its photo, seen through its own categories and attribute values.

    v0 = CNN(photo);  vL = p_L(... p_1(v0));  v_i = value_i(key_i(vL))
    beta = softmax_i(scorer(query, v_i) / temperature);  v = sum_i beta_i v_i

    An attribute with several values, such as "red, blue", is the mean of their nodes' outputs.
    """

    class Options(Encoder.Options, BackboneOptions):
        type: Literal["taxonomy_tree"] = "taxonomy_tree"
        depth: PositiveInt = 2
        """Levels of categories below the root."""
        category_channels: PositiveInt = 32
        attribute_channels: PositiveInt = 64
        kernel: Literal[1, 3, 5] = 3
        grid: PositiveInt = 8
        """Each attribute's map is averaged down to this many cells a side."""
        min_count: PositiveInt = 3
        """Categories and values with fewer training products share the "other" node."""
        max_nodes: PositiveInt = 128
        """The most nodes, besides "other", of one level or one attribute."""
        normalise: bool = True
        """Standardise the photo's features, and give each value node an input of fixed size."""
        scorer: Fusion.Options | None = None
        """The fusion that scores each attribute against the `query`. Without one, they count equally."""
        temperature: PositiveFloat = 1.0
        """Divides those scores. A wide scorer needs a high one, or its softmax saturates in the first steps."""

    reads = "item"
    takes_query = "optional"

    def __init__(self, options: Options, setup: Setup, query_width: int | None) -> None:
        super().__init__(options, setup, query_width)
        shape = options.depth, options.min_count, options.max_nodes
        nodes = setup.asset(setup.place, lambda corpus: fit_nodes(corpus.training_products(), *shape), shape)
        self.routes = Routes(nodes)
        self.backbone = Backbone(options, setup)
        photo_channels, side, _ = self.backbone.shape
        inner, outer, kernel = options.category_channels, options.attribute_channels, options.kernel
        if side - (min(options.depth, 2) + 2) * (kernel - 1) < options.grid:
            raise UserError(
                f"{setup.place}: the backbone's {side}x{side} map is too small for kernel {kernel} and "
                f"grid {options.grid}. Raise `size`, or lower `stage`, `kernel` or `grid`."
            )
        self.normalise = options.normalise
        self.standardise = Standardise(photo_channels) if options.normalise else nn.Identity()
        self.no_photo = nn.Parameter(torch.randn(photo_channels, 1, 1) * 0.1)
        # The paper's two levels are unpadded. Deeper ones are padded, so depth costs no resolution.
        self.levels = nn.ModuleList(
            RoutedConv(size, inner if level else photo_channels, inner, kernel, kernel // 2 if level > 1 else 0)
            for level, size in enumerate(self.routes.level_sizes)
        )
        self.keys = nn.Conv2d(inner, len(self.routes.values) * outer, kernel)
        self.values = RoutedConv(self.routes.value_count, outer, outer, kernel)
        self.grid, self.temperature = options.grid, options.temperature
        self.width = outer * options.grid**2
        self.scorer = self._build_scorer(options.scorer, setup, query_width) if options.scorer else None

    def _build_scorer(self, options: Fusion.Options, setup: Setup, query_width: int | None) -> Fusion:
        if query_width is None:
            raise UserError(f"{setup.place}.query: a scorer needs a query. Name the text encoder.")
        one_score = options.model_copy(update={"width": 1})
        scorer: Fusion = setup.build("scorer", one_score, [query_width, self.width], query_width)
        return scorer

    def collate(self, values: Sequence[Item]) -> Items:
        with_photo = [row for row, item in enumerate(values) if item.photo]
        paths = [self.routes.category_nodes(item) for item in values]
        attributes = [nodes for item in values for nodes in self.routes.value_nodes(item)]
        owners = [row for row, nodes in enumerate(attributes) for _ in nodes]
        return Items(
            self.backbone.collate([values[row].photo for row in with_photo]) if with_photo else None,
            torch.tensor(with_photo),
            torch.tensor(paths) == PASS,
            [in_blocks([max(node, OTHER) for node in level]) for level in zip(*paths, strict=True)],
            in_blocks([node for nodes in attributes for node in nodes]),
            torch.tensor(owners) if len(owners) > len(attributes) else None,
            torch.tensor([1 / len(attributes[row]) for row in owners], dtype=torch.float64)[:, None],
        )

    def encode(self, table: Items) -> Tensor:
        """(items, attributes, width)"""
        items, attributes = len(table.passes), len(self.routes.values)
        maps = self._photo_maps(table)
        for level, (convolve, blocks) in enumerate(zip(self.levels, table.categories, strict=True)):
            below = convolve(maps, blocks)
            if level:
                passed = pad(maps, [(below.shape[-1] - maps.shape[-1]) // 2] * 4)
                below = torch.where(table.passes[:, level, None, None, None], passed, below)
            maps = below
        keyed = self.keys(maps).unflatten(1, (attributes, -1)).flatten(0, 1)
        if self.normalise:
            # The chain of linear nodes otherwise grows until the photo drowns what the value nodes add.
            keyed = _VALUE_INPUT_SIZE * rms_norm(keyed, list(keyed.shape[1:]), eps=1e-6)
        owners = table.attribute_of_value
        valued = self.values(keyed if owners is None else keyed.index_select(0, owners), table.values)
        if valued.shape[-1] != self.grid:
            valued = adaptive_avg_pool2d(valued, self.grid)
        if owners is not None:
            shares = valued.flatten(1) * table.share_of_value.to(valued.dtype)
            valued = shares.new_zeros(len(keyed), self.width).index_add(0, owners, shares)
        features: Tensor = valued.reshape(items, attributes, self.width)
        return features

    def read(self, rows: Tensor, index: Tensor, query: Tensor | None) -> Encoded:
        attributes = rows.index_select(0, index)
        if self.scorer is None or query is None:
            return attend(attributes.new_zeros(attributes.shape[:2]), attributes)
        scores = self.scorer([query[:, None], attributes], query[:, None]).vector.squeeze(-1)
        return attend(scores / self.temperature, attributes)

    def labels(self, value: Item) -> list[str]:
        return [f"{key}: {value.attributes.get(key, '?')}" for key in self.routes.values]

    def _photo_maps(self, table: Items) -> Tensor:
        blank = self.no_photo.expand(len(table.passes), *self.backbone.shape)
        if table.photos is None:
            return blank
        # The nodes want this layout. Batch normalisation is very slow when its gradient comes in another.
        seen: Tensor = self.standardise(self.backbone(table.photos).contiguous())
        return seen if len(seen) == len(blank) else blank.to(seen.dtype).index_copy(0, table.with_photo, seen)
