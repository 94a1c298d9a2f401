"""What a negation rules out."""

from itertools import pairwise

from mmdialog import CATEGORY
from mmdialog_plugins.parsers.rules.pieces import OWN_KEY, Piece, beside
from mmdialog_plugins.parsers.rules.vocabulary import COLOUR


def negated_by(pieces: list[Piece], at: int) -> list[Piece]:
    """Two colours in "not black or red", and only the colour in "no black hoodie" and "black is out"."""
    if pieces[at].has("negation_after"):
        return [each for each in [beside(pieces, at, -1)] if each.mention]
    if pieces[at].keys == ("but",) and beside(pieces, at, 1).mention:  # As in "any colour but black".
        is_exception = any(each.has("universal") and each.clause == pieces[at].clause for each in pieces[:at])
        return _list_from(pieces[at + 1 :]) if is_exception else []
    if not pieces[at].has("negation") or _is_complaint(pieces, at):
        return []
    if pieces[at].keys == ("without",) and beside(pieces, at, 1).has("pronoun") and beside(pieces, at, 2).has("edge"):
        return [each for each in pieces[:at] if each.kind not in ("", CATEGORY)][-1:]
    offset = 1
    while (first := beside(pieces, at, offset)).has("transparent") or first.keys == ("the",):
        offset += 1
    if first.cues and not first.has(OWN_KEY):
        return []
    # "I don't like the chairs" rules out the ones shown, and "not the black one" a colour.
    if first.kind in ("", CATEGORY) and beside(pieces, at, offset - 1).keys == ("the",):
        return []
    if first.is_word and beside(pieces, at, offset + 1).kind == COLOUR:  # As in "not dark blue".
        offset += 1
    return _list_from(pieces[at + offset :])


def _is_complaint(pieces: list[Piece], at: int) -> bool:
    """In "these aren't red", red is what was wanted."""
    offset = -2 if beside(pieces, at, -1).keys in (("is",), ("are",)) else -1
    opens_clause = beside(pieces, at, offset - 1).has("edge") or beside(pieces, at, offset - 1).keys == ("but",)
    is_verb = pieces[at].keys in (("arent",), ("isnt",), ("not",))
    return is_verb and opens_clause and beside(pieces, at, offset).has("pronoun", "plural_pronoun", "complaining")


def _list_from(pieces: list[Piece]) -> list[Piece]:
    """The first piece, and those of its kind that are listed with it."""
    listed, pending, is_linked = pieces[:1], list[Piece](), False
    for previous, each in pairwise(pieces):
        if each.has("connector") or (is_linked and each.has("transparent")):
            is_linked = True
        elif not each.cues and each.kind == listed[0].kind and (is_linked or each.mention):
            pending.append(each)
            # After a comma it is a list only if an "or" follows, or a third: "not black, red" asks for red.
            if is_linked or each.clause == previous.clause or len(pending) > 1:
                listed, pending, is_linked = listed + pending, [], False
        else:
            break
    return listed
