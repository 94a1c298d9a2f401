"""Poses reply ranking on dialogs that list no wrong replies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random

from mmdialog.core.dialog import Example
from mmdialog.core.errors import UserError
from mmdialog.data.words import spellings


def with_drawn_negative_texts(examples: Sequence[Example], count: int, split: str) -> Iterator[Example]:
    """They follow from the split alone, and not from the seed, so every system ranks the same candidates."""
    replies: dict[str, str] = {}
    said_in = defaultdict(set)
    for example in examples:
        if example.target and example.target.text:
            # Another dialog's "thanks" is no wrong reply where the true one is "Thanks!".
            key = " ".join(spellings(example.target.text)) or example.target.text
            replies.setdefault(key, example.target.text)
            said_in[example.dialog_id].add(key)
    keys = sorted(replies)
    for example in examples:
        if not (target := example.target) or not target.text or target.negative_texts:
            yield example
            continue
        own = said_in[example.dialog_id]
        if len(keys) < count + len(own):
            raise UserError(
                f"test.negative_texts: the {split} split's other dialogs have only {len(keys) - len(own):,} different "
                f"replies, not {count:,}. Lower it, or hold out more dialogs."
            )
        drawn = (replies[key] for key in Random(example.id).sample(keys, count + len(own)) if key not in own)
        yield replace(example, target=target.model_copy(update={"negative_texts": tuple(islice(drawn, count))}))
