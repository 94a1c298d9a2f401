"""Reads the toolkit's own JSONL dialogs, with an optional product table."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from mmdialog import Dialog, Findings, Item, Reader, RecipePath, Registry, Split, hookimpl
from mmdialog.data import CatalogOptions, read_catalog, read_dialogs
from mmdialog_plugins.jsonl.queries import holds_queries, read_queries


class JsonlReader(Reader):
    """Your own dialogs, one JSON object a line, and your own catalog. A split may also be a file of search queries."""

    class Options(Reader.Options):
        type: Literal["jsonl"] = "jsonl"
        train: RecipePath | None = None
        valid: RecipePath | None = None
        test: RecipePath | None = None
        catalog: CatalogOptions | None = None

    def __init__(self, options: Options, findings: Findings) -> None:
        super().__init__(options, findings)
        self.splits = {"train": options.train, "valid": options.valid, "test": options.test}
        self.catalog = options.catalog

    def files(self) -> Iterable[Path]:
        return [*filter(None, self.splits.values()), *(self.catalog.files() if self.catalog else [])]

    def read(self, split: Split) -> Iterable[Dialog]:
        file = self.splits[split]
        return (read_queries if holds_queries(file) else read_dialogs)(file) if file else ()

    def products(self) -> Iterable[Item]:
        return read_catalog(self.catalog, self.findings, self.registry) if self.catalog else ()


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(JsonlReader)
