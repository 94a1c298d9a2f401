"""Finds limits on a measure, such as "at least 512GB", and the catalog's values that keep to them."""

import operator
import re

from mmdialog import Facets
from mmdialog.data import word_keys
from mmdialog_plugins.parsers.rules.language import Language
from mmdialog_plugins.parsers.rules.prices import whole
from mmdialog_plugins.parsers.rules.vocabulary import Mention, Vocabulary

MEASUREMENT = "measurement"
"""The kind of a limit that no attribute of the catalog can check."""
_COMPARISONS = {"at_most": operator.le, "below": operator.lt, "at_least": operator.ge, "above": operator.gt}
_STARS = "star"


class MeasureReader:
    def __init__(self, facets: Facets, language: Language, vocabulary: Vocabulary) -> None:
        self._values, self._kinds, self._families = facets.values, vocabulary.kinds, language.measures
        self._comparisons = {each: test for name, test in _COMPARISONS.items() for each in language.prices[name]}
        for name in ("at_most", "at_least"):
            self._comparisons |= {each: _COMPARISONS[name] for each in language.prices[f"{name}_after"] if " " in each}
        # "20v max 4 in. saw" sets no limit.
        words = "|".join(map(whole, sorted(self._comparisons.keys() - {"max", "min"}, key=len, reverse=True)))
        self._limit = re.compile(
            rf"""(?:(?P<negation>no|not|nothing) )?(?:(?P<before>{words}) ?)?(?<![\w.])"""
            rf"""(?P<measure>\d{{1,9}}(?:\.\d+)? ?(?:[a-z]+|["']))(?(before)| (?P<after>{words}))"""
        )

    def read(self, text: str) -> tuple[list[Mention], str]:
        """The limits, and the text with a comma in their place."""
        mentions = []

        def taken(match: re.Match[str]) -> str:
            number, unit = word_keys(match["measure"])[:2]
            if not (family := next((each for each in self._families if unit in each), None)):
                return match[0]
            test, limit = self._comparisons[match["before"] or match["after"]], float(number) * family[unit]
            amounts = self._amounts(family, limit, text)
            passing = {
                key: tuple(value for value in own if test(own[value], limit) != bool(match["negation"])) or (match[0],)
                for key, own in amounts.items()
            }
            mentions.append(Mention(next((self._kinds[key] for key in passing), MEASUREMENT), match[0], passing))
            return ","

        return mentions, self._limit.sub(taken, text)

    def _amounts(self, family: dict[str, float], limit: float, text: str) -> dict[str, dict[str, float]]:
        """The attribute in these units that the text names, or else whose values come nearest to the limit."""
        found: dict[str, dict[str, float]] = {}
        for key, values in self._values.items():
            for value in values:
                number, unit, *_ = *word_keys(value), _STARS if self._kinds[key] == "rating" else "", ""
                if unit in family and re.fullmatch(r"\d+(\.\d+)?", number):
                    found.setdefault(key, {})[value] = float(number) * family[unit]
        keys = sorted(found, key=lambda key: (key not in text, min(abs(each - limit) for each in found[key].values())))
        return {key: found[key] for key in keys[:1]}
