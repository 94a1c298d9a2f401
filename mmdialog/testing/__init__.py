"""Contract checks for plugin authors: `mmdialog.testing.check_component(MyFusion, width=8)` in any test."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from mmdialog.core.component import Component
from mmdialog.core.plugin_loading import load_registry
from mmdialog.testing.modules import check_module
from mmdialog.testing.others import check_metric, check_protocol, check_reader, check_reranker
from mmdialog.testing.samples import Samples

__all__ = ["check_component"]

_CHECKS: dict[str, Callable[[Any, Any], None]] = {
    "metric": check_metric,
    "protocol": check_protocol,
    "reader": check_reader,
    "reranker": check_reranker,
}


def check_component(component: type[Component], /, **options: Any) -> None:
    """Raise an AssertionError that names the first contract which the component breaks with these options.

    Encoders, fusions, contexts and decoders are run on generated texts, items and streams, and checked for widths,
    masks, batch independence, gradients, saving and loading, and bf16. Other kinds have checks of their own.
    """
    registry = load_registry()
    registry.add(component)
    block = component.Options.model_validate(options, context=registry)
    with torch.random.fork_rng(devices=[]), TemporaryDirectory() as folder:
        if check := _CHECKS.get(block.kind):
            check(component, block)
        else:
            check_module(block, registry, Samples(Path(folder)))
