"""Small text helpers that readers and metrics share."""

import unicodedata
from collections import Counter
from pathlib import Path

from charset_normalizer import from_bytes

from mmdialog.core.errors import UserError
from mmdialog.core.scoring import Tokens


def text_encoding(file: Path) -> str:
    """The codec that reads a file in UTF-8, UTF-16 or Windows-1252, less any byte order mark."""
    decoded = from_bytes(file.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None:
        raise UserError(f"{file}: this is not text in a known encoding. Save it as UTF-8.")
    return decoded.encoding.replace("utf_8", "utf_8_sig")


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
