"""One message by itself: what it asks for, rules out and points at."""

from dataclasses import dataclass, field

from mmdialog_plugins.parsers.rules.pieces import under
from mmdialog_plugins.parsers.rules.prices import PriceLimits
from mmdialog_plugins.parsers.rules.vocabulary import Mention


@dataclass
class Message:
    typed: str = ""
    cues: set[str] = field(default_factory=set)
    """Those of its phrases. A negation that ruled something out is no longer among them."""
    prices: PriceLimits = field(default_factory=PriceLimits)
    wanted: list[tuple[Mention, str]] = field(default_factory=list)
    """Each with its words as they were typed."""
    unwanted: list[Mention] = field(default_factory=list)
    unwanted_words: list[str] = field(default_factory=list)
    tolerated: list[Mention] = field(default_factory=list)
    """As in "I don't mind black"."""
    released: set[str] = field(default_factory=set)
    """Kinds that no longer matter, as in "any colour"."""
    singled_out: list[Mention] = field(default_factory=list)
    """As in "the red one"."""
    places: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """The keys of its plain words."""
    descriptive: set[str] = field(default_factory=set)
    """Those among them that clearly describe a product, as in "something warm" or "a waterproof one"."""
    only_describes: bool = False
    head: str = ""
    """The one among them that names the thing wanted."""
    text: str = ""
    """Its plain words and categories, as they were typed."""
    is_question: bool = False

    def has(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    def named(self, section: str) -> list[str]:
        return under(section, self.cues)

    @property
    def has_pronoun(self) -> bool:
        return self.has("pronoun", "plural_pronoun")

    @property
    def orders_by_price(self) -> bool:
        return self.has("cheapest", "dearest", "cheaper", "dearer")

    def of_kind(self, kind: str) -> list[Mention]:
        return [mention for mention, _ in self.wanted if mention.kind == kind]

    @property
    def narrows(self) -> bool:
        """Whether it sets or lifts a filter or an order."""
        stated = self.prices, self.wanted, self.unwanted, self.unwanted_words, self.tolerated, self.released
        return any(stated) or self.orders_by_price or self.has("in_stock", "on_sale")
