"""The pairwise ranker of UMD (Cui et al. 2019, Eq. 14)."""

from typing import Literal

from pydantic import PositiveFloat
from torch import Tensor

from mmdialog import ItemTargets, Registry, hookimpl
from mmdialog.nn import CosineDecoder


class CosineRanker(CosineDecoder):
    """Ranks products by their cosine with the context.

    loss = max(0, margin - Sim(c, y_pos) + Sim(c, y_neg)), averaged over the negatives
    """

    class Options(CosineDecoder.Options):
        type: Literal["cosine_ranker"] = "cosine_ranker"
        margin: PositiveFloat = 1.0

    options: Options

    def ranking_loss(self, queries: Tensor, candidates: Tensor, targets: ItemTargets) -> Tensor:
        similarity = (queries[:, None] * candidates).sum(dim=-1)
        is_negative = targets.mask[:, 1:]
        hinges = (self.options.margin - similarity[:, :1] + similarity[:, 1:]).relu() * is_negative
        return (hinges.sum(dim=1) / is_negative.sum(dim=1)).sum()


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(CosineRanker)
