"""A trained model's own words."""

from collections.abc import Sequence
from typing import Literal

from mmdialog import Item, Query, Resources, UserError, Writer

_GONE = "A product that I showed you is no longer in our catalog. Tell me what you are looking for."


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
        is_gone = [
            not own and self._follows_a_withdrawn_product(each) for each, own in zip(queries, found, strict=True)
        ]
        decoded = self.model.decode(queries, streaming=not any(is_gone))
        return [_GONE if gone else each.text for gone, each in zip(is_gone, decoded, strict=True)]

    def _follows_a_withdrawn_product(self, query: Query) -> bool:
        """A decoder would go on to state facts about a product of which it knows nothing."""
        shown = next((turn.items for turn in reversed(query.example.turns) if turn.items), ())
        return len(self.catalog) > 0 and any(each not in self.catalog for each in query.request.points_at or shown)
