"""The categories and attribute values that a shopper can name in this catalog."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from mmdialog import CATEGORY, Facets, Filters
from mmdialog.data import word_keys
from mmdialog_plugins.parsers.rules.language import Language

COLOUR, SIZE, MATERIAL, AUDIENCE = "colour", "size", "material", "audience"
_PARTS = re.compile(r"\s*(?:[&,/+]| and )\s*")
_NO_VALUES = {"yes", "no", "true", "false", "na", "none", "null", "other", "unknown", "default"}
_ORDER = [CATEGORY, AUDIENCE, COLOUR, MATERIAL, SIZE]


@dataclass(frozen=True)
class Mention:
    """What a phrase stands for."""

    kind: str
    """`category`, a kind of attribute such as `colour`, or an attribute's own key."""
    name: str
    values: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """By attribute. Empty if it is a category, or the catalog has no attribute of its kind."""
    categories: tuple[str, ...] = ()

    def as_filters(self) -> list[Filters]:
        """A product has what is mentioned if it passes one of these."""
        by_value = [Filters(wanted={key: values}) for key, values in self.values.items()]
        return [Filters(categories=self.categories)] if self.categories else by_value


def joined(text: str) -> str:
    """The key of a phrase, in which "T-Shirts", "t shirt" and "tshirt" are alike."""
    return "".join(word_keys(text))


class Vocabulary:
    def __init__(self, facets: Facets, language: Language) -> None:
        self.kinds = {key: language.kind_of(key) for key in facets.values}
        self.keys_named = {joined(key): key for key in facets.values}
        self._facets, self._language = facets, language
        self._steps = {step for path in facets.paths for step in path}
        self.mentions: defaultdict[str, list[Mention]] = defaultdict(list)
        """By `joined` phrase, the likeliest meaning first."""
        self._add_audiences()
        self._add_categories()
        for kind in dict.fromkeys([COLOUR, MATERIAL, SIZE, *self.kinds.values()]):
            if kind != AUDIENCE:
                self._add_values(kind)

    def keys_of(self, kind: str) -> list[str]:
        return [key for key, own in self.kinds.items() if own == kind]

    def lacking(self, kind: str, name: str) -> Mention:
        """A value that no product has."""
        return Mention(kind, name, dict.fromkeys(self.keys_of(kind)[:1], (name,)))

    def _add_audiences(self) -> None:
        for names in self._language.values[AUDIENCE]:
            phrases = set(map(joined, names))
            values = {
                key: own
                for key in self.keys_of(AUDIENCE)
                if (own := tuple(each for each in self._facets.values[key] if joined(each) in phrases))
            }
            steps = tuple(sorted(each for each in self._steps if set(word_keys(each)[:1]) & phrases))
            if values or steps:
                self._add(phrases, Mention(AUDIENCE, names[0], values, () if values else steps))

    def _add_categories(self) -> None:
        named: defaultdict[str, list[str]] = defaultdict(list)
        for step in sorted(self._steps):
            parts = [each for each in _PARTS.split(step) if word_keys(each)]
            # "Shoes" are also "Sports Shoes".
            phrases = {joined(step), *map(joined, parts), *(word_keys(each)[-1] for each in parts)}
            for phrase in phrases - _NO_VALUES:
                if len(phrase) > 1 and not phrase.isdigit():
                    named[phrase].append(step)
        for names in self._language.synonyms:
            steps = [step for each in names for step in named.get(joined(each), ())]
            for each in names if steps else ():
                named.setdefault(joined(each), steps)
        for phrase, steps in named.items():
            name = min(steps, key=lambda step: (joined(step) != phrase, len(step)))
            self._add([phrase], Mention(CATEGORY, name, categories=tuple(dict.fromkeys(steps))))

    def _add_values(self, kind: str) -> None:
        groups = self._language.values.get(kind, [])
        same = {joined(each): names for names in groups for each in names}
        named: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        names: dict[str, str] = {}
        for key in self.keys_of(kind):
            for value in self._facets.values[key]:
                names[joined(value)] = value
                # "Navy blue" is blue, and "organic cotton" is cotton.
                words = word_keys(value) if kind in (COLOUR, MATERIAL) else ()
                parts = [each for each in [*words, *map(self._language.families.get, words)] if each in same]
                # "Large (24 oz)" is large.
                parts += [each for each in word_keys(value)[:1] if kind == SIZE and each in same and len(each) > 4]
                for phrase in {joined(value), *parts}:
                    for each in map(joined, same[phrase]) if phrase in same else [phrase]:
                        named[each][key].append(value)
        for phrase, values in named.items():
            if phrase and phrase not in _NO_VALUES:
                name = same[phrase][0] if phrase in same else names[phrase]
                self._add(
                    [phrase], Mention(kind, name, {key: tuple(dict.fromkeys(own)) for key, own in values.items()})
                )
        for phrase in same.keys() - named.keys():
            self._add([phrase], self.lacking(kind, same[phrase][0]))

    def _add(self, phrases: Iterable[str], mention: Mention) -> None:
        for phrase in phrases:
            self.mentions[phrase].append(mention)
