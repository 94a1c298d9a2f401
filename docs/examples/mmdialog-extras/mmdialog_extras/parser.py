import re
from dataclasses import replace
from typing import Literal

from mmdialog import Example, Filters, Parser, Request
from mmdialog_plugins.parsers import LastTurnParser

# The currency sign is required, so that "under 5 kg" is not a price.
LIMIT = re.compile(r"\b(?:(under|below|up to)|over|above)\s+[$€£](\d+(?:,\d{3})*(?:\.\d+)?)", re.IGNORECASE)


class BudgetParser(Parser):
    """The `last_turn` parser, which also follows "under $40" and "over $20"."""

    class Options(Parser.Options):
        type: Literal["budget"] = "budget"

    def parse(self, example: Example) -> Request:
        request: Request = self.resources.build(LastTurnParser.Options()).parse(example)
        limits = {bool(upper): float(amount.replace(",", "")) for upper, amount in LIMIT.findall(request.text)}
        filters = Filters(min_price=limits.get(False), max_price=limits.get(True))
        # Left in the text, "40" would match a product's size.
        return replace(request, text=" ".join(LIMIT.sub("", request.text).split()), filters=filters)
