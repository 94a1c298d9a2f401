"""Simulates shoppers over any products.

Each set of candidates is drawn first, and kept only if every member could be asked for. The target is then picked
uniformly, and the user's words are made to fit it. So the set alone says nothing about which member is right.
"""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from random import Random

from mmdialog import Item, Turn
from mmdialog_plugins.shop.shelf import KIND, Shelf, kind_of
from mmdialog_plugins.shop.wording import Wording, Words

CANDIDATES = 5
_EXCHANGES = (3, 4)
"""A dialog ends with the scene that takes it to one of these lengths."""
_ATTRIBUTES_ASKED = (0, 1, 1, 1, 1, 2, 2, 2)
_PROBES = 100
_VISIBLE_KEY = re.compile("colou?r|pattern")

Scene = Callable[[], list[Turn]]
"""One attempt at an exchange and the one that sets it up. Empty when the products drawn do not allow it."""


class Simulator:
    def __init__(self, products: Sequence[Item], wording: Wording, partners: Mapping[str, str], rng: Random) -> None:
        """`partners` has the kind that goes with each kind."""
        self.products, self.wording, self.rng = products, wording, rng
        self.keys = list(wording.key_names)
        self.look = [key for key in self.keys if _VISIBLE_KEY.search(key)]
        self.kind_that_leads_to = {partner: kind for kind, partner in partners.items()}
        self.kinds = Shelf(products, (KIND,))
        self.shelf = cache(lambda *features: Shelf(products, features))
        self.shelf_of_kind = cache(lambda kind, key: Shelf(self.kinds.having(kind), (key,)))
        photos = Shelf([each for each in products if os.path.isfile(each.photo)], (KIND, *self.look))
        self.twins = Shelf([p for p in photos.products if len(photos.having(*photos.values(p))) > 1], photos.features)
        possible = self.possible_scenes()
        self.scenes = {tag: scene for tag, scene in possible.items() if any(scene() for _ in range(_PROBES))}
        """The scenes that these products allow, by tag."""

    def possible_scenes(self) -> dict[str, Scene]:
        scenes: dict[str, Scene] = {"request": self._request, "photo": self._photo}
        if self.keys:
            scenes |= {"position": self._position, "question": self._question}
        if self.kind_that_leads_to:
            scenes["goes_with"] = self._goes_with
        return scenes

    def next_scene(self) -> Scene:
        return self.rng.choice(list(self.scenes.values()))

    def how_many_to_show(self) -> int:
        return 3

    def asked_of(self, target: Item, keys: Sequence[str], others: Sequence[Item]) -> tuple[str, dict[str, str]]:
        """The kind and the values by which a shopper asks for `target`."""
        return kind_of(target), _attributes(target, keys)

    def dialog(self) -> tuple[Turn, ...]:
        turns: list[Turn] = []
        exchanges = self.rng.choice(_EXCHANGES)
        while len(turns) < 2 * exchanges:
            scene = self.next_scene()
            while not (played := scene()):
                continue
            turns += played
        return tuple(turns)

    def _request(self) -> list[Turn]:
        keys = self.rng.sample(self.keys, min(self.rng.choice(_ATTRIBUTES_ASKED), len(self.keys)))
        keys.sort(key=self.keys.index)
        if not (candidates := self.shelf(KIND, *keys).draw(CANDIDATES, self.rng)):
            return []
        target = self.rng.choice(candidates)
        words = self.wording.request(*self.asked_of(target, keys, [each for each in candidates if each is not target]))
        return exchange("request", words, [target], candidates)

    def _photo(self) -> list[Turn]:
        if not (candidates := self.twins.draw(CANDIDATES, self.rng)):
            return []
        target = self.rng.choice(candidates)
        own = self.rng.choice([each for each in self.twins.having(*self.twins.values(target)) if each is not target])
        words = self.wording.photo(kind_of(target), _attributes(target, self.look))
        return exchange("photo", words, [target], candidates, images=(own.photo,))

    def _position(self) -> list[Turn]:
        key = self.rng.choice(self.keys)
        candidates = self.shelf_of_kind(self.any_kind(), key).draw(CANDIDATES, self.rng)
        browsed = self.shelf_of_kind(self.any_kind(), key)
        cues = [browsed.having(each.attributes[key]) for each in candidates]
        if not (pointing := self._point_at_one(candidates, cues)):
            return []
        target, shown, place = pointing
        words = self.wording.position(place, len(shown), kind_of(target), key, target.attributes[key])
        return self._browse(shown) + exchange("position", words, [target], candidates)

    def _goes_with(self) -> list[Turn]:
        key = self.look[0]
        shelf = self.shelf(KIND, key)
        candidates = shelf.draw(CANDIDATES, self.rng)
        cues = [shelf.having(self.kind_that_leads_to[kind_of(each)], each.attributes[key]) for each in candidates]
        if not (pointing := self._point_at_one(candidates, cues)):
            return []
        target, shown, place = pointing
        words = self.wording.goes_with(place, len(shown), kind_of(target), _attributes(target, [key]))
        return self._browse(shown) + exchange("goes_with", words, [target], candidates)

    def _question(self) -> list[Turn]:
        key = self.rng.choice(self.keys)
        if not (shown := self.shelf_of_kind(self.any_kind(), key).draw(self.how_many_to_show(), self.rng)):
            return []
        place = self.rng.randrange(len(shown))
        words = self.wording.question(place, len(shown), key, shown[place].attributes[key])
        return self._browse(shown) + exchange("question", words)

    def _browse(self, shown: list[Item]) -> list[Turn]:
        return exchange("browse", self.wording.browse([kind_of(each) for each in shown]), shown)

    def _point_at_one(self, candidates: list[Item], cues: list[list[Item]]) -> tuple[Item, list[Item], int] | None:
        """A target, products to show that each lead to another candidate, and the place of the target's own.

        `cues` has, for each candidate, the products that would lead to it.
        """
        taken = {each.id for each in candidates}
        cues = [[each for each in products if each.id not in taken] for products in cues]
        if not candidates or not all(cues):
            return None
        led_to = self.rng.sample(range(CANDIDATES), self.how_many_to_show())
        place = self.rng.randrange(len(led_to))
        return candidates[led_to[place]], [self.rng.choice(cues[index]) for index in led_to], place

    def any_kind(self) -> str:
        return kind_of(self.rng.choice(self.products))


def _attributes(product: Item, keys: Sequence[str]) -> dict[str, str]:
    return {key: product.attributes[key] for key in keys}


def exchange(
    tag: str, words: Words, shown: Sequence[Item] = (), candidates: Sequence[Item] = (), images: tuple[str, ...] = ()
) -> list[Turn]:
    items = tuple(each.id for each in shown)
    negatives = tuple(each.id for each in candidates if each.id not in items)
    return [
        Turn(speaker="user", text=words[0], images=images),
        Turn(speaker="system", text=words[1], items=items, negatives=negatives, tag=tag),
    ]
