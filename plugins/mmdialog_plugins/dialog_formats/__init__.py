"""Dialogs as people have them: kinds of file, and shapes of record."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.dialog_formats.arrow import ArrowFormat
from mmdialog_plugins.dialog_formats.chat import ChatFormat
from mmdialog_plugins.dialog_formats.folders import FolderFormat
from mmdialog_plugins.dialog_formats.queries import QueriesFormat
from mmdialog_plugins.dialog_formats.turn_table import TurnTableFormat


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(ArrowFormat, ChatFormat, FolderFormat, QueriesFormat, TurnTableFormat)
