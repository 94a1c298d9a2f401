"""Words for what a search found, or failed to find."""

from collections.abc import Sequence

from mmdialog import CATEGORY, PRICE, SALE, STOCK, Item, Query, Resources
from mmdialog.data import broadest, field_name, listed, shown_value
from mmdialog_plugins.writers.facts.answers import fact, sibling_values
from mmdialog_plugins.writers.facts.caveats import words_missed
from mmdialog_plugins.writers.facts.wording import condition, name_of, with_price

_LACKING = {PRICE: "prices", STOCK: "stock levels", SALE: "sale prices", CATEGORY: "categories"}


def presented(query: Query, found: Sequence[Item], resources: Resources) -> str:
    request, result = query.request, query.result
    if result.nearest:
        return f"This is the nearest: {_nearest(query, result.nearest)}."
    if result.all_shown:
        return f"I have shown you all that we have. The most alike is {with_price(found[0])}."
    parts = [_set_aside(query), _other_value(query, resources), words_missed(query, found, resources.words)]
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
    values = [each for own in (*filters.unwanted.values(), filters.unwanted_categories) for each in broadest(own)]
    ruled_out = dict.fromkeys([*values, *filters.unwanted_words])
    phrases += [f"leaving out {listed(ruled_out)}"] if ruled_out else []
    return f" {', '.join(phrases)}" if phrases else ""


def _nearest(query: Query, product: Item) -> str:
    """The product, with each way in which it differs from the request."""
    differences = []
    for key in query.result.unmet:
        if values := product.values_of(key):
            differences.append(f"{field_name(key)} {listed(shown_value(key, each) for each in values)}")
        elif key == SALE:
            differences.append("not on sale")
        elif key not in (STOCK, CATEGORY) and not (key == PRICE and product.price):
            differences.append(f"no {field_name(key)} given")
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
