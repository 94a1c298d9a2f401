"""The keywords beside a trained ranker: BM25 over stems, with query words weighted as training showed."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from mmdialog import Example, Item
from mmdialog.data import question_of, search_terms
from mmdialog_plugins.retrievers.bm25 import KeywordIndex

_WEIGHT_OF_TITLE, _WEIGHT_OF_DETAILS = 2.0, 0.25


def index_stems(products: Iterable[Item]) -> KeywordIndex:
    return KeywordIndex.of(map(_term_counts, products), k1=1.2, b=0.75)


def match_stems(index: KeywordIndex, text: str, weights: Mapping[str, float], products: int) -> NDArray[np.float32]:
    return index.match({term: weights.get(term, 1.0) for term in search_terms(text)}, products)


def fit_term_weights(examples: Iterable[Example]) -> dict[str, float]:
    """How often a user's word is found in the product that they are then shown. "Red" mostly is; "please" is not."""
    said: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for example in examples:
        terms = set(search_terms(question_of(example)))
        said.update(terms)
        if example.target and example.target.items:
            found.update(terms & _term_counts(example.product(example.target.items[0])).keys())
    # A word that nobody has said yet is taken at its face value, 1.
    return {term: round((found[term] + 1) / (said[term] + 1), 3) for term in sorted(said) if found[term] < said[term]}


def _term_counts(product: Item) -> dict[str, float]:
    labels = " ".join([*product.taxonomy[-1:], *product.attributes.values(), *product.tags])
    counts: dict[str, float] = {}
    for text, weight in (product.title, _WEIGHT_OF_TITLE), (labels, 1.0), (product.details, _WEIGHT_OF_DETAILS):
        for term in search_terms(text):
            counts[term] = counts.get(term, 0.0) + weight
    return counts
