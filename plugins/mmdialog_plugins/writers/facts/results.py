"""Words for what a search found, or failed to find."""

from collections.abc import Sequence

from mmdialog import CATEGORY, PRICE, SALE, STOCK, Item, Query, Resources
from mmdialog.data import singular, spellings, word_keys
from mmdialog_plugins.writers.facts.answers import fact, sibling_values
from mmdialog_plugins.writers.facts.wording import (
    broadest,
    condition,
    field_name,
    listed,
    name_of,
    shown_value,
    with_price,
)

_LACKING = {PRICE: "prices", STOCK: "stock levels", SALE: "sale prices", CATEGORY: "categories"}
_MOST_WORDS_QUOTED = 4
_LINKS = {"and", "for", "in", "of", "on", "or", "to", "with"}


def presented(query: Query, found: Sequence[Item], resources: Resources) -> str:
    request, result = query.request, query.result
    if result.nearest:
        return f"This is the nearest: {_nearest(query, result.nearest)}."
    if result.all_shown:
        return f"I have shown you all that we have. The most alike is {with_price(found[0])}."
    parts = [_set_aside(query), _other_value(query, resources), _words_missed(query, found, resources)]
    if request.order != "relevance" and PRICE not in result.set_aside:
        rank = "cheapest" if request.order == "cheapest" else "most expensive"
        rank = f"next {rank}" if request.intent == "more" else rank
        parts.append(f"The {rank}{_conditions(query, resources)} is {with_price(found[0])}.")
    elif len(found) == 1:
        parts.append(f"I found {with_price(found[0])}.")
    else:
        more = " more" if request.intent == "more" else ""
        parts.append(
            f"Here are {len(found)}{more} products{_conditions(query, resources)}. The first is {with_price(found[0])}."
        )
    parts += [
        fact(found[0], topic, request, resources) for topic in request.topics if topic != PRICE or not found[0].price
    ]
    return " ".join(filter(None, parts))


def nothing_found(query: Query, resources: Resources) -> str:
    """Empty if there is no more to say than that."""
    result = query.result
    if result.all_shown:
        return f"I have shown you all that we have{_conditions(query, resources)}."
    if not result.nearest:
        return ""
    lack = f"We have nothing like that{_conditions(query, resources)}."
    offer = f"The nearest is {_nearest(query, result.nearest)}. Would you like to see it?"
    return " ".join(filter(None, [_set_aside(query), _other_value(query, resources), lack, offer]))


def _conditions(query: Query, resources: Resources) -> str:
    """The filters that were applied. The category goes without saying."""
    filters, currency = query.request.filters.without(query.result.set_aside), resources.facets.currency
    fields = sorted((each for each in filters.fields() if each != CATEGORY), key=lambda each: each in _LACKING)
    phrases = [condition(filters, each, currency) for each in fields]
    values = [each for own in filters.unwanted.values() for each in broadest(own)]
    ruled_out = dict.fromkeys([*values, *filters.unwanted_categories, *filters.unwanted_words])
    phrases += [f"leaving out {listed(ruled_out)}"] if ruled_out else []
    return f" {', '.join(phrases)}" if phrases else ""


def _nearest(query: Query, product: Item) -> str:
    """The product, with each way in which it differs from the request."""
    differences = [
        f"{field_name(key)} {listed(shown_value(key, each) for each in product.values_of(key))}"
        if key in product.attributes
        else "not on sale"
        if key == SALE
        else f"no {field_name(key)} given"
        for key in query.result.unmet
        if key not in (STOCK, CATEGORY) and not (key == PRICE and product.price)
    ]
    return with_price(product) + (f" ({'; '.join(differences)})" if differences else "")


def _set_aside(query: Query) -> str:
    lacking = [_LACKING.get(each, f"{each}s") for each in query.result.set_aside]
    way = "went by the products' names" if query.result.set_aside == ("colour",) else "could not go by that"
    return f"The catalog lists no {listed(lacking, 'or')}, so I {way}." if lacking else ""


def _other_value(query: Query, resources: Resources) -> str:
    """For "the second one in blue", says so if that product does not come in blue."""
    request = query.request
    if len(request.points_at) != 1 or request.intent != "search":
        return ""
    product = query.example.product(request.points_at[0])
    for key, asked in request.filters.wanted.items():
        if (own := [*product.values_of(key), *sibling_values(product, key, resources)]) and not {*own} & {*asked}:
            return f"{name_of(product)} does not come {condition(request.filters, key, '')}."
    return ""


def _words_missed(query: Query, found: Sequence[Item], resources: Resources) -> str:
    """A product that is merely near is not passed off as what was asked for."""
    request, catalog_words = query.request, resources.words
    said = set(word_keys(query.example.turns[-1].text)) if query.example.turns and not request.photos else set()
    # A word with digits is a size or a code, and a product's id is not among its words.
    words = spellings(" ".join(each for each in request.text.split() if not any(map(str.isdigit, each))))
    unknown = [each for each in catalog_words.unknown(words) if singular(each) in said - _LINKS]
    if 0 < len(unknown) <= _MOST_WORDS_QUOTED:
        return f"No product mentions {_quoted(unknown)}, so this is the closest that we have."
    noun = catalog_words.respelled(words)[-1:]
    is_main_noun = not (request.only_describes or request.filters.categories or request.topics or {*words} & _LINKS)
    if is_main_noun and said & {*map(singular, noun)} and not any(catalog_words.names(singular(each)) for each in noun):
        return (
            f"No product is named {_quoted(noun)}, so this is the closest that we have." if not request.follows else ""
        )
    if not request.filters.without([CATEGORY, *query.result.set_aside]).fields() or request.filters_suffice:
        return ""
    own = "".join(
        key for each in found for key in word_keys(" ".join([each.description, *each.taxonomy, each.details]))
    )
    missed = [
        each
        for each in words
        if singular(each) in said and len(catalog_words.titled([singular(each)])) and singular(each) not in own
    ]
    return f"Nothing named {_quoted(missed)} fits, so this is the closest that we have." if missed else ""


def _quoted(words: Sequence[str]) -> str:
    return listed((f'"{each}"' for each in words), "or")
