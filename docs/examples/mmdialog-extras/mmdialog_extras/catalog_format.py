import configparser
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from mmdialog import CatalogFormat, Findings, Item, UserError
from mmdialog.data import CatalogOptions, read_text


class IniFormat(CatalogFormat):
    """A `[section]` for each product id. Keys other than title, category, price, photo and link are attributes."""

    class Options(CatalogFormat.Options):
        type: Literal["ini"] = "ini"

    def recognises(self, catalog: CatalogOptions) -> bool:
        return Path(catalog.path).suffix.lower() == ".ini"

    def products(self, catalog: CatalogOptions, findings: Findings) -> Iterator[Item]:
        ini = configparser.ConfigParser(interpolation=None)  # A title may say "100% wool".
        try:
            ini.read_string(read_text(Path(catalog.path)), source=str(catalog.path))
        except configparser.Error as error:
            raise UserError(" ".join(str(error).split())) from error
        for name in ini.sections():
            keys = dict(ini[name])
            fields = {key: keys.pop(key, "") for key in ("title", "price", "photo", "link")}
            if not fields["title"]:
                findings.count("products left out for having no title", name)
                continue
            taxonomy = tuple(part.strip().lower() for part in keys.pop("category", "").split(">") if part.strip())
            attributes = {key: value.lower() for key, value in keys.items() if value}
            yield Item(id=name, taxonomy=taxonomy, attributes=attributes, **fields)
