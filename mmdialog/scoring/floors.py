"""What ignoring the dialog earns: the best constant reply, and the best ranker that sees only candidates."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from mmdialog.core.dialog import Example, Item
from mmdialog.core.scoring import Tokens
from mmdialog.data.text import ngram_counts
from mmdialog.scoring.scorer import TextScorer

_REPLIES_CONSIDERED = 20_000
_SHORTLISTED_EACH_WAY = 3

Ranker = Callable[[Sequence[Item]], list[float]]
_Feature = tuple[str, object]


class TrainingHabits:
    """What can be learned from the system's training turns without reading any context."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self.replies: Counter[str] = Counter()
        self._offered: Counter[_Feature] = Counter()
        self._surplus: dict[_Feature, float] = {}
        """How many more times candidates with a feature were right than chance would have it."""
        for example in examples:
            assert example.target
            if example.target.text:
                self.replies[example.target.text] += 1
            ids = example.target.candidates(most_negatives=4)
            for position, item_id in enumerate(ids):
                for feature in [("id", item_id), *_features(example.product(item_id))]:
                    self._offered[feature] += 1
                    self._surplus[feature] = self._surplus.get(feature, 0.0) + (position == 0) - 1 / len(ids)

    def constant_replies(self, scorer: TextScorer) -> list[str]:
        """The training replies that could score best: by frequency, by length and by their estimated BLEU."""
        frequent = [text for text, _ in self.replies.most_common(_REPLIES_CONSIDERED)]
        references = scorer.references
        holding: Counter[Tokens] = Counter()
        for tokens, count in Counter(map(tuple, references)).items():
            holding.update(dict.fromkeys({gram for each in tokens for gram in ngram_counts(each, 4)}, count))
        length = sum(len(each[0]) for each in references) / len(references)
        estimates = {text: _estimated_bleu(scorer.tokenise(text), holding, length) for text in frequent}
        by_length = sorted(frequent, key=len)
        shortlist = frequent[:_SHORTLISTED_EACH_WAY] + by_length[:1] + by_length[-1:]
        for order in range(8):
            shortlist += sorted(frequent, key=lambda text: -estimates[text][order])[:_SHORTLISTED_EACH_WAY]
        return list(dict.fromkeys(shortlist))

    def rankers(self) -> list[Ranker]:
        """Chance, popular products, popular categories and values, and the most and least typical of a set."""
        return [
            lambda items: [0.0] * len(items),
            lambda items: [self._luck(("id", item.id)) for item in items],
            lambda items: [sum(map(self._luck, _features(item))) for item in items],
            _typicality,
            lambda items: [-score for score in _typicality(items)],
        ]

    def _luck(self, feature: _Feature) -> float:
        return self._surplus.get(feature, 0.0) / (self._offered[feature] + 5)


def _features(item: Item) -> list[_Feature]:
    return [("category", item.taxonomy), ("has photo", bool(item.photo)), *item.labels()]


def _typicality(items: Sequence[Item]) -> list[float]:
    shared = Counter(feature for item in items for feature in _features(item))
    return [float(sum(shared[feature] - 1 for feature in _features(item))) for item in items]


def _estimated_bleu(tokens: Tokens, holding: Counter[Tokens], reference_length: float) -> list[float]:
    """The log of BLEU-1 to 4, up to a constant, with and without the brevity penalty.

    `holding` counts the examples whose references hold each n-gram.
    """
    matches = [0.5] * 4
    for gram in ngram_counts(tokens, 4):
        matches[len(gram) - 1] += holding[gram]
    logs = [math.log(count / (len(tokens) - n)) if len(tokens) > n else -math.inf for n, count in enumerate(matches)]
    precisions = [sum(logs[:order]) / order for order in range(1, 5)]
    brevity = min(0.0, 1 - reference_length / max(len(tokens), 1))
    return [*(precision + brevity for precision in precisions), *precisions]
