"""Reads Parquet files, and the Arrow files in which `datasets` saves."""

import json
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from mmdialog import DialogFormat, Split, UserError
from mmdialog.data import Row
from mmdialog_plugins.dialog_formats.photos import saved_photo

_ROWS_AT_ONCE = 256
"""Few, since a row may hold photos."""
_PANDAS_INDEX = "__index_level_"


class ArrowFormat(DialogFormat):
    """Parquet and Arrow files. A photo may be held as bytes."""

    class Options(DialogFormat.Options):
        type: Literal["arrow"] = "arrow"

    def rows(self, path: Path, split: Split) -> Iterable[Row] | None:
        return _rows(path) if path.suffix.lower() in (".parquet", ".pq", ".arrow") and not path.is_dir() else None


def _rows(file: Path) -> Iterator[Row]:
    if not find_spec("pyarrow"):
        raise UserError(f'{file}: reading it needs pyarrow. In the project\'s folder, run: pip install ".[datasets]"')
    import pyarrow
    import pyarrow.parquet

    with file.open("rb") as opened:
        try:
            if file.suffix.lower() == ".arrow":
                batches = pyarrow.ipc.open_stream(opened)
            else:
                batches = pyarrow.parquet.ParquetFile(opened).iter_batches(_ROWS_AT_ONCE)
            number = 0
            for batch in batches:
                columns = pyarrow.struct([each for each in batch.schema if not each.name.startswith(_PANDAS_INDEX)])
                for record in batch.to_pylist():
                    number += 1
                    yield Row(number, f"{file}, row {number}", _as_json(record, columns), file.parent)
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            gist = " ".join(str(error).split()).rstrip(".")
            raise UserError(f"{file}: this cannot be read ({gist:.200}). Download or save it again.") from None


def _as_json(value: Any, kind: Any) -> Any:
    """The value as it was before Arrow gave every row the same keys, with files in place of bytes."""
    from pyarrow import types

    if value is None:
        return None
    if getattr(kind, "extension_name", "") == "arrow.json":
        return json.loads(value)
    if isinstance(value, bytes):
        return saved_photo(value)
    if types.is_map(kind):
        return {str(key): _as_json(each, kind.item_type) for key, each in value}
    if isinstance(value, list):
        return [_as_json(each, getattr(kind, "value_type", kind)) for each in value]
    if not types.is_struct(kind):
        return value
    if value.keys() == {"bytes", "path"}:
        return saved_photo(value["bytes"]) if value["bytes"] else value["path"]
    present = {each.name: _as_json(value[each.name], each.type) for each in kind if value[each.name] is not None}
    return _as_list(present) if present.keys() & {"speaker", "role", "from"} else present


def _as_list(turns: dict[str, Any]) -> Any:
    """Before version 4, `datasets` stored a sequence of dicts as a dict of lists."""
    if not all(isinstance(each, list) for each in turns.values()):
        return turns
    return [dict(zip(turns, values, strict=True)) for values in zip(*turns.values(), strict=True)]
