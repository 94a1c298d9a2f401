"""Reads recipe YAML as plain data whose strings remember their place."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from mmdialog.core.errors import UserError
from mmdialog.core.options import Stated

MAX_CHARACTERS = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 32
_LONGEST_NUMBER = 100


def stated(text: str, place: str, folder: Path) -> Stated:
    value = Stated(text)
    value.place, value.folder = place, folder
    return value


def read_yaml(file: Path) -> Any:
    with file.open("rb") as opened:
        text = opened.read(MAX_CHARACTERS + 1)
    return parse_yaml(text, lambda line: f"{file}, line {line}", file.parent.resolve())


def parse_yaml(text: str | bytes, place_of_line: Callable[[int], str], folder: Path) -> Any:
    """The data in `text`. Duplicate keys, tags that run code and runaway aliases are refused."""
    too_long = f"a recipe may have at most {MAX_CHARACTERS:,} characters."
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{place_of_line(1)}: {too_long}")
    values_left, characters_left = MAX_VALUES, MAX_CHARACTERS

    def copied(node: yaml.Node) -> Stated:
        """Each use of an alias is a copy, so each one counts."""
        nonlocal characters_left
        place = place_of_line(node.start_mark.line + 1)
        if not isinstance(node, yaml.ScalarNode):
            raise UserError(f"{place}: a key is a name, not a list or a mapping.")
        characters_left -= len(node.value)
        if characters_left < 0:
            raise UserError(f"{place}: with its aliases written out, {too_long}")
        # JSON writes an emoji as two escapes, which PyYAML leaves as halves. A lone half is an error.
        return stated(node.value.encode("utf-16", "surrogatepass").decode("utf-16"), place, folder)

    def convert(node: yaml.Node, depth: int) -> Any:
        nonlocal values_left
        values_left -= 1
        place = place_of_line(node.start_mark.line + 1)
        if values_left < 0 or depth > MAX_DEPTH:
            raise UserError(f"{place}: a recipe may hold {MAX_VALUES:,} values, nested {MAX_DEPTH} deep.")
        if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
            raise UserError(f"{place}: a recipe is only data. Remove the tag {node.tag}.")
        if isinstance(node, yaml.SequenceNode):
            return [convert(child, depth + 1) for child in node.value]
        if isinstance(node, yaml.MappingNode):
            mapping = {}
            for key_node, child in node.value:
                if (key := copied(key_node)) in mapping:
                    raise UserError(f"{key.place}: the key '{key}' appears twice. Keep one.")
                mapping[key] = convert(child, depth + 1)
            return _with_merged_keys(mapping, place)
        value = copied(node)
        if node.tag.endswith((":null", ":bool", ":int", ":float")) and len(value) <= _LONGEST_NUMBER:
            try:
                return yaml.constructor.SafeConstructor().construct_object(node)
            except (LookupError, ValueError):
                raise UserError(f"{place}: '{value}' is no {node.tag.rpartition(':')[2]}. Correct it.") from None
        return value

    try:
        root = yaml.compose(text, yaml.SafeLoader)
        return None if root is None else convert(root, 0)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{place_of_line(line)}: this is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise UserError(f"{place_of_line(1)}: this is not valid YAML: {str(error).splitlines()[0]}.") from None


def _with_merged_keys(mapping: dict[Any, Any], place: str) -> dict[Any, Any]:
    """YAML's `<<: *name`. The mapping's own keys win, and then the earlier of several."""
    merged = mapping.pop("<<", [])
    for each in merged if isinstance(merged, list) else [merged]:
        if not isinstance(each, dict):
            raise UserError(f"{place}: `<<` takes a mapping, such as `<<: *defaults`.")
        mapping = {key: value for key, value in each.items() if key not in mapping} | mapping
    return mapping
