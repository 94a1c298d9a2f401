"""The encoder: one linear layer over features that are computed once."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from mmdialog import Corpus, Encoded, Encoder, Item, Loss, RecipePath, Setup, UserError
from mmdialog.nn import Backbone, BackboneOptions, Linear, Standardise
from mmdialog_plugins.image_features.annoy_file import AnnoyFeatures

_MOST_LABELS = 1000


class Photos(NamedTuple):
    features: Tensor | None
    with_photo: Tensor
    """(photos,): the items that they belong to."""
    labels: Tensor
    """(items, labels): 1 at each of the item's categories and values."""


class ImageFeatures(Encoder):
    """An item as a linear projection of its photo's features. Its categories and attributes are never an input."""

    class Options(Encoder.Options, BackboneOptions):
        type: Literal["image_features"] = "image_features"
        frozen: bool = True
        cells: PositiveInt | None = 1
        annoy: RecipePath | None = None
        """MMD's `image_annoy_index` folder. Its vectors, found by item id, then replace the backbone."""
        annoy_width: PositiveInt = 4096
        projection: PositiveInt = 512
        normalise: bool = False
        """Standardise the features before projecting them."""
        supervision: NonNegativeFloat = 0.0
        """The weight of a loss for predicting a product's categories and values from the projection."""

    reads = "item"

    def __init__(self, options: Options, setup: Setup, query_width: int | None) -> None:
        super().__init__(options, setup, query_width)
        self.options, self.place, self.width = options, setup.place, options.projection
        self.backbone = None if options.annoy else Backbone(options, setup)
        feature_width = self.backbone.shape.numel() if self.backbone else options.annoy_width
        standardise = Standardise(feature_width) if options.normalise else nn.Identity()
        self.project = nn.Sequential(standardise, Linear(feature_width, self.width))
        self.no_photo = nn.Parameter(torch.randn(self.width) * 0.1)
        labels = setup.asset(setup.place, _frequent_labels, "labels") if options.supervision else []
        self.columns = {label: column for column, label in enumerate(labels)}
        self.classify = nn.Linear(self.width, len(labels)) if labels else None

    @cached_property
    def _annoy(self) -> AnnoyFeatures:
        assert self.options.annoy
        return AnnoyFeatures(self.options.annoy, self.options.annoy_width)

    def prepare(self, corpus: Corpus) -> None:
        seen = map(self._has_photo, corpus.training_products())
        if not self.options.annoy:
            if next(corpus.training_products(), None) and not any(seen):
                corpus.findings.note("No training product has a photo, so `image_features` cannot tell products apart.")
        elif missing := (counts := Counter(seen))[False]:
            if not counts[True]:
                raise UserError(f"{self.place}.annoy: no training product's id is a URL of that index.")
            corpus.findings.note(f"{missing:,} of {counts.total():,} training products are not in the Annoy index.")

    def collate(self, values: Sequence[Item]) -> Photos:
        with_photo = [row for row, item in enumerate(values) if self._has_photo(item)]
        features = None
        if with_photo and self.backbone:
            features = self.backbone.collate([values[row].photo for row in with_photo])
        elif with_photo:
            features = torch.from_numpy(self._annoy.vectors([values[row].id for row in with_photo]))
        labels = torch.zeros(len(values), len(self.columns)).numpy()
        for row in with_photo if self.columns else ():
            labels[row, [self.columns[each] for each in _labels(values[row]) if each in self.columns]] = 1
        return Photos(features, torch.tensor(with_photo), torch.from_numpy(labels))

    def encode(self, table: Photos) -> Encoded:
        vectors = self.no_photo.expand(len(table.labels), -1)
        if table.features is None:
            return Encoded(vectors)
        seen = self.project((self.backbone(table.features) if self.backbone else table.features).flatten(1))
        vectors = vectors.to(seen.dtype).index_copy(0, table.with_photo, seen)
        # Validation picks the weights to keep by the dialog tasks alone.
        if self.classify is None or not self.training:
            return Encoded(vectors)
        weighted = self.options.supervision * table.labels
        cross_entropy = -(weighted * self.classify(vectors).float().log_softmax(dim=-1)).sum()
        return Encoded(vectors, losses={"taxonomy": Loss(cross_entropy, weighted.sum())})

    def _has_photo(self, item: Item) -> bool:
        return bool(item.photo) if self.backbone else item.id in self._annoy.rows


def _labels(item: Item) -> list[str]:
    paths = [" > ".join(item.taxonomy[:depth]) for depth in range(1, len(item.taxonomy) + 1)]
    return paths + [f"{key}: {value}" for key, value in item.labels()]


def _frequent_labels(corpus: Corpus) -> list[str]:
    counts = Counter(label for product in corpus.training_products() for label in _labels(product))
    return [label for label, _ in counts.most_common(_MOST_LABELS)]
