"""Generated streams and dialogs, in which each answer needs appearance, motion or sound."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.scenes.reader import ScenesReader


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(ScenesReader)
