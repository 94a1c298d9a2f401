"""The pairwise ranker of UMD (Cui et al. 2019, Eq. 14)."""

from collections.abc import Mapping
from typing import Literal

from pydantic import PositiveFloat
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from mmdialog import ItemDecoder, ItemTargets, Loss, Memory, Registry, Setup, hookimpl


class CosineRanker(ItemDecoder):
    """Ranks products by their cosine with the context.

    loss = max(0, margin - Sim(c, y_pos) + Sim(c, y_neg)), averaged over the negatives
    """

    class Options(ItemDecoder.Options):
        type: Literal["cosine_ranker"] = "cosine_ranker"
        margin: PositiveFloat = 1.0

    def __init__(self, options: Options, setup: Setup, widths: Mapping[str, int], item_width: int) -> None:
        super().__init__(options, setup, widths, item_width)
        self.margin = options.margin
        self.project = nn.Identity() if item_width == self.input_width else nn.Linear(item_width, self.input_width)
        self.show = nn.Sequential(nn.Linear(self.input_width, 64), nn.ReLU(), nn.Linear(64, 1))

    def embed_query(self, memory: Memory) -> Tensor:
        return normalize(self.joined_inputs(memory).float(), dim=-1)

    def embed_items(self, utterances: Tensor) -> Tensor:
        return normalize(self.project(utterances).float(), dim=-1)

    def gate(self, memory: Memory) -> Tensor:
        # The paper has no gate, so ours may read the context but not shape it.
        logits: Tensor = self.show(self.joined_inputs(memory).detach())
        return logits.squeeze(-1)

    def loss(self, memory: Memory, targets: ItemTargets) -> dict[str, Loss]:
        queries = self.embed_query(memory).index_select(0, targets.ranked)
        similarity = (queries[:, None] * self.embed_items(targets.candidates)).sum(dim=-1)
        is_negative = targets.mask[:, 1:]
        hinges = (self.margin - similarity[:, :1] + similarity[:, 1:]).relu() * is_negative
        ranking = (hinges.sum(dim=1) / is_negative.sum(dim=1)).sum()
        gate = binary_cross_entropy_with_logits(self.gate(memory), targets.shows_items.float(), reduction="sum")
        return {"ranking": Loss(ranking, len(queries)), "gate": Loss(gate, len(targets.shows_items))}


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(CosineRanker)
