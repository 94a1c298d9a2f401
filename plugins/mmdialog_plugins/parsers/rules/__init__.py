"""A parser made of word lists and the catalog's own words. It needs no training."""

from mmdialog_plugins.parsers.rules.parser import RulesParser

__all__ = ["RulesParser"]
