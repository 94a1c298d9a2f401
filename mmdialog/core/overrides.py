"""Overrides such as `train.epochs=3`, and how they are merged into a recipe."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmdialog.core.errors import UserError
from mmdialog.core.options import Component, Inherited, Stated
from mmdialog.core.recipe_yaml import MAX_DEPTH, parse_yaml, stated

Overrides = Sequence[str] | Mapping[str, Any]
"""`["train.epochs=3"]` or `{"train.epochs": 3}`."""
Tree = dict[str, Any]


def parse_overrides(overrides: Overrides) -> Tree:
    """All overrides as one tree, so that their order cannot matter when one of them changes a `type`."""
    if isinstance(overrides, Mapping):
        overrides = [f"{k}={json.dumps(v, default=str, ensure_ascii=False)}" for k, v in overrides.items()]
    tree: Tree = {}
    for override in overrides:
        tree = merged_tree(tree, _parse_override(override))
    return tree


def nested(dotted: Mapping[Stated, Any]) -> Tree:
    """A file's `{a.b: 1}` as `{a: {b: 1}}`."""
    tree: Tree = {}
    for path, value in dotted.items():
        tree = merged_tree(tree, _below(path.split("."), value, path.place, path.folder))
    return tree


def _parse_override(override: str) -> Tree:
    place = f"override '{override:.300}'"
    path, equals, text = override.partition("=")
    keys = path.strip().split(".")
    if not equals or not all(keys):
        raise UserError(f"{place}: write it as key=value, such as train.epochs=3.")
    return _below(keys, parse_yaml(text, lambda line: place, Path.cwd()), place, Path.cwd())


def _below(keys: Sequence[str], value: Any, place: str, folder: Path) -> Tree:
    if len(keys) > MAX_DEPTH:
        raise UserError(f"{place}: a key may be nested {MAX_DEPTH} deep.")
    for key in reversed(keys):
        value = {stated(key, place, folder): value}
    tree: Tree = value
    return tree


def merged_tree(base: Tree, changes: Tree, path: tuple[str, ...] = ("", "")) -> Tree:
    if "type" in base and changes.get("type", base["type"]) != base["type"]:
        base = _keys_of_the_slot(base, path)
    # A changed key keeps its position, which orders encoders, but takes the place of its latest statement.
    latest = {key: key for key in changes}
    merged = {latest.get(key, key): value for key, value in base.items()}
    for key, value in changes.items():
        both_mappings = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merged_tree(base[key], value, (*path, key)) if both_mappings else value
    return merged


def _keys_of_the_slot(block: Tree, path: tuple[str, ...]) -> Tree:
    """What every type of the block's kind has. That says where it sits in the model, not how its type works."""
    # These import torch, which a command such as `catalog init` has no other need for.
    from mmdialog.core.decoders import Decoder, ItemDecoder, Reranker
    from mmdialog.core.layers import Context, Encoder, Fusion

    at_key: dict[str, type[Component]] = {
        "fusion": Fusion,
        "context": Context,
        "text": Decoder,
        "items": ItemDecoder,
        "reranker": Reranker,
    }
    kind = Encoder if path[-2] == "encoders" else at_key.get(path[-1])
    kept = kind.Options.model_fields.keys() - {"type"} if kind else {"source", "inputs"}
    return {_inherited(key): value for key, value in block.items() if key in kept and value is not None}


def _inherited(key: str) -> Inherited:
    marked = Inherited(key)
    vars(marked).update(getattr(key, "__dict__", {"place": "", "folder": Path()}))
    return marked
