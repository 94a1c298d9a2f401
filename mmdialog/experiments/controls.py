"""Controls that show whether a model uses an input: test examples swap it at random."""

from dataclasses import replace

import numpy as np

from mmdialog.core.dialog import Example
from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.data.store import Store


def check_control(what: str | None, store: Store) -> None:
    has_clips = what == "clips" and len({dialog.clip for dialog in store.dialogs("test")} - {""}) > 1
    known = ["contexts", "photos", *["clips"] * has_clips, *store.manifest.splits["test"].sources["stream"]]
    if what is not None and what not in known:
        raise UserError(f"test.shuffle: there is no '{what}' to shuffle. {did_you_mean(what, known)}")


def shuffled(examples: list[Example], what: str, seed: int) -> list[Example]:
    """The examples with their contexts, their users' photos, their clips or one stream swapped. Targets stay."""
    if what == "contexts":
        rows = _swaps(list(range(len(examples))), seed)
        return [replace(examples[rows[row]], target=each.target) for row, each in enumerate(examples)]
    if what == "photos":
        photos = _swaps([file for each in examples for turn in each.turns for file in turn.images], seed)
        return [_with_photos(each, photos) for each in examples]
    if what == "clips":
        # Transcripts, captions and streams tell of a clip, so they go with it.
        owners = {each.clip: each for each in examples if each.clip}
        others = {clip: owners[other] for clip, other in _swaps(list(owners), seed).items()}
        pairs = ((each, others.get(each.clip, each)) for each in examples)
        return [replace(each, clip=other.clip, texts=other.texts, streams=other.streams) for each, other in pairs]
    files = _swaps([each.streams[what] for each in examples if what in each.streams], seed)
    return [
        replace(each, streams={**each.streams, what: files[each.streams[what]]}) if what in each.streams else each
        for each in examples
    ]


def _swaps[Value](values: list[Value], seed: int) -> dict[Value, Value]:
    """Sends each distinct value to another, along one random cycle."""
    distinct = list(dict.fromkeys(values))
    cycle = [distinct[row] for row in np.random.default_rng(seed).permutation(len(distinct))]
    return dict(zip(cycle, cycle[1:] + cycle[:1], strict=True))


def _with_photos(example: Example, swaps: dict[str, str]) -> Example:
    turns = (turn.model_copy(update={"images": tuple(swaps[file] for file in turn.images)}) for turn in example.turns)
    return replace(example, turns=tuple(turns))
