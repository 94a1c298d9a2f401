"""What counts as one token for Stanford's PTB tokeniser in CoreNLP 3.4.1. The tests compare it with the jar.

The rule that reads furthest wins, counting the text that must follow its token; the earlier rule wins a tie.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

Spelling = Callable[[str], str]


class Rule(NamedTuple):
    token: str
    before: str = ""
    """What must follow the token."""
    spell: Spelling = str


def _any_of(words: str) -> str:
    """A pattern for any of the words, longest first. A capital must be one; a small letter may be either."""
    spelled = (
        re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", re.escape(word))
        for word in sorted(words.split(), key=len, reverse=True)
    )
    return f"(?:{'|'.join(spelled)})"


def _replacing(replacements: dict[str, str]) -> Spelling:
    pattern = re.compile("|".join(map(re.escape, replacements)), re.IGNORECASE | re.ASCII)
    return lambda token: pattern.sub(lambda match: replacements[match[0].lower()], token)


def _always(spelling: str) -> Spelling:
    return lambda _: spelling


ASSIMILATIONS = frozenset(["cannot", "gimme", "gonna", "gotta", "lemme", "wanna"])
"""Words that split after their third letter."""

_TRAILING_ABBREVIATION = _any_of(
    "jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thurs fri "
    "ala ariz Ark Az calif colo conn ct dak Del fla ga Ill ind kan kans ky La Mass md mich minn Miss mo mont neb nev "
    "okla Ore Pa penn tenn Tex va vt Wash wis wisc wyo "
    "assn bancorp bhd bldg blvd bros co corp cos inc intl ltd plc rd rt sys univ "
    "al ed.d esq est etc ext jr ph.d seq sq sr tel"
)
_LEADING_ABBREVIATION = _any_of(
    "adj adm adv alex assoc asst atty attys ave brig capt cf cie cmdr col comdr cpl dept det dr drs elec ens ft gen "
    "gov govs hon insp invt jos lieut lt maj messrs mlle mme mr mrs ms msgr mt natl pfc ph pres prof profs pvt rep "
    "reps rev sen sens sfc sgt spc st ste supt supts treas vs wm"
)
_ABBREVIATION_BEFORE_NUMBER = _any_of("art ca fig figs no nos op pp prop")
_SENTENCE_OPENER = _any_of(
    "A About According Additionally After An As At But Earlier He Her Here However If In It Last Many More Mr. Ms. "
    "Now Once One Other Our She Since So Some Such That The Their Then There These They This We What When While Yet You"
)
_FILE_EXTENSION = _any_of(
    "bat bmp c cgi class cpp dll doc docx exe gif gz h htm html jar java jpeg jpg mov mp3 pdf php pl png ppt ps py sql "
    "tar txt wav x xml zip"
)

_SPACE = r"[ \t\xa0\u2000-\u200a\u3000\n\r\x0b\x0c\x85\u2028\u2029]"
# Java's lexer drops everything outside the Basic Multilingual Plane.
_ALPHA = r"[^\P{L}\U00010000-\U0010ffff]"
_ALPHANUMERIC = rf"(?:{_ALPHA}|\d)"
_MARK = r"[\xad\u0300-\u036f\u0591-\u05bd\u064b-\u065e\u0900-\u094e\u0e30-\u0e4e]"
_LETTER = rf"(?:{_ALPHA}|{_MARK}|&[aeiouAEIOU](?i:acute|grave|uml);)"
_WORD = rf"{_LETTER}(?:{_LETTER}|\d)*(?:[.!?]{_LETTER}(?:{_LETTER}|\d)*)*"
_APOSTROPHE = r"(?:['\x92\u2019]|(?i:&apos;))"
_INNER_APOSTROPHE = rf"(?:{_APOSTROPHE}|[`\x91\u2018\u201b])"
_CLITIC = rf"{_APOSTROPHE}(?i:[msd]|re|ve|ll)"
_NOT = rf"[nN]{_INNER_APOSTROPHE}[tT]"
_INITIALS = r"[A-Za-z](?:\.[A-Za-z])+"
_COMPOUND_PART = rf"(?:[dDoOlL]{_INNER_APOSTROPHE}{_ALPHANUMERIC})?{_ALPHANUMERIC}+"
_COMPOUND = rf"{_COMPOUND_PART}(?:[-_\u058a\u2010\u2011]{_COMPOUND_PART})*"
_DOTTED_COMPOUND = rf"[A-Za-z0-9][A-Za-z0-9.,\xad]*(?:-(?:{_INITIALS}\.|[A-Za-z0-9\xad]+))+"
_JOINED_CAPITALS = r"[A-Z]+(?:(?:(?i:&amp;)|[+&])[A-Z]+)+"
_SLASHED_PART = r"[A-Za-z0-9]+(?:-[A-Za-z]+){0,2}"
_MID_SENTENCE = r"[,;:\u3001]"
_TAG_NAME = r"[A-Za-z][A-Za-z0-9_:.-]*"
_TAG_ATTRIBUTE = rf"""{_TAG_NAME}(?: *= *(?:'[^'\n]*'|"[^"\n]*"))?"""
_TAG = rf"<(?:[!?][A-Za-z-][^>\r\n]*|{_TAG_NAME}(?: +{_TAG_ATTRIBUTE})* */?|/{_TAG_NAME}) *>"
_NOT_IN_URL = r' \t\n\f\r"<>|()'
_NOT_IN_EMAIL = _NOT_IN_URL + r"\xa0{}"
_URL_TAIL = rf"[^{_NOT_IN_URL}]+[^{_NOT_IN_URL}.!?{{}},-]"
_EYE = r"[-^x=~<>']"

_soft_hyphens = _replacing({"\xad": ""})
_ampersands = _replacing({"&amp;": "&"})
_parentheses = _replacing({"(": "-lrb-", ")": "-rrb-"})
_quotes = _replacing(
    dict.fromkeys("\x91\u2018\u201b\u2039", "`")
    | dict.fromkeys([*"\x92\u2019\u203a", "&apos;"], "'")
    | dict.fromkeys("\x93\u201c\xab", "``")
    | dict.fromkeys([*'\x94\u201d\xbb"', "&quot;"], "''")
)
_symbols = _replacing(
    {"(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-", "&lt;": "<", "&gt;": ">"}
    | {"¼": "1/4", "½": "1/2", "¾": "3/4", "⅓": "1/3", "⅔": "2/3", "¢": "cents", "£": "#"}
    | dict.fromkeys("\x80¤₠€", "$")
)

RULES = (
    Rule(r"(?i:[cf]#|c\+\+)"),
    *(Rule(_any_of(word[:3]), _any_of(word[3:])) for word in sorted(ASSIMILATIONS)),
    Rule("'[tT]", "(?i:is|was)"),
    Rule(_TAG),
    Rule(r"(?i:&(?:md|mdash|ndash);)|[\x96\x97\u2013-\u2015]", spell=_always("--")),
    Rule("(?i:&amp;)", spell=_ampersands),
    Rule(r"(?i:&(?:ht|tl|ur|lr|qc|ql|qr|odq|cdq|#[0-9]+);)"),
    # Words, and the apostrophes that split them or stay inside them
    Rule(_WORD, _CLITIC, _soft_hyphens),
    Rule(r"[A-Za-z\xad]*[A-MO-Za-mo-z]\xad*", _NOT, _soft_hyphens),
    Rule(_WORD, spell=_soft_hyphens),
    Rule(rf"{_APOSTROPHE}(?i:n{_APOSTROPHE}?|em|[2-9]0s|till?|cause)"),
    Rule(rf"(?i:[ldj]|dunkin|somethin|ol){_APOSTROPHE}"),
    Rule(rf"[A-HJ-XZn]{_INNER_APOSTROPHE}{_ALPHA}{{2,}}"),
    Rule(rf"{_ALPHA}+[aeiouyAEIOUY]{_INNER_APOSTROPHE}[aeiouA-Z]{_ALPHA}*"),
    Rule(_any_of("c'mon cont'd. e'er ev'ry li'l nat'l nor'easter s'mores")),
    Rule(rf"[oO]{_INNER_APOSTROPHE}[oO]"),
    Rule(f"[yY]{_APOSTROPHE}", _ALPHA),
    # Addresses
    Rule(f"(?i:https?)://{_URL_TAIL}"),
    Rule(rf"(?i:www)\.(?:[^{_NOT_IN_URL}.!?{{}},]+\.)+[a-zA-Z]{{2,4}}(?:/{_URL_TAIL})?"),
    Rule(rf"(?:[^{_NOT_IN_URL}`'!{{}}$,-_]+\.)+(?i:com|net|org|edu)(?:/{_URL_TAIL})?"),
    Rule(rf"(?:<|&lt;)?[a-zA-Z0-9][^{_NOT_IN_EMAIL}]*@(?:[^{_NOT_IN_EMAIL}.]+\.)*[^{_NOT_IN_EMAIL}.]+>?"),
    Rule(rf"@[a-zA-Z_][a-zA-Z_0-9]*|#{_LETTER}+"),
    Rule(_CLITIC, "[^A-Za-z]", _quotes),
    Rule(_NOT, "[^A-Za-z]", _quotes),
    # Numbers
    Rule(r"\d{1,2}[-/]\d{1,2}[-/]\d{2,4}"),
    Rule(r"[-+]?(?:\d*(?:[.:,\xad\u066b\u066c]\d+)+|\d+)", spell=_soft_hyphens),
    Rule(r"[\u207a\u207b\u208a\u208b]?(?:[\u2070\xb9\xb2\xb3\u2074-\u2079]+|[\u2080-\u2089]+)"),
    Rule(r"(?:\d{1,4}[- \xa0])?\d{1,4}(?:\\?/|\u2044)\d{1,4}"),
    Rule(
        rf"(?i:-[lr][rcs]b-|pro-|anti-|s&(?:amp;)?(?:p-500|ls)|cap{_APOSTROPHE}n|c{_APOSTROPHE}est)", spell=_ampersands
    ),
    Rule(rf"{_SLASHED_PART}(?:\\?/{_SLASHED_PART}){{1,2}}"),
    Rule(r"[A-Z]*\$"),
    # Full stops that belong to their word
    Rule("[A-Za-z]", rf"\.{_SPACE}+(?:{_SENTENCE_OPENER}|{_TAG}){_SPACE}"),
    Rule(rf"{_ABBREVIATION_BEFORE_NUMBER}\.", rf"{_SPACE}?\d"),
    Rule(rf"(?:{_TRAILING_ABBREVIATION}|(?i:pp?t)[ye][sS]?)\.", "(?s:..)"),
    Rule(rf"(?:{_INITIALS}|{_LEADING_ABBREVIATION}|[Mm][ft][Gg]|[A-Za-z])\."),
    Rule(f"{_APOSTROPHE}[0-9][0-9]", _SPACE),
    Rule(rf"{_ALPHANUMERIC}+(?:\.{_ALPHANUMERIC}+)*\.{_FILE_EXTENSION}", f"{_SPACE}|[.?!,]"),
    Rule(rf"{_WORD}\.", _MID_SENTENCE, _soft_hyphens),
    # Telephone numbers
    Rule(
        r"(?:\([0-9]{2,3}\)[ \xa0]?|\+{0,2}(?:[0-9]{2,4}[- \xa0]){1,2})[0-9]{3,4}[- \xa0]?[0-9]{3,5}",
        spell=_parentheses,
    ),
    Rule(r"(?:\+{0,2}[0-9]{2,4}\.)?[0-9]{2,4}\.[0-9]{3,4}\.[0-9]{3,5}"),
    # Smileys
    Rule(r"[<>]?[:;=][-o*']?[()DPdpO\\{@|\[\]]", "[^A-Za-z0-9]", _parentheses),
    Rule(rf"{_EYE}_{_EYE}|\({_EYE}[_.]?{_EYE}\)|\([\^x=~<>']-[\^x=~<>'`]\)", spell=_parentheses),
    # Runs of marks
    Rule("-+", spell=lambda run: run if len(run) > 4 else "--"),
    Rule(r"\.{3,5}|(?:\.[ \xa0]){2,4}\.|[\x85\u2026]", spell=_always("...")),
    Rule(r"@+|#+|_+|\*+|(?:\\\*){1,3}|[?!]+|<<|>>"),
    # Words with hyphens, digits or ampersands
    Rule(rf"{_DOTTED_COMPOUND}\.", _MID_SENTENCE, _soft_hyphens),
    Rule(_DOTTED_COMPOUND, spell=_soft_hyphens),
    Rule(rf"{_COMPOUND}\.", _MID_SENTENCE),
    Rule(_COMPOUND),
    Rule(rf"{_JOINED_CAPITALS}\.", _MID_SENTENCE, _ampersands),
    Rule(_JOINED_CAPITALS, spell=_ampersands),
    # Quotes
    Rule("'", r"[A-Za-z][^ \t\n\r\xa0]"),
    Rule(_CLITIC, spell=_quotes),
    Rule(_NOT, spell=_quotes),
    Rule(rf"""''|[`\u2018-\u201f\x91-\x94\u2039\u203a\xab\xbb]{{1,2}}|{_APOSTROPHE}|"|(?i:&quot;)""", spell=_quotes),
    # Single signs
    Rule("(?i:&nbsp;)", spell=_always("")),
    Rule(
        r"(?i:&[lg]t;)|[!-~\x80\xa1-\xa9\xac\xae-\xbf\xd7\xf7\u060c\u061b\u061f\u0964\u0965\u0e3f\u2016\u2017"
        r"\u2020-\u2023\u2030-\u2038\u203b\u203e-\u2042\u2044\u207a-\u207e\u208a-\u208e\u20a0\u20a4\u20ac\u2100-\u214f"
        r"\u2153-\u215e\u2190-\u2bff\u3001\u3002\u3012\u30fb\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65"
        r"\uffe0\uffe1\uffe5\uffe6]",
        spell=_symbols,
    ),
)
