"""Reads your own dialogs, from files or from the Hugging Face hub, with an optional product table."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.jsonl.hub import HuggingFaceReader
from mmdialog_plugins.jsonl.reader import JsonlReader

__all__ = ["HuggingFaceReader", "JsonlReader"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(JsonlReader, HuggingFaceReader)
