"""A parser and a writer that ask a language model's server, and check what it answers."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.llm.parser import LlmParser
from mmdialog_plugins.llm.writer import LlmWriter

__all__ = ["LlmParser", "LlmWriter"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(LlmParser, LlmWriter)
