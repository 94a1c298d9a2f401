"""Pretrained language models and vision-language models as the text decoder. They need the extra `lm`."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.lm_decoder.decoder import LmDecoder
from mmdialog_plugins.lm_decoder.vlm import VlmDecoder

__all__ = ["LmDecoder", "VlmDecoder"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(LmDecoder, VlmDecoder)
