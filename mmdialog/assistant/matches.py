"""What was understood of a dialog, and how each product of the reply matches it, in words for a shopper."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from mmdialog.assistant.assistant import Assistant
from mmdialog.assistant.steps import Resources
from mmdialog.assistant.trained_model import Query
from mmdialog.core.dialog import Dialog, Item
from mmdialog.core.request import PRICE, Filters
from mmdialog.data.history import question_of
from mmdialog.data.phrases import field_name, filter_labels, listed
from mmdialog.data.words import singular, spellings, word_keys

_SHORTEST_TELLING_WORD = 3


@dataclass(frozen=True)
class Match:
    id: str
    title: str
    reasons: list[str]


@dataclass(frozen=True)
class Explanation:
    understood: list[str]
    matches: list[Match]


def explain_reply(assistant: Assistant, dialog: Dialog) -> Explanation:
    """Every reason is checked against the catalog. None is a guess at what a model weighed."""
    [query] = assistant.find([assistant.example_for(dialog)], assistant.options.items)
    resources, products = assistant.parser.resources, [product for product, _ in query.result.found]
    matches = [Match(each.id, each.title, list(_reasons(each, query, resources))) for each in products]
    return Explanation(list(_understood(query, resources, searches=bool(products or not assistant.model))), matches)


def _understood(query: Query, resources: Resources, searches: bool) -> Iterator[str]:
    request, example = query.request, query.example
    meant = listed(example.product(each).title or f"product {each}" for each in request.points_at)
    if request.topics == ("cleared",):
        yield "You removed the last filter, so there was nothing to search for."
    elif request.intent == "small_talk":
        yield "I took your message for small talk, so I did not search."
    elif request.intent == "shop_question":
        yield "You asked about the shop." + "".join(f' I used its answer to "{each}"' for each in request.topics[:1])
    elif request.intent == "product_question":
        fields = f"the {listed(map(field_name, request.topics))} of " if request.topics else ""
        yield f"You asked about {fields}{meant or 'a product, but I could not tell which'}."
    elif not searches and not request.filters.fields():
        given = [*(f"the {name}" for name in example.texts), *(["the clip"] if example.streams else [])]
        yield f'A trained model read your message, "{question_of(example)}"' + (
            f", with {listed(given)}." if given else "."
        )
    else:
        yield from _search_understood(query, resources, meant)


def _search_understood(query: Query, resources: Resources, alike: str) -> Iterator[str]:
    request, result = query.request, query.result
    if alike:
        yield f"You want products like {alike}."
    elif request.text:
        yield f'You want {"more results for " if request.intent == "more" else ""}"{request.text}".'
    if request.photos:
        yield "You sent a photo of what you want."
    if labels := filter_labels(request.filters.without(result.set_aside), resources.facets.currency):
        yield f"Your filters: {'; '.join(labels)}."
    if result.set_aside:
        yield f"The catalog does not give the {listed(map(field_name, result.set_aside))}, so I left that aside."
    if request.order != "relevance" and PRICE not in result.set_aside:
        yield f"The {'cheapest' if request.order == 'cheapest' else 'most expensive'} come first."


def _reasons(product: Item, query: Query, resources: Resources) -> Iterator[str]:
    request, result = query.request, query.result
    parts = {"name": product.title, "details": " ".join([*product.taxonomy, product.description, product.details])}
    words = [each for each in resources.words.respelled(spellings(request.text)) if len(each) >= _SHORTEST_TELLING_WORD]
    unmatched = list(dict.fromkeys(words))
    for part, text in parts.items():
        keys = set(word_keys(text))
        if matched := [each for each in unmatched if singular(each) in keys]:
            yield f"""In its {part}: {", ".join(f'"{each}"' for each in matched)}"""
            unmatched = [each for each in unmatched if each not in matched]
    met = _as_met_by(product, request.filters.without([*result.set_aside, *result.unmet]))
    passed = filter_labels(met, resources.facets.currency)
    yield from passed
    if result.unmet:
        yield f"The nearest, though its {listed(map(field_name, result.unmet))} is not as you asked"
    if request.photos:
        yield "Ranked by its likeness to your photo"
    elif not passed and len(unmatched) == len(set(words)):
        yield "Ranked near your request, though it has none of your words"


def _as_met_by(product: Item, filters: Filters) -> Filters:
    """Of "red or blue", the one that the product is."""
    wanted = {
        key: tuple(each for each in values if each in product.values_of(key)) or values
        for key, values in filters.wanted.items()
    }
    categories = tuple(each for each in filters.categories if {*each.split(" > ")} <= {*product.taxonomy})
    return replace(filters, wanted=wanted, categories=categories or filters.categories)
