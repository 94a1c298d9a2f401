"""Writes a spreadsheet's number as its format shows it."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from mmdialog_plugins.catalogs.cells import as_text

# Quoted text, an escaped sign, a currency such as [$€-407], a colour or padding, the digits, or a bare sign.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|([#0?][#0?,]*(?:\.[#0?]*)?)|(.)')
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def formatted(value: float, style: str) -> str:
    """The decimal mark is a point, as a workbook does not say which one its author saw."""
    if not (parts := _parts(style)) or not math.isfinite(value):
        return as_text(value)
    before, digits, after = parts
    whole, _, decimals = digits.partition(".")
    number = Decimal(as_text(abs(value))) * (100 if after.strip() == "%" else 1)
    if not (before or after or whole.startswith("00")) and number == int(number):
        return as_text(value)  # It may be an id, which "#,##0.00" would part from its photo.
    rounded = number.quantize(Decimal(10) ** -len(decimals), context=_EXACT)
    units, _, fraction = format(rounded, ",f" if "," in whole else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    text = units.zfill(whole.count("0")) + (f".{fraction}" if fraction else "")
    return f"{'-' if value < 0 else ''}{before}{text}{after}".strip()


@lru_cache(maxsize=256)
def _parts(style: str) -> tuple[str, str, str] | None:
    """The text before the digits, their pattern, and the text after. None for General, fractions and exponents."""
    texts, patterns = [""], []
    for quoted, escaped, currency, digits, sign in _TOKEN.findall(style):
        if sign == ";":
            break
        if digits:
            patterns.append(digits)
            texts.append("")
        texts[-1] += quoted + escaped + currency + sign
    if len(patterns) != 1 or patterns[0].endswith(","):
        return None
    return texts[0].lstrip(), patterns[0], texts[1].rstrip()
