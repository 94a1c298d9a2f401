"""Items by their categories and attributes, which are predicted for a user's own photo."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from mmdialog import Corpus, Dropout, Encoded, Encoder, Item, Loss, Registry, Setup, hookimpl
from mmdialog.nn import Backbone, BackboneOptions, Linear, Standardise


class Items(NamedTuple):
    labels: Tensor
    """(items, labels): what the catalog says. Each field that it fills sums to 1."""
    with_photo: Tensor
    """(photos,): the items that have one."""
    views: list[Tensor]
    """Those photos, as each backbone takes them."""
    is_own: Tensor
    """(photos, 1): True for a user's photo, which has no labels."""


class ItemLabels(Encoder):
    """An item as the sum of its labels' vectors. Products teach a classifier, which then labels users' photos.

    A field is a level of the taxonomy, or an attribute.  p_f = the product's own label, or softmax(W_f MLP(photo));
    v = sum_f E_f p_f.  A rare category thus shares the vectors of its parents.
    """

    class Options(Encoder.Options):
        type: Literal["item_labels"] = "item_labels"
        views: tuple[BackboneOptions, ...] = Field(default=(BackboneOptions(frozen=True, cells=2),), min_length=1)
        """Backbones whose features are joined. An early stage tells colours, and a late one kinds."""
        hidden: PositiveInt = 256
        projection: PositiveInt = 128
        dropout: Dropout = 0.3
        """On the photo's features, and on the hidden layer."""
        supervision: PositiveFloat = 0.2
        """The weight of the classifier's loss."""
        temperature: PositiveFloat = 4.0
        """Divides the logits for a user's photo."""
        max_labels: PositiveInt = 256
        """The most frequent labels of each field are kept."""

    reads = "item"

    def __init__(self, options: Options, setup: Setup, query_width: int | None) -> None:
        super().__init__(options, setup, query_width)
        fields = setup.asset(setup.place, lambda corpus: _fit_fields(corpus, options.max_labels), options.max_labels)
        pairs = [(field, label) for field, labels in fields.items() for label in labels]
        self.columns = {pair: column for column, pair in enumerate(pairs)}
        self.field_sizes = [len(labels) for labels in fields.values()]
        self.width, self.supervision, self.temperature = options.projection, options.supervision, options.temperature
        self.embed = nn.Linear(len(pairs), self.width)
        nn.init.normal_(self.embed.weight, std=0.3)
        self.views = [Backbone(view, setup.at(f"views.{number}")) for number, view in enumerate(options.views)]
        self.backbones = nn.ModuleList(self.views)
        features = sum(view.shape.numel() for view in self.views)
        self.classify = nn.Sequential(
            Standardise(features),
            nn.Dropout(options.dropout),
            Linear(features, options.hidden),
            nn.GELU(),
            nn.Dropout(options.dropout),
            nn.Linear(options.hidden, len(pairs)),
        )

    def collate(self, values: Sequence[Item]) -> Items:
        labels = np.zeros((len(values), len(self.columns)), dtype=np.float32)
        for row, item in enumerate(values):
            for field, own in _fields(item):
                for label in own:
                    if (column := self.columns.get((field, label))) is not None:
                        labels[row, column] = 1 / len(own)
        # A product's photo only teaches the classifier, so outside training it is not even read.
        rows = [row for row, item in enumerate(values) if item.photo and (self.training or not item.id)]
        views = [view.collate([values[row].photo for row in rows]) for view in self.views] if rows else []
        is_own = torch.tensor([[not values[row].id] for row in rows])
        return Items(torch.from_numpy(labels), torch.tensor(rows), views, is_own)

    def encode(self, table: Items) -> Encoded:
        if not table.views:
            return Encoded(self.embed(table.labels))
        features = [view(photos).flatten(1) for view, photos in zip(self.views, table.views, strict=True)]
        logits = self.classify(torch.cat(features, dim=1)).to(table.labels.dtype)
        # Softer than the classifier's own belief, so that its second and third guesses still order the products.
        guessed = self._by_field(logits.detach() / self.temperature).exp()
        vectors = self.embed(table.labels.index_add(0, table.with_photo, guessed * table.is_own))
        taught = self.supervision * table.labels.index_select(0, table.with_photo)
        return Encoded(vectors, losses={"labels": Loss(-(taught * self._by_field(logits)).sum(), taught.sum())})

    def _by_field(self, logits: Tensor) -> Tensor:
        return torch.cat([field.log_softmax(dim=1) for field in logits.split(self.field_sizes, dim=1)], dim=1)


def _fields(item: Item) -> Iterator[tuple[str, list[str]]]:
    for depth, category in enumerate(item.taxonomy, 1):
        yield f"level {depth}", [category]
    for key in item.attributes:
        yield f"attribute {key}", item.values_of(key)


def _fit_fields(corpus: Corpus, most: int) -> dict[str, list[str]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for product in corpus.training_products():
        for field, labels in _fields(product):
            counts[field].update(labels)
    return {field: [label for label, _ in counts[field].most_common(most)] for field in sorted(counts)} or {"": [""]}


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(ItemLabels)
