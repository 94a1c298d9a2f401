"""Reads Audio Visual Scene-Aware Dialog (Alamri et al. 2019) as DSTC7, DSTC8 and DSTC10 released it."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.avsd.reader import AvsdReader


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(AvsdReader)
