"""Checks that a rewording says only what the draft and the table say, and all that the draft must.

The check reads words and not meaning. So it allows no word that could state a new fact, and one product a sentence.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import regex
import yaml

from mmdialog import Facets, Item
from mmdialog.data import singular, tidy
from mmdialog_plugins.llm.server import NoAnswer

Terms = set[str]
_NO_PRODUCT = ""
_FIRST_MARK = 0xF0000  # Of private use. One such character stands for each title, which may hold any words.
_SENTENCE_END = regex.compile(r"(?<=[.!?][\"”]?) ")
_NUMBER = r"\d+(?:[.,/]\d+)*+"
# A number goes with its sign or the word after it, so "5 products" allows neither "$5" nor "5 colours".
_AMOUNT = rf"(?:\p{{Sc}} ?{_NUMBER}|{_NUMBER}(?: ?[\p{{Sc}}%](?! ?\d)| \p{{L}}+)?)(?!\w)"
_LABEL = r"\L<labels>(?![\w']|[.:@/]\w)"
_LINK = r"\w[\w-]*[.:@/]\S*\w"
_OTHER = r"\w+(?:'\w+)*|[^\s.,;:!()\u2013\u2014-]"
_NO_CENTS = regex.compile(r"[.,]00(?![\d.,])")
_YES = {"yes", "true", "y", "n"}


@cache
def words_of_kind(kind: str) -> frozenset[str]:
    return frozenset(yaml.safe_load(Path(__file__).with_name("english.yaml").read_text("utf-8"))[kind].split())


def neutral_words(facets: Facets) -> list[str]:
    """Those that a model may add. "Choice" is not among them where it is a brand."""
    values = {value for own in facets.values.values() for value in own if len(value) > 2}
    return sorted(words_of_kind("neutral") - values)


def plain_values(product: Item, key: str) -> list[str]:
    """Those that mean the same without their key, as "red" does, and neither "no" nor "12"."""
    bare = _YES | words_of_kind("negating")
    return [each for each in product.values_of(key) if each not in bare and any(map(str.isalpha, each))]


class Facts:
    """What a reply may say: the draft, and its products' titles, prices, categories and values."""

    def __init__(self, draft: str, products: Sequence[Item], neutral: Collection[str]) -> None:
        titles = dict.fromkeys(map(_title, products))
        self._marks = {title: chr(_FIRST_MARK + number) for number, title in enumerate(titles)}
        self._titles = regex.compile(r"(?<!\w)\L<titles>(?!\w)", titles=list(titles))
        # A value is one term, so "faux leather" does not allow "leather".
        labels = [_plain(each).lower() for product in products for each in _labels(product)]
        self._term = regex.compile(
            rf"(?i){_LABEL}|(?:\L<limits> )?(?P<amount>{_AMOUNT})|(?P<link>{_LINK})|{_OTHER}",
            labels=labels or [" "],
            limits=words_of_kind("limiting"),
        )
        self._neutral = {singular(each) for each in neutral}
        self._table = self._table_terms(products)
        self._draft = self._masked(draft)
        self._fixed = [each for each in _SENTENCE_END.split(self._draft) if self._is_fixed(each)]
        self._stated = self._terms_by_product(self._draft)

    @property
    def fixed_sentences(self) -> list[str]:
        """Denials, questions, quotations and comparisons, which must stay as they are."""
        titles = {ord(mark): title for title, mark in self._marks.items()}
        return [each.translate(titles) for each in self._fixed]

    @property
    def can_be_reworded(self) -> bool:
        return bool(self._stated)

    def check(self, text: str) -> None:
        if not (text.strip() and _plain(text).isprintable()):
            raise NoAnswer("the model's text is empty or has control characters")
        text = self._masked(text)
        if [each for each in _SENTENCE_END.split(text) if self._is_fixed(each)] != self._fixed:
            raise NoAnswer("the model changed or added a denial, a question, a quotation or a comparison")
        if self._named(text)[: len(named := self._named(self._draft))] != named:
            raise NoAnswer("the model left out a product or changed their order")
        said = self._terms_by_product(text)
        for product, terms in said.items():
            if terms - self._neutral - self._table[product] - self._stated.get(product, set()):
                raise NoAnswer("the model's text has a word, a number or a link that is not among the facts")
        all_said = set().union(*said.values())
        for product, terms in self._stated.items():
            if terms - self._neutral - (all_said if product == _NO_PRODUCT else said.get(product, set())):
                raise NoAnswer("the model left out something that the draft says")

    def _table_terms(self, products: Sequence[Item]) -> dict[str, Terms]:
        """What holds of every product with a title; and under `_NO_PRODUCT`, of them all."""
        table: dict[str, Terms] = {}
        for product in products:
            own = {term for each in (product.price, *_labels(product)) for term in self._terms(_plain(each))}
            for mark in (self._marks[_title(product)], _NO_PRODUCT):
                table[mark] = table.get(mark, own) & own
        return table

    def _terms_by_product(self, text: str) -> dict[str, Terms]:
        """The terms of the sentences that are not fixed. "It" goes on about the product before."""
        terms, product = defaultdict[str, Terms](set), _NO_PRODUCT
        for sentence in _SENTENCE_END.split(text):
            if (named := self._named(sentence)) or not regex.search(r"(?i)\b(its?|this|that)\b", sentence):
                product = named[-1] if named else _NO_PRODUCT
            if not self._is_fixed(sentence):
                terms[product] |= set(self._terms(sentence)) - {product}
        return terms

    def _terms(self, text: str) -> Iterator[str]:
        for term in self._term.finditer(text):
            if term["amount"]:
                yield _NO_CENTS.sub("", term[0].lower().replace(" ", ""))
            else:
                yield term[0] if term["link"] else singular(term[0].lower())

    def _is_fixed(self, sentence: str) -> bool:
        is_denial = not words_of_kind("negating").isdisjoint(regex.findall(r"[\w']+", sentence.lower()))
        return is_denial or len(self._named(sentence)) > 1 or any(sign in sentence for sign in '?"“')

    def _named(self, text: str) -> list[str]:
        return [each for each in dict.fromkeys(text) if each in self._marks.values()]

    def _masked(self, text: str) -> str:
        return self._titles.sub(lambda title: self._marks[title[0]], _plain(text))


def _plain(text: str) -> str:
    return tidy(text).replace("\u2019", "'")


def _title(product: Item) -> str:
    return _plain(product.title).rstrip(".")


def _labels(product: Item) -> Iterable[str]:
    return [*product.taxonomy, *(value for key in product.attributes for value in plain_values(product, key))]
