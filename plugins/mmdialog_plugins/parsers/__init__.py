"""Parsers, which read a dialog into a request."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.parsers.last_turn import LastTurnParser
from mmdialog_plugins.parsers.rules import RulesParser

__all__ = ["LastTurnParser", "RulesParser"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(LastTurnParser, RulesParser)
