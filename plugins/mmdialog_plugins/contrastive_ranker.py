"""A ranker trained against every product of its batch (InfoNCE; van den Oord et al. 2018)."""

from typing import Literal

import torch
from pydantic import PositiveFloat
from torch import Tensor
from torch.nn.functional import cross_entropy

from mmdialog import ItemTargets, Registry, hookimpl
from mmdialog.nn import CosineDecoder


class ContrastiveRanker(CosineDecoder):
    """Ranks products by their cosine with the context, and learns to pick the right one out of hundreds.

    loss = -log softmax_y(Sim(c, y) / temperature)[y_pos], over its own candidates and over the batch's

    A product that the reply shows is never its negative, wherever else it stands in the batch.
    """

    class Options(CosineDecoder.Options):
        type: Literal["contrastive_ranker"] = "contrastive_ranker"
        temperature: PositiveFloat = 0.05

    options: Options

    def ranking_loss(self, queries: Tensor, candidates: Tensor, targets: ItemTargets) -> Tensor:
        rows, each = targets.mask.shape
        with torch.autocast(queries.device.type, enabled=False):  # bf16 cannot tell near cosines apart.
            logits = queries @ candidates.flatten(0, 1).T / self.options.temperature
        padding = ~targets.mask.flatten()
        logits = logits.masked_fill(padding if targets.also_right is None else padding | targets.also_right, -torch.inf)
        # The batch teaches what a catalog search must rule out; a reply's own negatives, the fine differences.
        own = logits.view(rows, rows, each).diagonal().T
        right = torch.arange(rows, device=logits.device) * each
        return cross_entropy(logits, right, reduction="sum") + cross_entropy(own, right * 0, reduction="sum")


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(ContrastiveRanker)
