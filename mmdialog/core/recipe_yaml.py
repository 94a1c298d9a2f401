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


def stated(text: str, place: str, folder: Path) -> Stated:
    value = Stated(text)
    value.place, value.folder = place, folder
    return value


def parse_yaml(text: str | bytes, place_of_line: Callable[[int], str], folder: Path) -> Any:
    """The data in `text`. Duplicate keys, tags that run code and runaway aliases are refused."""
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{place_of_line(1)}: a recipe may have at most {MAX_CHARACTERS:,} characters.")
    values_left = MAX_VALUES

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
                key = stated(str(key_node.value), place_of_line(key_node.start_mark.line + 1), folder)
                if key in mapping:
                    raise UserError(f"{key.place}: the key '{key}' appears twice. Keep one.")
                mapping[key] = convert(child, depth + 1)
            return mapping
        if node.tag.endswith((":null", ":bool", ":int", ":float")):
            return yaml.constructor.SafeConstructor().construct_object(node)
        return stated(node.value, place, folder)

    try:
        root = yaml.compose(text, yaml.SafeLoader)
        return None if root is None else convert(root, 0)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{place_of_line(line)}: this is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise UserError(f"{place_of_line(1)}: this is not valid YAML: {str(error).splitlines()[0]}.") from None
