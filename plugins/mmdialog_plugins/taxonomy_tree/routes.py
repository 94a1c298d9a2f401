"""Which nodes a tree has, and which of them an item passes through."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import TypedDict

from mmdialog import Item

OTHER = 0
"""The node of a level, or of an attribute, for whatever is rare, unseen or unknown."""
PASS = -1
"""In place of a node, at a level that a short path does not reach."""


class Nodes(TypedDict):
    levels: list[list[tuple[str, ...]]]
    """For each level, the paths that have a node. A category under two parents is two paths."""
    attributes: dict[str, list[str]]


def fit_nodes(products: Iterable[Item], depth: int, min_count: int, max_nodes: int) -> Nodes:
    levels: list[Counter[tuple[str, ...]]] = [Counter() for _ in range(depth)]
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for product in products:
        for counts, path in zip(levels, _paths(product, depth), strict=False):
            counts[path] += 1
        for key, value in product.labels():
            values[key][value] += 1

    def frequent[Label: Hashable](counts: Counter[Label]) -> list[Label]:
        return [label for label, count in counts.most_common(max_nodes) if count >= min_count]

    # A catalog with no attributes still needs one branch to carry the photo.
    attributes = {key: frequent(values[key]) for key in sorted(values)} or {"": []}
    return Nodes(levels=[frequent(counts) for counts in levels], attributes=attributes)


class Routes:
    def __init__(self, nodes: Nodes) -> None:
        self.levels = [{tuple(path): node for node, path in enumerate(paths, 1)} for paths in nodes["levels"]]
        self.level_sizes = [len(paths) + 1 for paths in self.levels]
        # All attributes' value nodes are numbered in one series, each attribute's "other" first.
        self.values: dict[str, dict[str | None, int]] = {}
        self.value_count = 0
        for key, values in nodes["attributes"].items():
            self.values[key] = {value: node for node, value in enumerate([None, *values], self.value_count)}
            self.value_count += len(values) + 1

    def category_nodes(self, item: Item) -> list[int]:
        paths = _paths(item, len(self.levels))
        nodes = [level.get(path, OTHER) for level, path in zip(self.levels, paths, strict=False)] or [OTHER]
        return nodes + [PASS] * (len(self.levels) - len(nodes))

    def value_nodes(self, item: Item) -> list[list[int]]:
        """For each attribute, the nodes of the item's one or more values."""
        return [
            [nodes[whole]]
            if (whole := item.attributes.get(key)) in nodes
            else sorted({nodes.get(value, nodes[None]) for value in item.values_of(key)})
            for key, nodes in self.values.items()
        ]


def _paths(item: Item, depth: int) -> list[tuple[str, ...]]:
    """The item's path down to each level. One that is too deep loses its middle, and keeps its leaf."""
    path = item.taxonomy if len(item.taxonomy) <= depth else item.taxonomy[: depth - 1] + item.taxonomy[-1:]
    return [path[:length] for length in range(1, len(path) + 1)]
