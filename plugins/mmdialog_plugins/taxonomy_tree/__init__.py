"""The taxonomy-attribute combined tree of UMD (Cui et al. 2019, Eq. 4-7)."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.taxonomy_tree.encoder import TaxonomyTree

__all__ = ["TaxonomyTree"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(TaxonomyTree)
