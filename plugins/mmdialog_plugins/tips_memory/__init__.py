"""A memory network over style tips: our reading of KMD's domain knowledge (Liao et al. 2018)."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.tips_memory.encoder import TipsMemory

__all__ = ["TipsMemory"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(TipsMemory)
