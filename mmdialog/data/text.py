"""Small text helpers that readers and metrics share."""

import math
import unicodedata
from collections import Counter
from pathlib import Path

from charset_normalizer import from_bytes

from mmdialog.core.errors import UserError
from mmdialog.core.scoring import Tokens

_ENCODINGS = ["utf_16", "utf_8", "cp1252"]


def text_encoding(file: Path) -> str:
    """The codec that reads a file in UTF-8, UTF-16 or Windows-1252, less any byte order mark."""
    # The first that decodes wins. Judged by their looks, Chinese names in UTF-8 can lose to Windows-1252.
    fits = from_bytes(file.read_bytes(), cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not fits:
        raise UserError(f"{file}: this is not text in a known encoding. Save it as UTF-8.")
    return min((each.encoding for each in fits), key=_ENCODINGS.index).replace("utf_8", "utf_8_sig")


def read_text(file: Path) -> str:
    return file.read_bytes().decode(text_encoding(file))


def tidy(text: str) -> str:
    """`text` with single spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def normalise_label(text: str) -> str:
    """The one spelling of a header, category or value: "Navy  Blue " is "navy blue"."""
    return tidy(text).lower()


def ngram_counts(tokens: Tokens, longest: int) -> Counter[Tokens]:
    """How often each n-gram of 1 to `longest` tokens occurs."""
    return Counter(tokens[i : i + n] for n in range(1, longest + 1) for i in range(len(tokens) - n + 1))
