"""The base of item decoders that rank products by their cosine with the dialog."""

from abc import abstractmethod
from collections.abc import Mapping

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from mmdialog.core.decoders import ItemDecoder, ItemTargets
from mmdialog.core.encoded import Loss, Memory
from mmdialog.core.setup import Setup


class CosineDecoder(ItemDecoder):
    """Subclasses give the ranking loss."""

    def __init__(self, options: ItemDecoder.Options, setup: Setup, widths: Mapping[str, int], item_width: int) -> None:
        super().__init__(options, setup, widths, item_width)
        self.options = options
        self.project = nn.Identity() if item_width == self.input_width else nn.Linear(item_width, self.input_width)
        self.show = nn.Sequential(nn.Linear(self.input_width, 64), nn.ReLU(), nn.Linear(64, 1))

    @abstractmethod
    def ranking_loss(self, queries: Tensor, candidates: Tensor, targets: ItemTargets) -> Tensor:
        """Summed over the rankings. queries (rankings, width) and candidates (rankings, n, width) have length 1."""

    def embed_query(self, memory: Memory) -> Tensor:
        return normalize(self.joined_inputs(memory).float(), dim=-1)

    def embed_items(self, utterances: Tensor) -> Tensor:
        return normalize(self.project(utterances).float(), dim=-1)

    def gate(self, memory: Memory) -> Tensor:
        # The papers have no gate, so ours may read the context but not shape it.
        logits: Tensor = self.show(self.joined_inputs(memory).detach())
        return logits.squeeze(-1)

    def loss(self, memory: Memory, targets: ItemTargets) -> dict[str, Loss]:
        queries = self.embed_query(memory).index_select(0, targets.ranked)
        ranking = self.ranking_loss(queries, self.embed_items(targets.candidates), targets)
        gate = binary_cross_entropy_with_logits(self.gate(memory), targets.shows_items.float(), reduction="sum")
        return {"ranking": Loss(ranking, len(queries)), "gate": Loss(gate, len(targets.shows_items))}
