"""Retrievers, which score a catalog's products for a request."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.retrievers.hybrid import HybridRetriever
from mmdialog_plugins.retrievers.keywords import KeywordRetriever
from mmdialog_plugins.retrievers.photo_embedding import PhotoEmbeddingRetriever
from mmdialog_plugins.retrievers.ranker import RankerRetriever
from mmdialog_plugins.retrievers.text_embedding import TextEmbeddingRetriever

__all__ = [
    "HybridRetriever",
    "KeywordRetriever",
    "PhotoEmbeddingRetriever",
    "RankerRetriever",
    "TextEmbeddingRetriever",
]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(HybridRetriever, KeywordRetriever, PhotoEmbeddingRetriever, RankerRetriever, TextEmbeddingRetriever)
