"""mmdialog: a plugin-based toolkit for multimodal dialog. This module is the public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mmdialog._api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        # Loaded on first use, so that `mmdialog --help` imports no torch.
        if name.startswith("_") and name != "__all__":
            raise AttributeError(f"module 'mmdialog' has no attribute '{name}'")
        light = {"hookimpl": "mmdialog.core.hooks", "UserError": "mmdialog.core.errors"}
        return getattr(import_module(light.get(name, "mmdialog._api")), name)

    def __dir__() -> list[str]:
        return __getattr__("__all__")
