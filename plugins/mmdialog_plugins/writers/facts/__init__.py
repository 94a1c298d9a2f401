"""A writer that states only what the catalog and the shop's own answers say."""

from mmdialog_plugins.writers.facts.writer import FactsWriter

__all__ = ["FactsWriter"]
