"""Style tips: one thing, a thing that goes with it, and how strongly."""

import csv
import math
from collections import Counter
from itertools import pairwise
from pathlib import Path

from mmdialog import Corpus, UserError
from mmdialog.data import normalise_label, read_text

Tip = tuple[str, str, float]
_MOST_MINED = 5000
_STRENGTHS = 1e-30, 1e30
"""Their logarithms are taken in float32."""


def read_tips(file: Path) -> list[Tip]:
    """From lines such as `footwear , jacket , 718`."""
    tips = []
    for number, line in enumerate(read_text(file).splitlines(), 1):
        if not line.replace(",", "").replace(";", "").strip():
            continue
        try:
            cells = next(csv.reader([line], delimiter=max(",;\t", key=line.count), skipinitialspace=True))
            one, other, cell = map(normalise_label, cells)
            strength = float(cell) if one and other else math.nan
        except (ValueError, csv.Error):
            strength = math.nan
        if not _STRENGTHS[0] < strength < _STRENGTHS[1]:
            raise UserError(f"{file}, line {number}: write a tip as `footwear, jacket, 718`, with a number above 0.")
        tips.append((one, other, strength))
    if not tips:
        raise UserError(f"{file} holds no tips. Write one a line, such as `footwear, jacket, 718`.")
    return tips


def mined_tips(corpus: Corpus) -> list[Tip]:
    """How often, in the training dialogs, a turn's first product is of one kind and the next turn's of another."""
    kinds = {product.id: product.taxonomy[-1] for product in corpus.training_products() if product.taxonomy}
    counts: Counter[tuple[str, str]] = Counter()
    for dialog in corpus.dialogs("train"):
        shown = [kinds[turn.items[0]] for turn in dialog.turns if turn.items and turn.items[0] in kinds]
        counts.update(pair for pair in pairwise(shown) if pair[0] != pair[1])
    if not counts:
        corpus.findings.note("No training dialog moves between kinds of product, so the memory of tips is empty.")
    return [(one, other, count) for (one, other), count in counts.most_common(_MOST_MINED)]
