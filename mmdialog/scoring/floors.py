"""What ignoring the dialog earns: the best constant reply, and the best ranker that sees only candidates."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from random import Random

from mmdialog.core.dialog import Example, Item
from mmdialog.scoring.scorer import TextScorer

_REPLIES_CONSIDERED = 20_000

Ranker = Callable[[Sequence[Item]], list[float]]
_Feature = tuple[str, object]


class TrainingPriors:
    """What can be learned from the system's training turns without reading any context."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self.replies: Counter[str] = Counter()
        self.shown: Counter[str] = Counter()
        self._offered: Counter[_Feature] = Counter()
        self._surplus: dict[_Feature, float] = {}
        """How many more times candidates with a feature were right than chance would have it."""
        for example in examples:
            assert example.target
            if example.target.text:
                self.replies[example.target.text] += 1
            self.shown.update(example.target.grades().keys())
            ids = example.target.candidates(most_negatives=4)
            for position, item_id in enumerate(ids):
                for feature in [("id", item_id), *_features(example.product(item_id))]:
                    self._offered[feature] += 1
                    self._surplus[feature] = self._surplus.get(feature, 0.0) + (position == 0) - 1 / len(ids)

    def constant_replies(self, scorer: TextScorer) -> list[str]:
        """The training replies that could score best: by frequency, by length, and in each metric's own view."""
        frequent = [text for text, _ in self.replies.most_common(_REPLIES_CONSIDERED)]
        by_length, tokens = sorted(frequent, key=len), list(map(scorer.tokenise, frequent))
        rows = [row for metric in scorer.metrics for row in metric.promising(tokens, scorer.references)]
        return list(dict.fromkeys(frequent[:3] + by_length[:1] + by_length[-1:] + [frequent[row] for row in rows]))

    def rankers(self) -> list[Ranker]:
        """Chance, popular products, popular categories and values, and the most and least typical of a set."""
        return [
            lambda items: [0.0] * len(items),
            lambda items: [self._lift(("id", item.id)) for item in items],
            lambda items: [sum(map(self._lift, _features(item))) for item in items],
            _typicality,
            lambda items: [-score for score in _typicality(items)],
        ]

    def reply_rankers(self) -> list[Callable[[Sequence[str]], list[float]]]:
        """Chance, the shortest reply, the longest, and the most frequent in training."""
        chance = Random(0).random
        merits: list[Callable[[str], int]] = [lambda text: 0, lambda text: -len(text), len, self.replies.__getitem__]
        return [partial(_with_ties_broken, merit, chance) for merit in merits]

    def _lift(self, feature: _Feature) -> float:
        return self._surplus.get(feature, 0.0) / (self._offered[feature] + 5)


def _with_ties_broken(merit: Callable[[str], int], chance: Callable[[], float], texts: Sequence[str]) -> list[float]:
    return [merit(text) + chance() for text in texts]


def _features(item: Item) -> list[_Feature]:
    return [("category", item.taxonomy), ("has photo", bool(item.photo)), *item.labels()]


def _typicality(items: Sequence[Item]) -> list[float]:
    shared = Counter(feature for item in items for feature in _features(item))
    return [float(sum(shared[feature] - 1 for feature in _features(item))) for item in items]
