"""Small text helpers that readers and metrics share."""

import unicodedata
from collections import Counter
from pathlib import Path

import chardet

from mmdialog.core.errors import UserError
from mmdialog.core.scoring import Tokens

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_WINDOWS = ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5"]
_HEAD_START = {"cp1252": 0.03}  # A few signs among plain letters, as in "£12", fit every code page about as well.


def text_encoding(file: Path) -> str:
    """The name of the encoding that a text file most likely has."""
    content = file.read_bytes()
    guesses = chardet.detect_all(
        content, True, include_encodings=_UNICODE + _WINDOWS, max_bytes=len(content) + 1, compat_names=False
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + _HEAD_START.get(str(guess["encoding"]), 0))["encoding"]
    return best if best and best != "ascii" else "utf-8"


def read_text(file: Path) -> str:
    try:
        return file.read_bytes().decode(text_encoding(file))
    except UnicodeError:
        raise UserError(f"{file}: this is not text in a known encoding. Save it as UTF-8.") from None


def tidy(text: str) -> str:
    """`text` with single spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def normalise_label(text: str) -> str:
    """The one spelling of a header, category or value: "Navy  Blue " is "navy blue"."""
    return tidy(text).lower()


def ngram_counts(tokens: Tokens, longest: int) -> Counter[Tokens]:
    """How often each n-gram of 1 to `longest` tokens occurs."""
    return Counter(tokens[i : i + n] for n in range(1, longest + 1) for i in range(len(tokens) - n + 1))
