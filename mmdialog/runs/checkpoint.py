"""All that is needed to continue training exactly, in one file that is replaced whole."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel, ValidationInfo, field_validator
from torch import Tensor, nn
from torch.optim import Optimizer

from mmdialog.core.errors import as_damage_to
from mmdialog.nn.tensors import load_tensors, save_tensors, set_weights, weights_of
from mmdialog.runs.migrations import moments_of_format_1


class EpochRecord(BaseModel):
    epoch: int
    step: int
    train: dict[str, float]
    """The mean of each loss term, and as `loss` their sum per example."""
    valid: dict[str, float]
    phase: str = ""

    @field_validator("train", "valid")
    @classmethod
    def _has_a_sum(cls, terms: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        if "loss" not in terms and info.data.get("epoch"):  # Epoch 0 stands for a model that was not trained.
            raise ValueError("it has no `loss`.")
        return terms


class TrainingState(BaseModel):
    step: int = 0
    examples: int = 0
    seconds: float = 0.0
    """Spent in training steps, without validation and saving."""
    history: list[EpochRecord] = []
    epoch_sums: dict[str, tuple[float, float]] = {}
    """The unfinished epoch's loss totals and units."""
    loss_scaler: dict[str, Any] = {}

    def best(self) -> EpochRecord:
        return min(self.history, key=lambda record: record.valid["loss"])


def random_state(device: torch.device) -> dict[str, Tensor]:
    return {"cpu": torch.get_rng_state()} | ({"cuda": torch.cuda.get_rng_state()} if device.type == "cuda" else {})


def save_checkpoint(
    file: Path, model: nn.Module, optimizer: Optimizer, state: TrainingState, random: list[dict[str, Tensor]]
) -> None:
    """`random` has each process's `random_state`."""
    tensors = {f"model/{name}": tensor for name, tensor in weights_of(model).items()}
    names = _names_in_order(model, optimizer)
    for number, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"moments/{names[number]}/{name}": tensor for name, tensor in moments.items()}
    for rank, generators in enumerate(random):
        tensors |= {f"{_random_part(rank)}/{device}": tensor for device, tensor in generators.items()}
    save_tensors(file, tensors, {"state": state.model_dump_json()})


def checkpoint_weights(file: Path) -> dict[str, Tensor]:
    return load_tensors(file, "model/")[0]


def load_checkpoint(file: Path, model: nn.Module, optimizer: Optimizer, rank: int) -> TrainingState:
    with as_damage_to(file):
        return _restore(file, model, optimizer, rank)


def _restore(file: Path, model: nn.Module, optimizer: Optimizer, rank: int) -> TrainingState:
    tensors, metadata = load_tensors(file)
    parts: defaultdict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in tensors.items():
        part, _, name = key.rpartition("/")
        parts[part][name] = tensor
    set_weights(model, parts.pop("model"), file)
    random = parts[_random_part(rank)]  # Empty when fewer processes made the checkpoint.
    if "cpu" in random:
        torch.set_rng_state(random["cpu"])
    if "cuda" in random and next(model.parameters()).is_cuda:
        torch.cuda.set_rng_state(random["cuda"])
    by_name = {part.removeprefix("moments/"): values for part, values in parts.items() if part.startswith("moments/")}
    by_name |= moments_of_format_1(parts, model, optimizer)
    numbers = {name: number for number, name in enumerate(_names_in_order(model, optimizer))}
    moments = {numbers[name]: values for name, values in by_name.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
    # The fused optimiser trusts these shapes, and would write past the end of a smaller tensor.
    for parameter, state in optimizer.state.items():
        if any(each.shape != (() if name == "step" else parameter.shape) for name, each in state.items()):
            raise ValueError("the optimiser's state does not fit the weights")
    return TrainingState.model_validate_json(metadata["state"])


def _names_in_order(model: nn.Module, optimizer: Optimizer) -> list[str]:
    names = {parameter: name for name, parameter in model.named_parameters()}
    return [names[parameter] for group in optimizer.param_groups for parameter in group["params"]]


def _random_part(rank: int) -> str:
    return f"random/{rank}" if rank else "random"
