"""One spelling for the words of products and of shoppers, whatever their accents, hyphens, units and plurals."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_LETTERS = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+"
_WORD = regex.compile(
    rf"""{_LETTERS}(?:'{_LETTERS})*|\d*\.\d+|\d{{1,3}}(?:,\d{{3}})+\b|\d+(?:[/,]\d+)?|[{_UNSPACED}]|(?<=\d)(?:''|["'])""",
    regex.V1,
)
_SIGNS = str.maketrans(
    dict.fromkeys("™®©", " ")
    | dict.fromkeys("\u2018\u2019\u2032\u00b4`", "'")
    | dict.fromkeys("\u201c\u201d\u2033", '"')
    | dict.fromkeys("\u2013\u2014", "-")
    | {"\N{MULTIPLICATION SIGN}": "x", "½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
)
_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | str.maketrans({"'": "", "ø": "o", "æ": "ae", "œ": "oe", "ł": "l"})
_THOUSANDS = re.compile(r",(?=\d{3}\b)")
_INITIALS = re.compile(r"[^\Waeiousx\d]{2}s")  # As in "TVs".
_UNITS = {
    spelling: spellings.split()[0]
    for spellings in (
        """in inch inches " ''""",
        "ft foot feet '",
        "mm millimeter millimeters millimetre millimetres",
        "cm centimeter centimeters centimetre centimetres",
        "m meter meters metre metres",
        "lb lbs pound pounds",
        "oz ounce ounces",
        "g gram grams gr",
        "kg kilo kilos kilogram kilograms",
        "ml milliliter milliliters millilitre millilitres",
        "l liter liters litre litres ltr",
        "gal gallon gallons",
        "qt quart quarts",
        "volt v volts",
        "watt w watts",
        "gauge ga",
        "pack pk",
        "piece pc pcs pieces",
    )
    for spelling in spellings.split()
}


def plain_characters(text: str) -> str:
    """In lower case, with one kind of quote and dash."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text.translate(_SIGNS)).lower()


def spellings(text: str) -> list[str]:
    """The text's words without accents, and a number's unit in one form: 'Café 12"' is cafe, 12 and in."""
    return _with_units(_WORD.findall(plain_characters(text)))


def located_spellings(plain_text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each of the spellings, with its span in a text that `plain_characters` made."""
    matches = list(_WORD.finditer(plain_text))
    return zip(_with_units([each[0] for each in matches]), (each.span() for each in matches), strict=True)


@lru_cache(maxsize=2**17)
def singular(spelling: str) -> str:
    """What a word shares with its English plural: "box" and "boxes" give "box", and "hoodie" gives "hoody"."""
    if len(spelling) < 4 or spelling.endswith("ss"):
        return spelling.removesuffix("s") if _INITIALS.fullmatch(spelling) else spelling
    for ending, replacement in ("ies", "y"), ("ie", "y"), ("ves", "f"), ("ve", "f"), ("fe", "f"):
        if spelling.endswith(ending) and len(spelling) > 4:
            return spelling.removesuffix(ending) + replacement
    stem = spelling.removesuffix("s")
    # Without its last e, "pane" would be a pan.
    return stem[:-1] if stem.endswith(("che", "she", "sse", "xe", "toe")) and len(stem) > 3 else stem


def word_keys(text: str) -> tuple[str, ...]:
    """The form in which two texts' words are compared."""
    return tuple(map(singular, spellings(text)))


def _with_units(words: list[str]) -> list[str]:
    result, follows_number = [], False
    for word in words:
        result.append((follows_number and _UNITS.get(word)) or _folded(word))
        follows_number = word[-1].isdigit()
    return result


@lru_cache(maxsize=2**17)
def _folded(word: str) -> str:
    if word[-1].isdigit():
        number = _THOUSANDS.sub("", word).replace(",", ".")
        return f"0{number}" if number[0] == "." else number
    return unicodedata.normalize("NFD", word.casefold()).translate(_ACCENTS) or word
