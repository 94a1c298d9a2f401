"""Starts a model from an earlier one, part by part, and says what was carried over."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor

from mmdialog.core.errors import UserError
from mmdialog.core.recipe import ModelOptions
from mmdialog.core.setup import Corpus, Part
from mmdialog.data.vocabulary import Vocabulary, frequent_words
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.words import VOCABULARY
from mmdialog.runs.fingerprints import flatten

_OF_TRAINING = ("learning_rate", "frozen_epochs")


def started_from(earlier: DialogModel, name: str, options: ModelOptions, corpus: Corpus, learns: bool) -> DialogModel:
    """A model of these options with all of `earlier` that fits. If it `learns`, new words join the vocabulary."""
    unchanged = frozenset(place for place in earlier.parts if _at(place, earlier.options) == _at(place, options))
    assets = {key: earlier.assets[key] for place in unchanged for key in earlier.parts[place].assets}
    if not learns:  # What a retriever or a decoder has merely collected stays too.
        used = {key for part in earlier.parts.values() for key in part.assets}
        assets |= {key: value for key, value in earlier.assets.items() if key not in used}
    if words := earlier.assets.get(VOCABULARY):
        new_words = []
        with suppress(UserError):  # A few new dialogs may have no frequent word.
            new_words = frequent_words(corpus, options.words) if learns else []
        assets[VOCABULARY] = list(dict.fromkeys([*words, *new_words]))
    model = DialogModel(options, earlier.registry, corpus, assets, unchanged)
    if not any(VOCABULARY in part.assets for part in model.parts.values()):
        model.assets.pop(VOCABULARY, None)
    for line in _carry(earlier, model, name):
        corpus.findings.note(line)
    return model


def _carry(earlier: DialogModel, model: DialogModel, name: str) -> Iterator[str]:
    rows = [len(Vocabulary(each.assets.get(VOCABULARY, []), each.options.words)) for each in (earlier, model)]
    weights = {place: _own_weights(place, model) for place in model.parts}
    obstacles = {place: _obstacle(place, earlier, model) for place in model.parts}
    taken = set[int]()
    for place in (place for place in model.parts if not obstacles[place]):
        saved = _weights(earlier.parts[place])
        taken.update(
            id(each) for key, each in weights[place].items() if key in saved and _copy(saved[key], each, *rows)
        )
    if not taken:
        raise UserError(f"train.init_from: no weight of {name} fits this model. Start from a run of a like recipe.")
    # Weights that a part shares may have come with another.
    fresh = {
        place: sum(each.numel() for each in own.values() if id(each) not in taken) for place, own in weights.items()
    }
    whole = [place for place in model.parts if not (fresh[place] or obstacles[place])]
    named = "every part" if len(whole) == len(model.parts) else ", ".join(whole) or "no part"
    yield f"Started from {name}. Carried over whole: {named}."
    for place in filter(fresh.get, fresh):
        share = f"{fresh[place]:,} of the {sum(each.numel() for each in weights[place].values()):,} weights"
        yield f"Not carried over: {share} of {place}, as {obstacles[place] or 'their shapes differ'}."
    if dropped := [place for place in earlier.parts if place not in model.parts]:
        yield f"Not carried over, as this model has no such part: {', '.join(dropped)}."
    if VOCABULARY in earlier.assets and (gained := rows[1] - rows[0]) > 0:
        yield f"The vocabulary keeps its words, and gains {gained:,} that start untrained."


def _obstacle(place: str, earlier: DialogModel, model: DialogModel) -> str:
    """Why weights of the right shape would still mean something else."""
    if place not in earlier.parts:
        return "that run has no such part"
    old, new = (flatten(each.parts[place].options.as_data(), f"{place}.") for each in (earlier, model))
    inner = tuple(f"{each}." for each in [*earlier.parts, *model.parts] if each.startswith(f"{place}."))
    for key in (key for key in new if old.get(key) != new[key] and not key.startswith(inner)):
        if isinstance(old.get(key), str | list) or isinstance(new[key], str | list):
            return f"its `{key.removeprefix(f'{place}.')}` differs"
    shared = model.parts[place].assets & earlier.assets.keys() - {VOCABULARY}
    return "it was fitted to the data anew" if any(model.assets[key] != earlier.assets[key] for key in shared) else ""


def _own_weights(place: str, model: DialogModel) -> dict[str, Tensor]:
    """Without those of the parts within it, which may have changed though it has not."""
    inner = (part for key, part in model.parts.items() if key.startswith(f"{place}."))
    theirs = {id(each) for part in inner for each in _weights(part).values()}
    return {key: each for key, each in _weights(model.parts[place]).items() if id(each) not in theirs}


def _weights(part: Part) -> dict[str, Tensor]:
    """Each once, however many names it has."""
    named = {
        id(tensor): (f"{role}/{key}", tensor)
        for role, module in reversed(part.modules.items())
        for key, tensor in module.state_dict(keep_vars=True).items()
    }
    return dict(named.values())


@torch.no_grad()
def _copy(saved: Tensor, weight: Tensor, old_rows: int, new_rows: int) -> bool:
    """Whether it fits. New words follow the old ones, so a table with a row for each keeps its first rows."""
    sizes = list(zip(saved.shape, weight.shape, strict=False))
    fits = saved.ndim == weight.ndim and all(old == new or (old, new) == (old_rows, new_rows) for old, new in sizes)
    if fits:
        weight[tuple(map(slice, saved.shape))] = saved
    return fits


def _at(place: str, options: ModelOptions) -> object:
    """The settings that shape the part at this place, or else the part that holds it."""
    tree: Any = {"model": options.as_data()}
    for key in place.split("."):
        tree = tree[key] if isinstance(tree, Mapping) and isinstance(tree.get(key), Mapping) else tree
    return {key: value for key, value in flatten(tree).items() if not key.endswith(_OF_TRAINING)}
