"""Finds price limits in a message: "under $40", "between 20 and 30 euros", "nothing over fifty"."""

import re
from dataclasses import dataclass

from mmdialog.data import read_price
from mmdialog_plugins.parsers.rules.language import Language

CENT = 0.01
_ABOUT = 0.2
_NEGATED = re.compile(
    r"\b(?:no|not|nothing|never|none|(?:do|ca|wo|must|should|does)n'?t|cannot|without)\b(?:(?!\bbut\b)[^,.;!?])*$"
)
_NOT_A_PRICE = re.compile(r"\b(?:sizes?|ages?|aged|waist|rated|rating(?: of)?|number|length|width|height)(?: \w+)? $")
_MONEY_TALK = re.compile(r"\b(?:price[ds]?|cost(?:s|ing)?|budget|spend|pay|afford)\b")
_ONLY_A_NUMBER = re.compile(
    r"\W*(?:(?:ok|okay|fine|actually|then|make it|make that|what about|how about|try|say|go to|raise it to|maybe)\W+)*"
)


@dataclass(frozen=True)
class PriceLimits:
    lowest: float | None = None
    highest: float | None = None
    is_tentative: bool = False
    """A bare number, as in "make it 60", which is a price only if the dialog has a limit already."""

    def __bool__(self) -> bool:
        return self.lowest is not None or self.highest is not None


class PriceReader:
    def __init__(self, language: Language) -> None:
        def any_of(*names: str) -> str:
            phrases = sorted((each for name in names for each in language.prices[name]), key=len, reverse=True)
            return "(?:" + "|".join(map(_whole, phrases)) + ")"

        money, self._kinds = any_of("currencies"), {each: name for name, own in language.prices.items() for each in own}
        number = r"(?<![\d.,/])\d+(?:[.,]\d+)*(?:k\b)?(?![\d/]|[.,]\d)"
        amount = rf"(?:an? )?(?:{money}\.? ?{number}(?: ?{money})?|{number} ?(?:{money}|pounds?\b(?! \w{{4}}))|(?<![\w-]){number}(?![a-z]))"
        self._lists, self._money = language.prices, re.compile(money)
        self._unit = re.compile(rf"[ -]?(?!in (?:a|an|the|size|[a-z]{{3,}})\b){any_of('units')}|-\w")
        self._range = re.compile(
            rf"(?P<opening>\b(?:between|from) )?(?P<low>{amount}) ?(?:-|to|(?P<and>and)) ?(?P<high>{money}? ?{number}(?: ?{money})?)"
        )
        self._limit = re.compile(
            rf"(?:(?P<before>{any_of('at_most', 'below', 'at_least', 'above', 'about')}):? ?"
            rf"(?:(?:is|of|about|around|like|only|just|maybe|say) )*)?"
            rf"(?P<amount>{amount})(?: ?(?P<after>{any_of('at_most_after', 'at_least_after')}))?"
        )

    def read(self, text: str) -> tuple[PriceLimits, str]:
        """The limits, and the text without them."""
        for match in self._range.finditer(text):
            is_money = self._money.search(match[0]) or (match["opening"] or _MONEY_TALK.search(text))
            if is_money and (match["opening"] or not match["and"]) and self._may_be_price(match, match.end()):
                low, high = sorted(_number(match[each]) for each in ("low", "high"))
                return PriceLimits(low, high), f"{text[: match.start()]},{text[match.end() :]}"
        lowest = highest = None
        rest, is_tentative = "", False
        position = 0
        for match in self._limit.finditer(text):
            if not self._may_be_price(match, match.end("amount")):
                continue
            kind, amount, lead = self._kind(match, text), _number(match["amount"]), text[position : match.start()]
            if kind == "bare":
                opening = _ONLY_A_NUMBER.match(text)
                if not (opening and opening.end() == match.start() and not text[match.end() :].strip(" .!?")):
                    continue
                return PriceLimits(None, amount, is_tentative=True), text
            if kind in ("above", "below") and (negated := _NEGATED.search(lead)) and len(negated[0].split()) <= 7:
                if _negates_the_price(negated[0]):
                    kind, lead = {"above": "at_most", "below": "at_least"}[kind], lead[: negated.start()]
            lowest = {"at_least": amount, "above": amount + CENT, "about": amount * (1 - _ABOUT)}.get(kind, lowest)
            highest = {"at_most": amount, "below": amount - CENT, "about": amount * (1 + _ABOUT)}.get(kind, highest)
            rest, position = f"{rest}{lead},", match.end()
        return PriceLimits(_rounded(lowest), _rounded(highest), is_tentative), rest + text[position:]

    def _may_be_price(self, match: re.Match[str], end: int) -> bool:
        text = match.string
        if self._money.search(match[0]):
            return True
        return not (self._unit.match(text, end) or _NOT_A_PRICE.search(text[: match.start()]))

    def _kind(self, match: re.Match[str], text: str) -> str:
        has_money = self._money.search(match[0]) or "pound" in match[0]
        for name in ("at_most", "at_least"):
            if match["after"] in self._lists[f"{name}_after"] and (
                has_money or " " in match["after"] or not text[match.end() :].strip(" .,!?")
            ):
                return name
        kind = next(
            (
                name
                for name in ("at_most", "below", "at_least", "above", "about")
                if match["before"] in self._lists[name]
            ),
            "",
        )
        if kind == "about" and text[: match.start()].endswith(("what ", "how ")):
            kind = ""
        # "20v max 4 tool kit", "about 3 hoodies".
        is_followed = re.match(r" ?(?!please|or |and |but |if |for |in |with )[a-z]", text[match.end() :])
        if kind and (
            has_money or not is_followed or match["before"] not in ("max", "min", "cap", *self._lists["about"])
        ):
            return kind
        return "at_most" if self._money.search(match[0]) or _MONEY_TALK.search(text[: match.start()][-20:]) else "bare"


def _negates_the_price(words: str) -> bool:
    """It does in "don't want to spend more than", and not in "not black under"."""
    return not set(re.findall(r"[a-z]+", words)[1:]) - _BEFORE_A_LIMIT


_BEFORE_A_LIMIT = frozenset(
    [
        "t",
        "want",
        "wanna",
        "to",
        "spend",
        "spending",
        "pay",
        "paying",
        "go",
        "going",
        "afford",
        "be",
        "cost",
        "costs",
        "costing",
        "it",
        "that",
        "is",
        "priced",
        "anything",
        "really",
        "much",
        "any",
        "looking",
        "willing",
        "prepared",
        "like",
        "need",
        "me",
        "show",
        "a",
        "one",
        "them",
        "should",
        "can",
        "for",
    ]
)


def _whole(phrase: str) -> str:
    start, end = (r"(?<![^\W\d])" * phrase[0].isalpha(), r"(?![^\W\d])" * phrase[-1].isalpha())
    return start + re.escape(phrase) + end


def _number(text: str) -> float:
    digits = re.search(r"(\d[\d.,]*)(k\b)?", text)
    assert digits
    return (read_price(digits[1])[0] or 0) * (1000 if digits[2] else 1)


def _rounded(amount: float | None) -> float | None:
    return None if amount is None else round(amount, 2)
