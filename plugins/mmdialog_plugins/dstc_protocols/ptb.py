"""The tokens that pycocoevalcap gets from Stanford's PTB tokeniser (CoreNLP 3.4.1), without Java."""

import re
from functools import cache

import regex

from mmdialog import Tokens
from mmdialog_plugins.dstc_protocols.ptb_rules import ASSIMILATIONS, RULES, Spelling

# pycocoevalcap lists brackets too, but in capitals, so "-lrb-" and its kin stay.
_PUNCTUATION = frozenset(["''", "'", "``", "`", ".", "?", "!", ",", ":", "-", "--", "...", ";"])

# Nearly all of a text is such tokens. No rule could extend them, so they skip the slow search through the rules.
_PLAIN = re.compile(r"(?:[A-Za-z]+[,?!]?\s+|[,?]\s+|\.\s+(?!\.)|\s+)+", re.ASCII)
_PLAIN_TOKEN = re.compile(r"[a-z]+")

_NEXT_LINE = "\nx\n"
"""Java reads all sentences as one file, and some rules look past a sentence's end."""


def ptb_tokens(text: str) -> Tokens:
    """Lower-cased Penn Treebank tokens, less punctuation. One such as "3 1/2" holds a no-break space."""
    padded = text.replace("\n", " ") + _NEXT_LINE
    tokens: list[str] = []
    position = 0
    while position < len(text):
        if plain := _PLAIN.match(padded, position, len(text) + 1):
            for word in _PLAIN_TOKEN.findall(plain[0].lower()):
                tokens += (word[:3], word[3:]) if word in ASSIMILATIONS else (word,)
            position = plain.end()
        else:
            token, position = _next_token(padded, position)
            if token and token not in _PUNCTUATION:
                tokens.append(token.lower().replace(" ", "\xa0"))
    return tuple(tokens)


def _next_token(text: str, position: int) -> tuple[str, int]:
    """The token of the rule that reads furthest, or the first such, and its end. What no rule reads is dropped."""
    token, end, furthest = "", position + 1, position
    for pattern, spell in _compiled_rules():
        if (match := pattern.match(text, position)) and match.end() > furthest:
            token, end, furthest = spell(match[1]), match.end(1), match.end()
    return token, end


@cache
def _compiled_rules() -> list[tuple[regex.Pattern[str], Spelling]]:
    return [(regex.compile(f"({rule.token})(?:{rule.before})"), rule.spell) for rule in RULES]
