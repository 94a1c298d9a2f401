"""Shoppers for a shop's own catalog. They also name products, change their minds and talk of other things."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random

from mmdialog import Item, Turn
from mmdialog.data import search_terms
from mmdialog_plugins.shop.own_wording import OwnWording
from mmdialog_plugins.shop.shelf import KIND, kind_of
from mmdialog_plugins.shop.simulator import CANDIDATES, Scene, Simulator, exchange

_OWN_NAME_SHARE = 0.7
_NO_VALUE = frozenset({"na", "n/a", "-", "null"})
"""What tables hold where a value is unknown. Nobody asks for that."""


class OwnSimulator(Simulator):
    wording: OwnWording

    def __init__(self, products: Sequence[Item], key_names: Mapping[str, str], rng: Random) -> None:
        self.kind_names = _names_in_titles(products)
        products = [
            replace(each, attributes={key: value for key, value in each.attributes.items() if value not in _NO_VALUE})
            for each in products
        ]
        self.kind_by_id = {each.id: kind_of(each) for each in products}
        # Nothing in a product table says what goes with what, and an invented rule would teach nonsense.
        super().__init__(products, OwnWording(key_names, rng), {}, rng)

    def possible_scenes(self) -> dict[str, Scene]:
        scenes = super().possible_scenes() | {
            "named": self._named,
            "more": self._more,
            "alike": self._alike,
            "chat": self._chat,
        }
        return scenes | ({"change": self._change} if self.keys else {})

    def next_scene(self) -> Scene:
        weights = {"request": 4, "named": 2, "alike": 2, "position": 2, "question": 2, "more": 0.5, "chat": 1.5}
        return self.rng.choices(list(self.scenes.values()), [weights.get(tag, 1) for tag in self.scenes])[0]

    def dialog(self) -> tuple[Turn, ...]:
        return tuple(self._with_runners_up(turn) if turn.negatives else turn for turn in super().dialog())

    def _with_runners_up(self, reply: Turn) -> Turn:
        """A search shows more than the best product, and whatever the shopper says next has those before it."""
        if self.rng.random() < 0.5:
            return reply
        alike = self.kinds.having(self.kind_by_id[reply.items[0]])
        drawn = self.rng.sample(alike, min(self.how_many_to_show() - 1, len(alike)))
        others = [each.id for each in drawn if each.id not in (*reply.items, *reply.negatives)]
        return reply.model_copy(update={"items": (*reply.items, *others)})

    def _browse(self, shown: list[Item]) -> list[Turn]:
        return super()._browse(shown) + self._aside(shown)

    def _aside(self, shown: list[Item]) -> list[Turn]:
        """Now and then a question comes between seeing products and going on about them."""
        place = self.rng.randrange(len(shown))
        if self.rng.random() < 0.75 or not (attributes := list(shown[place].attributes.items())):
            return []
        return exchange("question", self.wording.question(place, len(shown), *self.rng.choice(attributes)))

    def how_many_to_show(self) -> int:
        """An assistant shows five products by default, so histories must hold that many."""
        return self.rng.choice((3, 4, CANDIDATES, CANDIDATES))

    def asked_of(self, target: Item, keys: Sequence[str], others: Sequence[Item]) -> tuple[str, dict[str, str]]:
        """Of a product's several sizes, say, the shopper asks for one that the fewest other candidates have."""
        wanted = {}
        for key in keys:
            rivals = Counter(value for other in others for value in other.values_of(key))
            values = target.values_of(key)
            wanted[key] = min(self.rng.sample(values, len(values)), key=rivals.__getitem__)
        return self.rng.choice([kind_of(target)] * 2 + self.kind_names.get(kind_of(target), [])), wanted

    def _named(self) -> list[Turn]:
        """Words from a product's title or tags that fit no other candidate."""
        alike = self.kinds.having(self.any_kind())
        pool = alike if len(alike) >= CANDIDATES and self.rng.random() < 0.5 else self.products
        target, *others = candidates = self.rng.sample(pool, min(CANDIDATES, len(pool)))
        if target.tags and self.rng.random() > _OWN_NAME_SHARE:
            words = [*self.rng.sample(target.tags, min(self.rng.randint(1, 2), len(target.tags))), kind_of(target)]
        else:
            words = [word for word in target.title.split() if self.rng.random() < _OWN_NAME_SHARE][:6]
        terms = set(search_terms(" ".join(words)))
        if not terms or not others or any(_fits_as_well(terms, other, target) for other in others):
            return []
        return exchange("named", self.wording.named([word.lower() for word in words]), [target], candidates)

    def _change(self) -> list[Turn]:
        """After seeing some products, the shopper asks for another colour, say, without naming the kind again."""
        key = self.rng.choice(self.keys)
        shelf = self.shelf(KIND, key)
        if not (candidates := shelf.draw(CANDIDATES, self.rng)):
            return []
        target = self.rng.choice(candidates)
        before = self.rng.choice(self.shelf_of_kind(kind_of(target), key).products)
        if before.attributes[key] == target.attributes[key]:
            return []
        value = self.asked_of(target, [key], [before])[1][key]
        return self._showing_alike(before, key) + exchange(
            "change", self.wording.change(key, value), [target], candidates
        )

    def _more(self) -> list[Turn]:
        keys = self.rng.sample(self.keys, min(1, len(self.keys)))
        if not (candidates := self.shelf(KIND, *keys).draw(CANDIDATES, self.rng)):
            return []
        target = self.rng.choice(candidates)
        first = self._showing_alike(target, *keys, but=target)
        return first and first + exchange("more", self.wording.more(), [target], candidates)

    def _alike(self) -> list[Turn]:
        shelf = self.shelf(KIND, *(self.look or self.keys)[:1])
        candidates = shelf.draw(CANDIDATES, self.rng)
        if not (pointing := self._point_at_one(candidates, [shelf.having(*shelf.values(each)) for each in candidates])):
            return []
        target, shown, place = pointing
        return self._browse(shown) + exchange("alike", self.wording.alike(place, len(shown)), [target], candidates)

    def _chat(self) -> list[Turn]:
        return exchange("chat", self.wording.chat())

    def _showing_alike(self, product: Item, *keys: str, but: Item | None = None) -> list[Turn]:
        shelf = self.shelf(KIND, *keys)
        alike = shelf.having(*shelf.values(product))
        shown = [each for each in self.rng.sample(alike, min(self.how_many_to_show(), len(alike))) if each is not but]
        words = self.wording.request(*self.asked_of(product, keys, []))
        return exchange("browse", words, shown) + self._aside(shown) if shown else []


def _fits_as_well(terms: set[str], other: Item, target: Item) -> bool:
    """Whether the words describe `other` too. "Hoodie" names the Hoodie, and not the Hoodie with Pocket."""
    is_whole_title = terms == set(search_terms(target.title)) != set(search_terms(other.title))
    return not is_whole_title and terms <= set(search_terms(f"{other.description} {kind_of(other)}"))


def _names_in_titles(products: Sequence[Item]) -> dict[str, list[str]]:
    """What titles call each kind: a last word that many of its titles have, and that few other kinds' titles do."""
    endings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for product in products:
        for word in product.title.lower().split()[-1:]:
            endings[word][kind_of(product)] += 1
    sizes, names = Counter(map(kind_of, products)), defaultdict(list)
    for word, kinds in endings.items():
        kind, count = kinds.most_common(1)[0]
        if count >= max(3, 0.05 * sizes[kind], 0.8 * kinds.total()):
            names[kind].append(word)
    return names
