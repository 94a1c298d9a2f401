"""Projected photo features, as in MHRED (Saha et al. 2018), with optional supervision by the catalog."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.image_features.encoder import ImageFeatures

__all__ = ["ImageFeatures"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(ImageFeatures)
