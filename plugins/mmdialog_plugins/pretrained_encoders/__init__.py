"""Encoders of texts and of photos, from any model of transformers or timm."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.pretrained_encoders.photo import PretrainedPhoto
from mmdialog_plugins.pretrained_encoders.text import PretrainedText


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(PretrainedText)
    registry.add(PretrainedPhoto)
