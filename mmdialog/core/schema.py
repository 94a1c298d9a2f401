"""A JSON Schema of recipes, from the installed plugins, with which editors complete and check YAML."""

from typing import Any

from pydantic.json_schema import models_json_schema

from mmdialog.core.decoders import Decoder, Reranker
from mmdialog.core.layers import Context, Encoder, Fusion
from mmdialog.core.options import Block, Options
from mmdialog.core.reader import Reader
from mmdialog.core.recipe import ParserOptions, Recipe, RetrieverOptions, WriterOptions
from mmdialog.core.registry import Registry
from mmdialog.core.scoring import Metric

_SLOTS: tuple[type[Block], ...] = (
    *(each.Options for each in (Reader, Encoder, Fusion, Context, Decoder, Reranker, Metric)),
    *(ParserOptions, RetrieverOptions, WriterOptions),
)
Schema = dict[str, Any]


def recipe_schema(registry: Registry) -> Schema:
    """No key is required, since `extends` may supply any."""
    classes: list[type[Options]] = [Recipe, *_SLOTS, *(each.Options for each in registry.components.values())]
    references, schema = models_json_schema([(each, "validation") for each in classes])

    def name_of(options: type[Options]) -> str:
        return str(references[options, "validation"]["$ref"]).rpartition("/")[2]

    definitions: dict[str, Schema] = schema["$defs"]
    for definition in definitions.values():
        definition.pop("required", None)
    for slot in _SLOTS:
        types = {name: name_of(registry.find(slot.kind, name).Options) for name in registry.names(slot.kind)}
        for name in types.values():
            if "protocol" in (keys := definitions[name]["properties"]):
                keys["protocol"]["enum"] = registry.names("protocol")
        block = _block(types, definitions)
        definitions[name_of(slot)] = {"anyOf": [block, {"enum": [*types] if slot is Metric.Options else [None]}]}
    recipe = definitions.pop(name_of(Recipe))
    parent = {"type": "string", "description": "A file, or a shipped recipe.", "examples": list(registry.recipes)}
    recipe["properties"] = {"extends": parent, **recipe["properties"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **recipe, "$defs": definitions}


def _block(types: dict[str, str], definitions: dict[str, Schema]) -> Schema:
    """A stated `type` selects its options. A block that inherits its type may use those of any."""
    keys = {
        key: {"description": option.get("description", "")}
        for name in types.values()
        for key, option in definitions[name]["properties"].items()
    }
    return {
        "type": "object",
        "properties": {"type": {"enum": list(types)}},
        "allOf": [
            {"if": {"not": {"required": ["type"]}}, "then": {"properties": keys, "additionalProperties": False}},
            *(
                {
                    "if": {"properties": {"type": {"const": each}}, "required": ["type"]},
                    "then": {"$ref": f"#/$defs/{name}"},
                }
                for each, name in types.items()
            ),
        ],
    }
