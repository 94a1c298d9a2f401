"""Tells a question about shown products from a new search, and finds what it is about."""

from collections.abc import Sequence

from mmdialog import CATEGORY, DETAILS, PRICE, SALE, STOCK, Item
from mmdialog_plugins.parsers.rules.messages import Message
from mmdialog_plugins.parsers.rules.pointing import Shown
from mmdialog_plugins.parsers.rules.vocabulary import COLOUR, Vocabulary


def asked_about(message: Message, pointed: list[Item], shown: Shown) -> list[Item]:
    """The products that the message asks about. There are none if it asks to be shown some."""
    if message.of_kind(CATEGORY) or message.unwanted or message.unwanted_words or message.released:
        return []
    if _compares(message, pointed):
        return pointed if len(pointed) > 1 else [*dict.fromkeys([*pointed, *_others(message, shown)])]
    meant = pointed or shown.in_focus
    return meant if _is_about(message, bool(pointed), len(meant)) else []


def _compares(message: Message, pointed: list[Item]) -> bool:
    if message.of_kind(COLOUR) and message.has("obtaining"):
        return False
    if message.has("asking", "more") or (message.has("like") and pointed):
        return False
    if message.is_question and len(pointed) > 1 and (message.orders_by_price or message.has("same")):
        return True
    # In "which country is it from?", nothing is chosen among the products.
    chooses = message.has("which") and message.is_question and not message.has("pronoun") and len(pointed) != 1
    refers = pointed or message.has_pronoun or message.has("choosing") or not message.text
    return bool(refers) and (message.has("comparing") or chooses)


def _others(message: Message, shown: Shown) -> list[Item]:
    """With "which", the products just asked about if they are several, or else the whole list."""
    return shown.in_focus if len(shown.in_focus) > 1 and not message.has("plural_pronoun") else shown.last


def _is_about(message: Message, is_pointed: bool, count: int) -> bool:
    refers, wants = is_pointed or message.has_pronoun, message.has("asking", "continuing")
    if message.has("like", "same") or (message.has("more") and (not message.topics or (wants and not refers))):
        return False
    if wants and message.topics and message.has("preposition") and not message.is_question:
        return False  # As in "I'd like one with the colour of the second".
    if not message.is_question:  # As in "the second one, please" and "price".
        is_bare = not (message.text or message.narrows or message.has("more", "rejecting"))
        return is_bare and (is_pointed or (bool(message.topics) and not wants))
    if message.of_kind(COLOUR) and (wants or message.has("obtaining", "topics:stock")):
        return False  # Another colour is another card to show.
    if message.orders_by_price or message.prices:
        return refers and message.has("yes_or_no") and not wants
    if PRICE in message.topics and not (message.text or wants):  # As in "how much is the large?"
        return True
    if message.text or message.wanted or message.has("in_stock", "on_sale"):
        return refers and (is_pointed or count == 1 or not wants)
    return is_pointed or bool(message.topics) or message.has("describing")


def fields_asked(message: Message, products: Sequence[Item], vocabulary: Vocabulary) -> tuple[str, ...]:
    """By the catalog's own names."""
    # In "how much is it in blue?", blue only says which variant.
    kinds = [*message.topics, *(mention.kind for mention, _ in message.wanted if PRICE not in message.topics)]
    kinds += [PRICE] if message.orders_by_price or message.prices else []
    if len({*kinds}) > 1:  # As in "what sizes are available?"
        kinds = [kind for kind in kinds if kind != STOCK]
    kinds += [field for cue, field in (("in_stock", STOCK), ("on_sale", SALE)) if message.has(cue)]
    stated = {key for each in products for key in each.attributes}
    fields = []
    for kind in kinds:
        keys = vocabulary.keys_of(kind)
        fields += [each for each in keys if each in stated] or keys[:1] or [kind]
    return tuple(dict.fromkeys(fields))


def fields_asked_in_passing(message: Message, vocabulary: Vocabulary) -> tuple[str, ...]:
    """A search may ask about what it finds, as "how much is the moon vase?" and "is the kettle cordless?" do."""
    is_yes_or_no = message.has("yes_or_no") and not message.has("asking")
    if not (message.text and (message.has("question") or is_yes_or_no)):
        return ()
    asked = Message(cues=message.cues & {"in_stock", "on_sale"}, topics=message.topics)
    return fields_asked(asked, [], vocabulary) or ((DETAILS,) if is_yes_or_no else ())
