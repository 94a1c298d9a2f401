"""The contracts of encoders, fusions, contexts and decoders."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from mmdialog.core.encoded import Encoded
from mmdialog.core.layers import Preparable
from mmdialog.core.options import Block
from mmdialog.core.registry import Registry
from mmdialog.core.setup import Setup, WordOptions
from mmdialog.nn.precision import inference
from mmdialog.testing.harnesses import Harness, harness_for
from mmdialog.testing.samples import ROWS, Samples

_BATCH = (2, 0, 3, 1, 0)
_WORDS = WordOptions(embedding=8, min_count=1)
_CPU = torch.device("cpu")


class _EveryPlace:
    def __contains__(self, place: object) -> bool:
        return True


def check_module(options: Block, registry: Registry, samples: Samples, fetches: bool) -> None:
    harness = harness_for(options, samples)
    setup = Setup(registry, _WORDS, samples, restored=() if fetches else _EveryPlace())
    torch.manual_seed(0)
    module = harness.build(setup)
    for part in module.modules():
        if isinstance(part, Preparable):
            part.prepare(samples)
    with _contract("widths"):
        encoded = _evaluated(harness, module, _BATCH)
        _check_widths(encoded, harness.width(module))
    with _contract("masks"):
        _check_masks(encoded)
    with _contract("batch independence"):
        alone = torch.cat([_evaluated(harness, module, [row]).vector for row in _BATCH])
        assert _agree(alone, encoded.vector), "a row's result depends on the other rows, on padding or on chance"
    with _contract("save and load"):
        torch.manual_seed(1)
        loaded = harness.build(Setup(registry, _WORDS, None, json.loads(json.dumps(setup.assets))))
        loaded.load_state_dict(module.state_dict())
        same = _agree(_evaluated(harness, loaded, _BATCH).vector, encoded.vector)
        assert same, "some state is in neither `state_dict` nor an asset. Are modules kept in a plain list?"
    with _contract("bf16"):
        rough = _evaluated(harness, module, _BATCH, torch.bfloat16).vector
        assert _agree(rough, encoded.vector, 0.1), "the result under autocast is far from that in fp32"
    for name, in_bf16 in {"gradients": False, "bf16": True}.items():
        with _contract(name):
            _check_gradients(harness, module, in_bf16)


@contextmanager
def _contract(name: str) -> Iterator[None]:
    try:
        yield
    except (AssertionError, RuntimeError, TypeError, IndexError) as error:
        raise AssertionError(f"{name}: {error}") from error


def _evaluated(harness: Harness, module: nn.Module, rows: Sequence[int], dtype: torch.dtype = torch.float32) -> Encoded:
    with inference(_CPU, dtype):
        return harness.run(module.eval(), rows)


def _agree(one: Tensor, other: Tensor, tolerance: float = 1e-4) -> bool:
    return bool((one.float() - other).norm() <= tolerance * other.norm())


def _check_widths(encoded: Encoded, width: int | None) -> None:
    rows, shape = len(_BATCH), tuple(encoded.vector.shape)
    assert shape == (rows, width or shape[-1]), f"the vector has shape {shape}, not ({rows}, {width or 'any'})"
    assert encoded.vector.isfinite().all(), "the vector is not finite"
    if (states := encoded.states) is not None:
        assert (states.ndim, len(states), states.shape[-1]) == (3, *shape), "states must be (rows, steps, width)"


def _check_masks(encoded: Encoded) -> None:
    mask, weights = encoded.mask, encoded.weights
    if mask is not None:
        assert mask.dtype == torch.bool, "a mask is boolean"
        assert mask[:, 0].all(), "a mask is True at real steps, and padding follows them"
        assert encoded.states is None or encoded.states.shape[:2] == mask.shape, "the mask does not fit the states"
    if weights is not None:
        assert len(weights) == len(_BATCH), "weights must be (rows, members)"
        assert mask is None or mask.shape != weights.shape or not weights[~mask].any(), "padding gets attention"


def _check_gradients(harness: Harness, module: Any, in_bf16: bool) -> None:
    module.train().zero_grad()
    with torch.autocast("cpu", torch.bfloat16, enabled=in_bf16):
        encoded = harness.run(module, range(ROWS))
    objective = (encoded.vector * torch.randn(encoded.vector.shape)).sum()
    objective = objective + sum(loss.total for loss in encoded.losses.values())
    if learned := {name: each for name, each in module.named_parameters() if each.requires_grad}:
        objective.backward()
    optional = _spare_weights(module)
    for name, parameter in learned.items():
        assert parameter.grad is not None or parameter in optional, f"{name} gets no gradient"
        assert parameter.grad is None or parameter.grad.isfinite().all(), f"the gradient of {name} is not finite"


def _spare_weights(module: nn.Module) -> set[nn.Parameter]:
    """A library's network may bring weights that go unused, as BERT brings a pooler. Some of its others must learn."""
    own_packages = {"torch", "mmdialog", "mmdialog_plugins", type(module).__module__.partition(".")[0]}
    networks = (each for each in module.modules() if type(each).__module__.partition(".")[0] not in own_packages)
    learning = (each for each in networks if any(weight.grad is not None for weight in each.parameters()))
    return {weight for network in learning for weight in network.parameters()}
