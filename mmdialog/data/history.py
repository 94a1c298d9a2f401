"""Views of what came before a reply."""

from itertools import groupby
from typing import TYPE_CHECKING

from mmdialog.core.dialog import Example, Item, Turn, Utterance
from mmdialog.data.vocabulary import Transcript

if TYPE_CHECKING:
    from mmdialog.core.recipe import HistoryOptions

_Merged = list[Turn]
"""One speaker's consecutive turns."""


def history_of(example: Example, options: "HistoryOptions") -> tuple[Utterance, ...]:
    """The utterances that the context reads, oldest first. An empty history is one empty utterance."""
    merged = [list(turns) for _, turns in groupby(example.turns, key=lambda turn: turn.speaker)]
    if options.keep_shown:
        _keep_shown(merged)
    if not options.include_last and merged and merged[-1][0].speaker == "user":
        merged.pop()
    if options.window:
        merged = merged[-options.window :]
    first = example.texts.get(options.first, "") if options.first else ""
    if options.unit == "flat":
        return (Utterance(Transcript(f"{first} {_text([turn for turns in merged for turn in turns])}".strip())),)
    utterances = [Utterance(first)] if first else []
    for turns in _in_pairs(merged) if options.unit == "pair" else merged:
        text = Transcript(_text(turns)) if options.unit == "pair" else _text(turns)
        utterances += [Utterance(text, item) for item in _items(turns, example)] or [Utterance(text)]
    return tuple(utterances) or (Utterance(),)


def last_user_turns(example: Example) -> list[Turn]:
    """The user's latest run of consecutive turns."""
    for speaker, turns in groupby(reversed(example.turns), key=lambda turn: turn.speaker):
        if speaker == "user":
            return list(turns)[::-1]
    return []


def question_of(example: Example) -> str:
    """What the user said last."""
    return _text(last_user_turns(example))


def _keep_shown(merged: list[_Merged]) -> None:
    shown: tuple[str, ...] = ()
    for turns in merged:
        if turns[0].speaker == "system":
            if own := tuple(item for turn in turns for item in turn.items):
                shown = own
            elif shown:
                turns[-1] = turns[-1].model_copy(update={"items": shown})


def _in_pairs(merged: list[_Merged]) -> list[_Merged]:
    pairs: list[_Merged] = []
    for turns in merged:
        if pairs and turns[0].speaker == "system":
            pairs[-1] = pairs[-1] + turns
        else:
            pairs.append(turns)
    return pairs


def _text(turns: _Merged) -> str:
    texts = [turn.text for turn in turns if turn.text]
    return Transcript(" ".join(texts)) if len(texts) > 1 else "".join(texts)


def _items(turns: _Merged, example: Example) -> list[Item]:
    items: list[Item] = []
    for turn in turns:
        items += [Item(photo=file) for file in turn.images]
        items += map(example.product, turn.items)
    return items
