"""From a product table to a recipe."""

from mmdialog_plugins.catalogs.init.guessing import guess
from mmdialog_plugins.catalogs.init.recipe_text import catalog_recipe

__all__ = ["catalog_recipe", "guess"]
