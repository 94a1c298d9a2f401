"""How far judges agree."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from math import comb
from statistics import fmean


def randolph_kappa(ratings: Iterable[Sequence[Hashable]], categories: int) -> float | None:
    """Free-marginal multirater kappa (Randolph, 2005), from the ratings that each case was given.

    Cases may have different numbers of raters. Those with under two are left out; with none left, there is no kappa.
    """
    agreements = [
        sum(comb(count, 2) for count in Counter(case).values()) / comb(len(case), 2)
        for case in ratings
        if len(case) > 1
    ]
    chance = 1 / categories
    return (fmean(agreements) - chance) / (1 - chance) if agreements else None
