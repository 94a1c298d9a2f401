"""From a product table to a recipe."""

from mmdialog.pipeline.catalog_init.guessing import guess_catalog
from mmdialog.pipeline.catalog_init.recipe_text import catalog_recipe

__all__ = ["catalog_recipe", "guess_catalog"]
