"""Reads MMD (Saha et al., AAAI 2018), as its authors or as UMD's authors released it."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.mmd.reader import MmdReader


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(MmdReader)
