"""Answers questions about shown products from the table."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from mmdialog import DETAILS, PRICE, SALE, STOCK, Item, Request, Resources, Sale, Variant
from mmdialog.data import field_name, listed, shown_value, word_keys
from mmdialog_plugins.writers.facts.wording import condition, name_of, with_price

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s*•\s*")
_LONGEST_QUOTATION = 240
_MOST_SIBLINGS = 200


def answer(request: Request, asked: Sequence[Item], resources: Resources) -> str:
    if not (products := [each for each in asked if each.id in resources.catalog]):
        return f"{'That product is' if len(asked) == 1 else 'Those products are'} no longer in our catalog."
    if gone := len(asked) - len(products):
        lack = f"{'One of them is' if gone == 1 else 'Some of them are'} no longer in our catalog"
        others = answer(replace(request, points_at=tuple(each.id for each in products)), products, resources)
        return f"{lack}, so this is about the {'other' if len(products) == 1 else 'others'}. {others}"
    if PRICE in request.topics and request.order != "relevance" and len(products) > 1:
        return _by_price(products, request.order == "cheapest")
    if len(products) > 1 and request.topics and (summary := _of_several(request, products)):
        return summary
    parts = [fact(product, topic, request, resources) for product in products for topic in request.topics]
    if request.text and not request.filters.wanted:
        parts += filter(None, (_quoted(product, request.text) for product in products))
    if parts:
        return " ".join(dict.fromkeys(parts))
    if request.text:
        names = listed(map(name_of, products)) if len(products) < 3 else "these products"
        return f"I do not know. The catalog does not say that about {names}."
    return _described(products[0]) if len(products) == 1 else _compared(products)


def _of_several(request: Request, products: Sequence[Item]) -> str:
    """One sentence, where one for each product would bury the answer."""
    if len(request.topics) > 1 or request.topics[0] in (STOCK, SALE):
        return ""
    [key] = request.topics
    if not any(each.price if key == PRICE else key in each.attributes for each in products):
        return f"The catalog does not give the {field_name(key)} of these products."
    if not (asked := request.filters.wanted.get(key)):
        return ""
    names, wish = (
        [name_of(each) for each in products if {*asked} & {*each.values_of(key)}],
        condition(request.filters, key, ""),
    )
    return f"Of these, we have {listed(dict.fromkeys(names))} {wish}." if names else f"None of these is listed {wish}."


def fact(product: Item, topic: str, request: Request, resources: Resources) -> str:
    name = name_of(product)
    if topic == PRICE and product.price:
        return _price(product, request, resources)
    if topic == DETAILS:
        words = " ".join(each for each in request.text.split() if not {*word_keys(each)} <= {*word_keys(product.title)})
        return words and (_quoted(product, words) or f"The catalog does not say that about {name}.")
    if topic == STOCK and product.in_stock is not None:
        return f"{name} is {'in stock' if product.in_stock else 'sold out'}."
    if topic == STOCK:
        return f"The catalog does not say whether {name} is in stock."
    if topic == SALE and product.price:
        if not (sale := _current_sale(product)):
            return f"The catalog lists no reduction for {name}. It costs {product.price}."
        until = f" until {sale.ends.day} {sale.ends:%B %Y}" if sale.ends else ""
        return f"{name} is reduced from {sale.regular_price} to {sale.price}{until}."
    if not (values := product.values_of(topic)):
        return f"The catalog does not give the {field_name(topic)} of {name}."
    own = listed(shown_value(topic, each) for each in values)
    others = [each for each in sibling_values(product, topic, resources) if each not in values]
    stated = (
        f"The {field_name(topic)} of {name} is {own}."
        if len(values) == 1
        else f"{name} has the {field_name(topic).removesuffix('s')}s {own}."
    )
    stated += f" It also comes in {listed(shown_value(topic, each) for each in others)}." if others else ""
    if not (asked := request.filters.wanted.get(topic)) or len(request.points_at) > 1:
        return stated
    sold_out = [
        each.options[topic] for each in product.variants if each.in_stock is False and each.options.get(topic) in asked
    ]
    if {*asked} & {*values}:
        return f"Yes. {stated}"
    return f"No, {shown_value(topic, sold_out[0])} is sold out. {stated}" if sold_out else f"No. {stated}"


def _price(product: Item, request: Request, resources: Resources) -> str:
    """Of the variants that are asked about. Where they differ, a card may have shown any of their prices."""
    name, wanted = name_of(product), request.filters.wanted if request.intent == "product_question" else {}
    if lacking := [key for key, own in wanted.items() if not {*own} & {*product.values_of(key)}]:
        return f"As shown, {name} costs {product.price}. {fact(product, lacking[0], request, resources)}"
    asked = [
        each
        for each in product.variants
        if each.in_stock is not False and all(each.options.get(key, own[0]) in own for key, own in wanted.items())
    ]
    offers = [product.priced_as([each]) for each in asked] or [product]
    lowest, highest = (choose(offers, key=lambda each: each.amount or 0).price for choose in (min, max))
    which = "".join(f" {condition(request.filters, key, '')}" for key in wanted) if asked else ""
    if lowest == highest:
        return f"The price of {name}{which} is {lowest}."
    return f"The price of {name}{which} is from {lowest} to {highest}, depending on the variant."


def sibling_values(product: Item, key: str, resources: Resources) -> list[str]:
    """The colours of the rows with the same title, where a table has a row for each."""
    if field_name(key) not in ("colour", "color", "size") or not product.title:
        return []
    rows = resources.words.titled(word_keys(product.title))[:_MOST_SIBLINGS].tolist()
    siblings = (
        each
        for each in map(resources.catalog.at, rows)
        if (each.title, each.taxonomy) == (product.title, product.taxonomy)
    )
    # Another size counts only in the same colour, and the other way round.
    alike = (
        each
        for each in siblings
        if all(
            each.attributes.get(other) == value
            for other, value in product.attributes.items()
            if other != key and field_name(other) in ("colour", "color", "brand")
        )
    )
    return list(dict.fromkeys(value for each in alike for value in each.values_of(key)))


def _current_sale(product: Item) -> Sale | None:
    offers: list[Item | Variant] = [product, *product.variants]
    sales = (each.sale for each in offers if each.sale and each.price == product.price)
    return next((each for each in sales if each.price_on(date.today()) != each.regular_price), None)


def _by_price(products: Sequence[Item], cheapest: bool) -> str:
    priced = sorted(
        (each for each in products if each.amount is not None), key=lambda each: each.amount or 0, reverse=not cheapest
    )
    if not priced:
        return "The catalog does not give their prices."
    tied = [each for each in priced if each.amount == priced[0].amount]
    unknown = "".join(
        f" The catalog does not give the price of {name_of(each)}." for each in products if each not in priced
    )
    if len(tied) > 1:
        rank = "the same" if len(tied) == len(priced) else "the least" if cheapest else "the most"
        return f"{listed(map(name_of, tied))} cost {rank}, {tied[0].price}.{unknown}"
    if len(priced) == 2:
        return f"{with_price(priced[0])}, costs {'less' if cheapest else 'more'} than {with_price(priced[1])}.{unknown}"
    return f"The {'cheapest' if cheapest else 'most expensive'} is {with_price(priced[0])}.{unknown}"


def _quoted(product: Item, question: str) -> str:
    """What the table says with the question's words. It is quoted, since it may be a "not waterproof"."""
    stems = {key[:6] for key in word_keys(question) if len(key) > 3} or set(word_keys(question))
    texts = [
        *_SENTENCE_END.split(product.details),
        *(f"{field_name(key)}: {each}" for key, each in product.attributes.items()),
        *product.tags,
        product.title,
    ]
    shared, best = max(
        ((len(stems & {key[:6] for key in word_keys(each)}), each) for each in texts), key=lambda pair: pair[0]
    )
    return (
        f'About {name_of(product)}, the catalog says: "{_shortened(best)}"'
        if shared and 2 * shared >= len(stems)
        else ""
    )


def _described(product: Item) -> str:
    values = [f"{field_name(key).capitalize()}: {_values(product, key)}." for key in product.attributes]
    start = _shortened(_SENTENCE_END.split(product.details)[0])
    return " ".join(filter(None, [f"That is {with_price(product)}.", *values, start, product.link]))


def _compared(products: Sequence[Item]) -> str:
    keys = list(dict.fromkeys(key for each in products for key in each.attributes))
    shared = [key for key in keys if len({each.attributes.get(key) for each in products}) == 1]
    lines = []
    for product in products:
        own = [f"{field_name(key)} {_values(product, key)}" for key in product.attributes if key not in shared]
        lines.append(f"{with_price(product)}, has {'; '.join(own)}." if own else f"{with_price(product)}.")
    if shared:
        lines.append(f"They share {'; '.join(f'{field_name(key)} {_values(products[0], key)}' for key in shared)}.")
    if not keys and not any(each.price for each in products):
        lines.append("The catalog says no more about them.")
    return " ".join(lines)


def _values(product: Item, key: str) -> str:
    return ", ".join(shown_value(key, each) for each in product.values_of(key))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTATION else f"{text[:_LONGEST_QUOTATION].rpartition(' ')[0]} ..."
