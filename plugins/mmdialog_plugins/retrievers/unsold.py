"""Whether a request names something that the catalog has no word for."""

from itertools import takewhile

from mmdialog import CatalogWords, Request, is_english
from mmdialog.data import singular, spellings

_PREPOSITIONS = {"for", "with", "to", "in", "on"}
_PARTICLES = {"off", "out", "up", "down", "away", "over", "through", "around", "along", "apart", "together"}
"""They end a request such as "keep the rain off", and name nothing."""
_ONLY_DESCRIBED = 0.6


def doubt(request: Request, words: CatalogWords) -> float:
    """1 if no product has the request's main noun, less if only a description has it, and 0 if a name has it."""
    if request.only_describes or request.photos or request.points_at or request.follows or request.filters.categories:
        return 0
    typed = spellings(request.text)
    meant = [word for word in words.respelled(typed) if word.isalpha()]
    named = [word for word in meant if words.names(singular(word)) and word not in _PREPOSITIONS]
    # The last word before any preposition: "shoes" in "running shoes for men".
    phrase = takewhile(lambda word: word not in _PREPOSITIONS, meant)
    *_, noun = ["", *(word for word in phrase if word not in _PARTICLES)]
    if not noun or noun in named or len(named) > 1 or (named and not is_english(noun)):  # It may be a model's name.
        return 0
    if words.knows(singular(noun)):
        return _ONLY_DESCRIBED
    return float(noun in words.unknown(typed))
