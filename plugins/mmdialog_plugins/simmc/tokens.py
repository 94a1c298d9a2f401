"""The tokens that `word_tokenize` of nltk 3.5, the release of SIMMC's time, gives for lower-cased English.

nltk itself needs a downloaded sentence model, and its later releases split quotes and dashes differently.
"""

import re
from collections.abc import Iterator

from mmdialog import Tokens

_ABBREVIATION = re.compile(
    r"[cdefghklmnprstvw]|[ap]\.m|u\.[kns]|u\.s\.a|l\.a|n\.y|d\.c|mrs?|ms|dr|prof|jr|sr|st|ave|co|corp|inc|ltd|bros"
    r"|jan|feb|aug|sept?|oct|nov|dec|tues|wed|fri|ct|ft|mg|yr|vs|gen|rep|col|cos|ill|ok|wash"
)
"""The everyday ones of nltk's model. It learned from newspapers, where "Wash." and "Ill." are states."""
_NUMBER_OR_INITIAL = re.compile(r"-?[.,]?\d[\d,.-]*|[^\W\d]")
_BETWEEN_WORDS = r"""?!"';:@*()\[\]{}"""
_POSSIBLE_END = re.compile(rf"""[.?!](?=[{_BETWEEN_WORDS}]|\s+(\S))(?:\s*["')\]}}]+(?=\s|--|$))?""")
_LAST_WORD = re.compile(rf"[`&#,-]*('?[^\s{_BETWEEN_WORDS}]*)$")
_LONGEST_WORD = 40

_SPACINGS = [
    (re.compile(pattern), spaced)
    for pattern, spaced in (
        (r"""^"|(?<=[ (\[{<«“‘„`])(?:"|'')|``""", " `` "),  # noqa: RUF001
        (r"'(?=[^\Wmtsd]\b)", "' "),
        (r"""(?<=[^.])\.(?=[\])}>"'»”’ ]*\s*$)""", " . "),  # noqa: RUF001
        (r"([:,])(\D|$)", r" \1 \2"),
        (r"\.{2,}|--|``?|[;@#$%&?!*()\[\]{}<>«“‘„»”’]", r" \g<0> "),  # noqa: RUF001
        (r"\"|(?<=\S)''", " '' "),
        (r"(?<=[^' ])'(?= |$)", " '"),
        (r"(?<=[^' ])'[smd](?= |$)", r" \g<0>"),
        (r"(?<=[^' ])(?:'ll|'re|'ve|n't)(?= |$)", r" \g<0>"),
        (r"\b(can(?=not\b)|(?:gim|lem)(?=me\b)|gon(?=na\b)|got(?=ta\b)|wan(?=na(?!\S)))(\w+)", r" \1 \2 "),
        (r"(?<![^ ])('t)(is|was)\b", r"\1 \2 "),
    )
]
"""In order: opening quotes, punctuation, closing quotes, clitics, and words that the Penn Treebank takes for two."""


def nltk_tokens(text: str) -> Tokens:
    tokens = []
    for sentence in _sentences(text.lower()):
        for pattern, spaced in _SPACINGS:
            sentence = pattern.sub(spaced, sentence)
        tokens += sentence.split()
    return tuple(tokens)


def _sentences(text: str) -> Iterator[str]:
    """Only a full stop that ends a sentence becomes a token, so "size 8. it fits" keeps "8." whole."""
    start = 0
    for end in _POSSIBLE_END.finditer(text):
        before = text[max(0, end.start() - _LONGEST_WORD) : end.start()]
        if end[0][0] != "." or _full_stop_ends(before, following=end[1] or text[end.start() + 1]):
            yield text[start : end.end()].strip()
            start = end.end()
    yield text[start:].strip()


def _full_stop_ends(before: str, following: str) -> bool:
    word = _LAST_WORD.findall(re.split(r"--|\.\.+(?=.)", before)[-1])[0]
    if word.endswith(".") or _ABBREVIATION.fullmatch(word.rpartition("-")[2]):
        return False
    return not (_NUMBER_OR_INITIAL.fullmatch(word) and (following.islower() or following in ";:,.!?"))
