"""A component's options as the rows of a table."""

import json

from pydantic_core import to_jsonable_python

from mmdialog.core.options import Options


def option_rows(options: type[Options]) -> list[list[str]]:
    """The name, the default and the meaning of each."""
    return [
        [
            key,
            "required" if field.is_required() else json.dumps(to_jsonable_python(field.default)),
            field.description or "",
        ]
        for key, field in options.model_fields.items()
        if key != "type"
    ]
