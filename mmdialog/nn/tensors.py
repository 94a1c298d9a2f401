"""Weights and other tensors on disk."""

import errno
import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from mmdialog.core.errors import UserError
from mmdialog.core.files import replacing

_DIGEST = "sha256"
_SMALL_TENSOR = 4096


def save_tensors(file: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None) -> None:
    """The file also holds a digest of its content, since safetensors notices only a wrong length."""
    owned, storages = {}, set[int]()
    for name, tensor in tensors.items():
        each = tensor.detach().cpu().contiguous()
        # safetensors refuses tensors that share memory, as cuDNN makes an RNN's do.
        owned[name] = each.clone() if each.untyped_storage().data_ptr() in storages else each
        storages.add(each.untyped_storage().data_ptr())
    metadata = metadata or {}
    with replacing(file) as partial:
        partial.touch()
        mode = partial.stat().st_mode
        try:
            save_file(owned, partial, metadata | {_DIGEST: _digest(owned, metadata)})
        except SafetensorError as error:
            code = int(found[1]) if (found := re.search(r"os error (\d+)", str(error))) else errno.EIO
            raise OSError(code, os.strerror(code)) from None
        partial.chmod(mode)  # safetensors leaves its file unreadable for other accounts.


def load_tensors(file: Path, below: str = "") -> tuple[dict[str, Tensor], dict[str, str]]:
    """The file's tensors, or those whose names start with `below`, and its metadata."""
    try:
        with safe_open(file, framework="pt") as opened:
            names, metadata = opened.keys(), opened.metadata() or {}
            tensors = {name: opened.get_tensor(name) for name in names}
            # Other programs' weights, and those of format 1, have no digest.
            if (saved := metadata.pop(_DIGEST, None)) and saved != _digest(tensors, metadata):
                raise SafetensorError("its content does not match its digest")
            return {name[len(below) :]: tensors[name].clone() for name in names if name.startswith(below)}, metadata
    except SafetensorError as error:
        raise UserError(f"{file} is damaged ({error}). Copy it again, or train anew.") from None


def _digest(tensors: Mapping[str, Tensor], metadata: Mapping[str, str]) -> str:
    hashed = hashlib.sha256(json.dumps(metadata, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        hashed.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        hashed.update(tensor.flatten().view(torch.uint8).numpy().data if tensor.numel() else b"")
    return hashed.hexdigest()


def weights_of(model: nn.Module) -> dict[str, Tensor]:
    """The model's state, with a tensor that modules share listed once."""
    first_names: dict[int, tuple[str, Tensor]] = {}
    for name, tensor in model.state_dict(keep_vars=True).items():
        first_names.setdefault(id(tensor), (name, tensor))
    return dict(first_names.values())


def weights_digest(module: nn.Module) -> str:
    return _digest({name: each.detach().cpu().contiguous() for name, each in weights_of(module).items()}, {})


def weights_stamp(weights: Iterable[Tensor]) -> object:
    """A value that is quick to get, and changes when the weights are trained, loaded or moved."""
    weights = list(weights)
    # Frozen weights change only when all are loaded or moved, which the others show.
    tensors = [each for each in weights if each.requires_grad] or weights
    counts = [(each.data_ptr(), 0 if each.is_inference() else each._version) for each in tensors]
    # torch counts changes in place, but not those of fused optimisers or through `.data`. Those move every
    # bias, so the small tensors stand for the rest.
    small = [each for each in tensors if each.numel() <= _SMALL_TENSOR] or tensors[:1]
    return counts, torch.cat([each.data.flatten() for each in small]).float().cpu().numpy().tobytes() if small else b""


def set_weights(model: nn.Module, saved: Mapping[str, Tensor], file: Path) -> None:
    weights = weights_of(model)
    for name in sorted(weights.keys() | saved.keys()):
        if name not in weights or name not in saved or weights[name].shape != saved[name].shape:
            raise UserError(f"{file}: the weight {name} does not fit the model that the run's recipe describes.")
    with torch.no_grad():
        for name, tensor in weights.items():
            tensor.copy_(saved[name])
