"""Contract checks for plugin authors: `mmdialog.testing.check_component(MyFusion, width=8)` in any test."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from mmdialog.assistant.loading import load
from mmdialog.assistant.steps import Step
from mmdialog.core.options import Component
from mmdialog.core.plugin_loading import load_registry
from mmdialog.data.catalog_options import CatalogOptions
from mmdialog.testing.modules import check_module
from mmdialog.testing.others import check_metric, check_protocol, check_reader, check_reranker
from mmdialog.testing.samples import Samples
from mmdialog.testing.steps import check_catalog_format, check_dialog_format, check_extractor, check_step, resources_for

__all__ = ["check_component"]

_CHECKS: dict[str, Callable[[Any, Any], None]] = {
    "metric": check_metric,
    "protocol": check_protocol,
    "reader": check_reader,
    "reranker": check_reranker,
}


def check_component(component: type[Component], /, sample: Any = None, **options: Any) -> None:
    """Raise an AssertionError that names the first contract which the component breaks with these options.

    Most kinds are run on generated texts, items and streams. An extractor needs a clip as its `sample`, a catalog
    format a file or its `CatalogOptions`, and a dialog format a file.
    A step that uses a trained model needs a run's folder.

    With `pretrained=False`, `setup.pretrained` is false, so a component is checked on random weights.
    """
    registry = load_registry()
    registry.add(component)
    fetches = (options.get if "pretrained" in component.Options.model_fields else options.pop)("pretrained", True)
    block = component.Options.model_validate(options, context=registry)
    if sample is None and block.kind in ("extractor", "catalog_format", "dialog_format"):
        raise TypeError(f"{component.__name__} reads files. Pass one that it can read as `sample`.")
    with torch.random.fork_rng(devices=[]), TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        samples = Samples(Path(folder))
        if check := _CHECKS.get(block.kind):
            check(component, block)
        elif issubclass(component, Step):
            trained = load(sample, registry=registry).parser.resources if sample else None
            check_step(block, trained or resources_for(samples, registry), samples)
        elif block.kind == "extractor":
            check_extractor(component, block, Path(sample), samples)
        elif block.kind == "dialog_format":
            check_dialog_format(block, registry, Path(sample), samples)
        elif block.kind == "catalog_format":
            catalog = sample if isinstance(sample, CatalogOptions) else CatalogOptions(path=sample)
            check_catalog_format(component, block, catalog, samples)
        else:
            check_module(block, registry, samples, fetches)
