"""A pretrained causal language model as the text decoder. It needs the extra `lm`."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.lm_decoder.decoder import LmDecoder

__all__ = ["LmDecoder"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(LmDecoder)
