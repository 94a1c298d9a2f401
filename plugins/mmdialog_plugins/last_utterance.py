"""No hierarchy: the context of SEQ2SEQ, whose history is one flat text."""

from typing import Literal

from torch import Tensor, nn

from mmdialog import Context, Encoded, Registry, Setup, hookimpl


class LastUtterance(Context):
    """The history's last utterance and its word states, projected to `width`."""

    class Options(Context.Options):
        type: Literal["last_utterance"] = "last_utterance"
        projects: bool = True
        """Without a projection, `width` is the utterance's, and a pretrained encoder's cosines stay as they are."""

    def __init__(self, options: Options, setup: Setup, utterance_width: int) -> None:
        super().__init__(options, setup, utterance_width)
        self.width = self.width if options.projects else utterance_width
        self.project = nn.Linear(utterance_width, self.width) if options.projects else nn.Identity()

    def forward(self, utterances: Encoded, index: Tensor, mask: Tensor) -> Encoded:
        last = utterances.select(index.gather(1, mask.sum(dim=1, keepdim=True) - 1).squeeze(1))
        return Encoded(self.project(last.vector), None if last.states is None else self.project(last.states), last.mask)


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(LastUtterance)
