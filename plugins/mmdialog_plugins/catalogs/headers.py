"""Other names for known headers: translations that ship with a format, and the user's own."""

from functools import cache
from pathlib import Path

import yaml
from pydantic import TypeAdapter, ValidationError

from mmdialog import UserError
from mmdialog.data import CatalogOptions, normalise_label

_SHIPPED = Path(__file__).with_name("headers")
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_NAMES = TypeAdapter(dict[str, list[str] | str])


def known_headers(format_name: str, catalog: CatalogOptions) -> dict[str, str]:
    """The known header that each other name stands for, both in lower case."""
    return shipped_names(format_name) | own_headers(catalog)


def own_headers(catalog: CatalogOptions) -> dict[str, str]:
    return _read(catalog.headers) if catalog.headers else {}


@cache
def shipped_names(format_name: str) -> dict[str, str]:
    file = _SHIPPED / f"{format_name}.yaml"
    return _read(file) if file.exists() else {}


def _read(file: Path) -> dict[str, str]:
    try:
        listed = _NAMES.validate_python(yaml.load(file.read_bytes(), _LOADER))
    except (yaml.YAMLError, ValidationError):
        raise UserError(f"{file}: write a line for each known header, such as `Regular price: [Cena]`.") from None
    return {
        normalise_label(name): normalise_label(known)
        for known, names in listed.items()
        for name in ([names] if isinstance(names, str) else names)
    }
