"""Finds price limits in a message: "under $40", "between 20 and 30 euros", "nothing over 50"."""

import re
from dataclasses import dataclass

from mmdialog.data import read_price
from mmdialog_plugins.parsers.rules.language import Language

CENT = 0.01
_ABOUT = 0.2
_BEFORE = ("at_most", "below", "at_least", "above", "about")
_TURNED_ROUND = {"above": "at_most", "below": "at_least"}
_NUMBER = r"(?<![\d.,/])\d{1,12}(?:[.,]\d{1,6}){0,4}(?:k\b)?(?![\d/]|[.,]\d)"
_NOUN_FOLLOWS = re.compile(r" ?(?!(?:please|or|and|but|if|for|in|with)\b)[a-z]")
_SIZE_GIVEN = re.compile(r"\b(?:sizes?|waist) (?:\d+ (?!up to)|(?:\d?x*[sml]|small|medium|large) )")
"""After this, a number is no longer about the size, except in "size 8 up to 10"."""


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
            return f"(?:{'|'.join(map(whole, phrases))})"

        sign, self._hundredths = any_of("currencies", "hundredths"), re.compile(rf"\d ?{any_of('hundredths')}")
        unit = any_of("currencies")
        # "40 pounds" is money, and "40 pound weights" is not.
        with_sign = rf"{unit}\.? ?{_NUMBER}(?: ?{unit})?|(?<![a-z\d-]){_NUMBER} ?(?:(?!(?<=\d{{3}})p){sign}|pounds\b)"
        amount = rf"(?:an? )?(?:{with_sign}|(?<![\w-]){_NUMBER}(?![a-z]))"
        self._lists, self._sign = (
            language.prices,
            re.compile(rf"{unit}|{self._hundredths.pattern}|\d ?pounds\b(?! [a-z]{{4}})"),
        )
        self._range = re.compile(
            rf"(?:\b(?P<opening>between|from) )?(?P<low>{amount}) ?(?:-|to|(?P<and>and)) ?"
            rf"(?P<high>{with_sign}|{_NUMBER})"
        )
        self._limit = re.compile(
            rf"(?:(?P<before>{any_of(*_BEFORE)}):? ?(?:(?:is|of|about|around|like|only|just|maybe|say) )*)?"
            rf"(?P<amount>{amount})(?: ?(?P<after>{any_of('at_most_after', 'at_least_after')}))?"
        )
        self._unit = re.compile(rf"[ -]?(?!in (?:a|an|[a-z]{{3,}})\b)(?:{any_of('units')}|pounds?\b)|-\w")
        self._after_measure = re.compile(rf"{any_of('measures')}(?: \w+)? $")
        self._after_money_talk = re.compile(rf"{any_of('money_talk')}:?(?: \w+){{0,2}} $")
        self._negation = re.compile(rf"{any_of('negation')}(?: {any_of('transparent')})* $")
        self._moving = re.compile(rf"\W*(?:{any_of('moving')}\W+)*({_NUMBER})\W*")

    def read(self, text: str) -> tuple[PriceLimits, str]:
        """The limits, and the text with a comma in their place."""
        if moved := self._moving.fullmatch(text):
            return PriceLimits(highest=_number(moved[1]), is_tentative=True), text
        for match in self._range.finditer(text):
            is_money = self._sign.search(match[0]) or match["opening"] or self._follows(self._after_money_talk, match)
            if is_money and (match["opening"] or not match["and"]) and self._may_be_price(match, match.end()):
                low, high = sorted([_number(match["low"]), _number(match["high"])])
                return PriceLimits(low, high), f"{text[: match.start()]},{text[match.end() :]}"
        lowest = highest = None
        rest, position = "", 0
        for match in self._limit.finditer(text):
            if not (self._may_be_price(match, match.end("amount")) and (kind := self._kind(match))):
                continue
            amount = _number(match["amount"]) / (100 if self._hundredths.search(match["amount"]) else 1)
            lead = text[position : match.start()]
            if kind in _TURNED_ROUND and (negation := self._negation.search(lead)):
                kind, lead = _TURNED_ROUND[kind], lead[: negation.start()]
            lowest = {"at_least": amount, "above": amount + CENT, "about": amount * (1 - _ABOUT)}.get(kind, lowest)
            highest = {"at_most": amount, "below": amount - CENT, "about": amount * (1 + _ABOUT)}.get(kind, highest)
            rest, position = f"{rest}{lead},", match.end()
        return PriceLimits(lowest and round(lowest, 2), highest and round(highest, 2)), rest + text[position:]

    def _may_be_price(self, match: re.Match[str], end: int) -> bool:
        ends_size = any(each.end() == match.start() for each in _SIZE_GIVEN.finditer(match.string))
        is_measure = self._unit.match(match.string, end) or (
            self._follows(self._after_measure, match) and not ends_size
        )
        return bool(self._sign.search(match.string, match.start(), end + 5)) or not is_measure

    def _kind(self, match: re.Match[str]) -> str:
        """One of `_BEFORE`, or nothing if the number is no limit."""
        has_sign, before, after = self._sign.search(match[0]), match["before"], match["after"]
        # As in "20v max 4 tool kit" and "about 3 hoodies".
        is_count = not has_sign and _NOUN_FOLLOWS.match(match.string, match.end())
        if after and not (is_count and " " not in after):
            return "at_most" if after in self._lists["at_most_after"] else "at_least"
        kind = next((name for name in _BEFORE if before in self._lists[name]), "")
        if kind == "about" and match.string[: match.start()].endswith(("what ", "how ")):
            kind = ""
        if kind and not (is_count and (kind == "about" or before in ("max", "min"))):
            return kind
        if self._hundredths.search(match[0]):  # Alone, "4p" is a model's name.
            return ""
        return "at_most" if has_sign or (self._follows(self._after_money_talk, match) and not is_count) else ""

    @staticmethod
    def _follows(pattern: re.Pattern[str], match: re.Match[str]) -> bool:
        return bool(pattern.search(match.string[max(0, match.start() - 40) : match.start()]))


def whole(phrase: str) -> str:
    """A pattern that finds the phrase, but not inside a longer word."""
    return r"(?<![^\W\d])" * phrase[0].isalpha() + re.escape(phrase) + r"(?![^\W\d])" * phrase[-1].isalpha()


def _number(text: str) -> float:
    digits = re.search(r"(\d[\d.,]*)(k\b)?", text)
    assert digits
    return (read_price(digits[1])[0] or 0) * (1000 if digits[2] else 1)
