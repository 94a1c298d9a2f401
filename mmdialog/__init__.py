"""mmdialog: a plugin-based toolkit for multimodal dialog. This module is the public API."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, so that a command with no model imports no torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
