"""Example plugins for mmdialog."""

# `mmdialog --help` imports this file, so the components, which need torch, are registered in components.py.
