"""Keeps a product that is merely near from being passed off as what was asked for."""

from collections.abc import Sequence

from mmdialog import CATEGORY, CatalogWords, Item, Query
from mmdialog.data import listed, singular, spellings, word_keys

_MOST_WORDS_QUOTED = 4
_LINKS = {"against", "along", "and", "around", "at", "away", "by", "during", "for", "from", "in", "into", "of", "off"}
_LINKS |= {"on", "onto", "or", "out", "over", "through", "to", "under", "up", "with"}


def words_missed(query: Query, found: Sequence[Item], words: CatalogWords) -> str:
    """Names the words of the last message that the products do not answer to."""
    request = query.request
    if request.photos or not query.example.turns:
        return ""
    said = set(word_keys(query.example.turns[-1].text)) - _LINKS
    # A word with digits is a size or a code, and a product's id is not among its words.
    searched = spellings(" ".join(each for each in request.text.split() if not any(map(str.isdigit, each))))
    kinds = {
        "No product mentions {}": words.unknown(searched),
        "No product is named {}": _unnamed_noun(query, searched, words),
        "Nothing named {} fits": _filtered_out(query, searched, found, words),
    }
    for sentence, missed in kinds.items():
        if 0 < len(quoted := [f'"{each}"' for each in missed if singular(each) in said]) <= _MOST_WORDS_QUOTED:
            return f"{sentence.format(listed(quoted, 'or'))}, so this is the closest that we have."
    return ""


def _unnamed_noun(query: Query, searched: list[str], words: CatalogWords) -> list[str]:
    """The "mat" of "yoga mat", where only descriptions speak of mats."""
    request = query.request
    if (
        request.only_describes
        or request.filters.categories
        or request.topics
        or request.follows
        or {*searched} & _LINKS
    ):
        return []
    return [each for each in words.respelled(searched)[-1:] if not words.names(singular(each))]


def _filtered_out(query: Query, searched: list[str], found: Sequence[Item], words: CatalogWords) -> list[str]:
    """The "harbour" of "the harbour mug in red", where only other mugs are red."""
    request = query.request
    if request.filters_suffice or not request.filters.without([CATEGORY, *query.result.set_aside]).fields():
        return []
    texts = (" ".join([each.description, *each.taxonomy, each.details]) for each in found)
    letters = "".join(key for text in texts for key in word_keys(text))
    return [each for each in searched if len(words.titled([singular(each)])) and singular(each) not in letters]
