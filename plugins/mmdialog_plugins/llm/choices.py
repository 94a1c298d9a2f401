"""The catalog's values, categories and questions that a model may choose from, within bounds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from mmdialog import CATEGORY, PRICE, SALE, STOCK, Resources
from mmdialog.data import normalise_label, word_keys
from mmdialog_plugins.llm.server import NoAnswer

_MOST_VALUES, _MOST_CATEGORIES, _MOST_FIELDS, _MOST_QUESTIONS, _MOST_NAMED = 150, 80, 30, 50, 30
_LONGEST_LABEL, _MOST_WORDS_IN_A_NAME = 100, 4
_SMALL_TALK = "greeting", "introduction", "thanks", "farewell", "acknowledgement"


class Menu[Meaning](dict[str, Meaning]):
    """What each label stands for in the catalog."""

    def __init__(self, entries: Iterable[tuple[str, Meaning]]) -> None:
        super().__init__((_label(text), meaning) for text, meaning in entries)

    def meanings(self, labels: Iterable[str]) -> tuple[Meaning, ...]:
        try:
            return tuple(dict.fromkeys(self[_label(each)] for each in labels))
        except KeyError:
            raise NoAnswer("the model chose something that was not on offer") from None


def _label(text: str) -> str:
    """Some servers refuse a schema with a double quote in an enum."""
    return normalise_label(text).replace('"', "''")[:_LONGEST_LABEL].rstrip()


@dataclass(frozen=True)
class Choices:
    values: Menu[tuple[str, str]]
    categories: Menu[str]
    topics: Mapping[str, Menu[str]]
    """By intent."""


class CatalogChoices:
    """A dialog is offered the attributes with the fewest values, the broadest categories, and whatever it names."""

    def __init__(self, resources: Resources) -> None:
        facets = resources.facets
        keys = sorted(facets.values, key=lambda key: len(facets.values[key]))
        values = [(key, value) for key in keys for value in facets.values[key]]
        paths = sorted({path[:end] for path in facets.paths for end in range(1, len(path) + 1)})
        paths.sort(key=len)
        self._values, self._further_values = values[:_MOST_VALUES], _by_name(values[_MOST_VALUES:])
        self._paths, self._further_paths = paths[:_MOST_CATEGORIES], _by_name(paths[_MOST_CATEGORIES:])
        topics = {
            "product_question": [PRICE, STOCK, SALE, *(key for key in keys[:_MOST_FIELDS] if key != CATEGORY)],
            "shop_question": list(islice(resources.faq, _MOST_QUESTIONS)),
            "small_talk": list(_SMALL_TALK),
        }
        self._topics = {intent: Menu(zip(own, own, strict=True)) for intent, own in topics.items()}

    def for_messages(self, messages: str) -> Choices:
        """Of what they name, the earliest is offered first."""
        keys = word_keys(messages)
        phrases = [keys[at : at + size] for at in range(len(keys)) for size in range(1, _MOST_WORDS_IN_A_NAME + 1)]

        def named[Meaning](further: Mapping[tuple[str, ...], list[Meaning]]) -> Iterable[Meaning]:
            return islice((each for phrase in dict.fromkeys(phrases) for each in further.get(phrase, ())), _MOST_NAMED)

        values, paths = [*self._values, *named(self._further_values)], [*self._paths, *named(self._further_paths)]
        return Choices(
            Menu((f"{key}: {value}", (key, value)) for key, value in values),
            Menu((path, path) for path in map(" > ".join, paths)),
            self._topics,
        )


def _by_name[Steps: tuple[str, ...]](entries: Iterable[Steps]) -> dict[tuple[str, ...], list[Steps]]:
    named = defaultdict(list)
    for each in entries:
        named[word_keys(each[-1])].append(each)
    return dict(named)
