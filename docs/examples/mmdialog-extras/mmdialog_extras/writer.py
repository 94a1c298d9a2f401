from collections.abc import Sequence
from typing import Literal

from mmdialog import Item, Query, Writer


class ListWriter(Writer):
    """Lists titles and prices, for a channel that shows only text."""

    class Options(Writer.Options):
        type: Literal["list"] = "list"

    def write(self, queries: Sequence[Query], found: Sequence[Sequence[Item]]) -> list[str]:
        return [self._reply(query, items) for query, items in zip(queries, found, strict=True)]

    def _reply(self, query: Query, items: Sequence[Item]) -> str:
        # A question about a shown product finds nothing, but points at it.
        items = items or [query.example.product(item_id) for item_id in query.request.points_at]
        if items:
            return "; ".join(f"{item.title} ({item.price})" if item.price else item.title for item in items)
        return "I found nothing like that." if query.request.intent in ("search", "more") else "What shall I look for?"
