"""A trained model's own words."""

from collections.abc import Sequence
from typing import Literal

from mmdialog import Item, Query, Resources, UserError, Writer


class DecoderWriter(Writer):
    """The words of the model's text decoder and reranker. They do not depend on which products were found."""

    class Options(Writer.Options):
        type: Literal["decoder"] = "decoder"

    def __init__(self, options: Options, resources: Resources) -> None:
        super().__init__(options, resources)
        if not resources.model:
            raise UserError("assistant.writer: 'decoder' needs a model. Add one, or use 'facts'.")
        self.model = resources.model

    def write(self, queries: Sequence[Query], found: Sequence[Sequence[Item]]) -> list[str]:
        return [each.text for each in self.model.decode(queries)]
