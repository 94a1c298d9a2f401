"""Generated shopping dialogs, over a drawn catalog or over your own."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.shop.reader import ShopReader


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(ShopReader)
