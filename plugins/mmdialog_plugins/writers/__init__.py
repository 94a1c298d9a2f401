"""Writers, which word a reply once its products are known."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.writers.decoder import DecoderWriter
from mmdialog_plugins.writers.facts import FactsWriter

__all__ = ["DecoderWriter", "FactsWriter"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(DecoderWriter, FactsWriter)
