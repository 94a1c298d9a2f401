"""Retrievers, which score a catalog's products for a request."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.retrievers.keywords import KeywordRetriever
from mmdialog_plugins.retrievers.ranker import RankerRetriever

__all__ = ["KeywordRetriever", "RankerRetriever"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(KeywordRetriever, RankerRetriever)
