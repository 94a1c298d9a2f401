"""Offers the recipes that come with the toolkit."""

from pathlib import Path

from mmdialog import Registry, hookimpl


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    package = Path(__file__).parent
    # A wheel carries them inside this package. An editable install runs from the checkout.
    registry.add_recipes(package / "recipes" if (package / "recipes").is_dir() else package.parents[1] / "recipes")
