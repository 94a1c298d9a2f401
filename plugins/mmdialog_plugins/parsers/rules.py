"""A parser made of word lists and the catalog's own words. It needs no training."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

import yaml

from mmdialog import Example, Item, Parser, Request
from mmdialog.data import last_user_turns, search_terms
from mmdialog_plugins.parsers.last_turn import last_turn_request

_SHORTEST_PART_OF_A_KEY = 5


class Phrases:
    """Finds any of a list's phrases as whole words."""

    def __init__(self, listed: str) -> None:
        self.each = sorted((phrase.strip() for phrase in listed.split(",")), key=len, reverse=True)
        choices = "|".join(re.escape(phrase).replace("'", "'?") for phrase in self.each)
        self.pattern = re.compile(rf"(?<![\w'])(?:{choices})(?![\w'])")

    def __call__(self, text: str) -> bool:
        return bool(self.pattern.search(text))


class English:
    def __init__(self) -> None:
        lists: dict[str, Any] = yaml.safe_load(Path(__file__).with_name("english.yaml").read_bytes())
        self.small_talk: dict[str, Phrases] = {topic: Phrases(each) for topic, each in lists["small_talk"].items()}
        self.bare_small_talk: dict[str, Phrases] = {k: Phrases(each) for k, each in lists["bare_small_talk"].items()}
        self.grateful_for = re.compile(Phrases(lists["grateful_for"]).pattern.pattern + r"[^,.!?;]*")
        self.places = {place: Phrases(each) for place, each in lists["places"].items()}
        self.topics = [Phrases(each) for each in lists["topics"]]
        self.courtesy, self.asking = Phrases(lists["courtesy"]), Phrases(lists["asking"])
        self.questions, self.searching = Phrases(lists["questions"]), Phrases(lists["searching"])
        self.pronouns = Phrases(lists["pronouns"])


class RulesParser(Parser):
    """Tells small talk, and questions about the products shown, from searches. It knows English."""

    class Options(Parser.Options):
        type: Literal["rules"] = "rules"

    def parse(self, example: Example) -> Request:
        request = last_turn_request(example)
        if request.photos or any(turn.items for turn in last_user_turns(example)):
            return request
        text = " ".join(request.text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())
        shown = next((turn.items for turn in reversed(example.turns) if turn.items), ())
        request = replace(request, points_at=self._pointed_at(text, shown))
        meant = request.points_at or (self._last_meant(example, shown) if self._words.pronouns(text) else ())
        is_question = self._words.questions(text) and not self._words.searching(text)
        products = [example.product(each) for each in meant]
        if is_question and (topics := self._topics(text, products)) and not self._names_another_kind(text, products):
            return replace(request, intent="product_question", points_at=meant, topics=topics)
        if topic := self._small_talk(text):
            return Request("small_talk", request.text, topics=(topic,))
        return request

    def _pointed_at(self, text: str, shown: Sequence[str]) -> tuple[str, ...]:
        named = {"last": len(shown), "middle": (len(shown) + 1) // 2}
        places = sorted({named.get(place, place) for place, is_in in self._words.places.items() if is_in(text)})
        return tuple(shown[place - 1] for place in places if 0 < place <= len(shown))

    def _last_meant(self, example: Example, shown: tuple[str, ...]) -> tuple[str, ...]:
        """What "it" or "they" stands for: the products that the user last pointed at, or else all that were shown."""
        since_shown = takewhile(lambda turn: not turn.items, reversed(example.turns))
        pointed = (self._pointed_at(turn.text.lower(), shown) for turn in since_shown if turn.speaker == "user")
        return next(filter(None, pointed), shown)

    def _topics(self, text: str, products: Sequence[Item]) -> tuple[str, ...]:
        """The products' attributes that the text names. "Colour" also names "basecolour"."""
        names = {
            *re.findall(r"\w+", text),
            *(name for is_in in self._words.topics if is_in(text) for name in is_in.each),
        }
        parts = [name for name in names if len(name) >= _SHORTEST_PART_OF_A_KEY]
        keys = dict.fromkeys(key for product in products for key in [*product.attributes, "price"])
        return tuple(key for key in keys if names & set(key.split()[-1:]) or key.endswith(tuple(parts)))

    def _names_another_kind(self, text: str, products: Sequence[Item]) -> bool:
        """As in "which bags are this colour?", of shoes."""
        words = set(search_terms(text))
        own = {term for each in products for term in search_terms(" ".join([each.title, *each.taxonomy]))}
        return any(kind <= words and not kind <= own for kind in self._kinds)

    def _small_talk(self, text: str) -> str | None:
        """Its topic, if the text greets, thanks or the like, and neither asks for nor names anything on offer."""
        words = self._words
        # As in "cooool", "hiii" and "heyy".
        shortened = [re.sub(r"(\w)\1{2,}", shorter, text) for shorter in (r"\1\1", r"\1")]
        for spelling in dict.fromkeys([text, *shortened, re.sub(r"(\w)\1+\b", r"\1", text)]):
            sure = [topic for topic, is_in in words.small_talk.items() if is_in(spelling)]
            if topics := sure or [topic for topic, is_in in words.bare_small_talk.items() if is_in(spelling)]:
                break
        else:
            return None
        rest = spelling
        for phrases in (*words.small_talk.values(), *words.bare_small_talk.values()):
            rest = phrases.pattern.sub(" ", rest)
        if words.asking(rest):
            return None
        rest = words.grateful_for.sub(" ", rest) if "thanks" in topics else rest
        others = search_terms(words.courtesy.pattern.sub(" ", rest))
        # A greeting mostly leads up to a request. Thanks and farewells mostly end one, in any words.
        most_others = len(others) if {"thanks", "farewell"} & set(sure) else len(sure)
        return None if others and (len(others) > most_others or self._catalog_terms & set(others)) else topics[0]

    @cached_property
    def _words(self) -> English:
        return English()

    @cached_property
    def _kinds(self) -> set[frozenset[str]]:
        """The words of each narrowest category."""
        names = {name for product in self.catalog.products() for name in product.taxonomy[-1:]}
        return {frozenset(search_terms(name)) for name in names}

    @cached_property
    def _catalog_terms(self) -> set[str]:
        """Read only for a polite message with words that the lists lack, such as "hello kitty"."""
        words: set[str] = set()
        for product in self.catalog.products():
            words.update(
                " ".join([product.title, *product.taxonomy, *product.attributes.values(), *product.tags]).split()
            )
        return {term for word in words for term in search_terms(word)}
