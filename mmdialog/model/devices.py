"""What `auto` means for the device and the precision."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Literal

import torch
from torch import nn

from mmdialog.core.decoders import Precision
from mmdialog.core.errors import UserError

logger = logging.getLogger(__name__)
_SMALL_MODEL = 1_000_000
"""Below about this many parameters, a CPU spends more on casting to bf16 than it saves."""


def pick_device(asked: str, setting: str = "train.device") -> torch.device:
    """`auto` is a GPU that torch can compute on, or else the CPU."""
    if asked == "cpu":
        return torch.device("cpu")
    if not torch.cuda.is_available():
        if asked == "cuda":
            raise UserError(f"{setting} is cuda, but torch finds no GPU. Use cpu.")
        return torch.device("cpu")
    if not (fault := _missing_kernels(torch.cuda.get_device_capability(_own_gpu()), *torch.cuda.get_arch_list())):
        return torch.device("cuda")
    if asked == "cuda":
        raise UserError(f"{setting} is cuda, but {fault}")
    _warn_once(f"Using the CPU, because {fault}")
    return torch.device("cpu")


def _own_gpu() -> int | None:
    """The one that this process of a job will use. None is the current one."""
    rank = os.environ.get("LOCAL_RANK", "")
    return int(rank) if rank.isdecimal() and int(rank) < torch.cuda.device_count() else None


def _missing_kernels(capability: tuple[int, int], *architectures: str) -> str | None:
    """Machine code (`sm_86`) also runs on later GPUs of its major version, and PTX (`compute_86`) on all later ones."""
    built = [match for each in architectures if (match := re.fullmatch(r"(sm|compute)_(\d+)(\d)[a-z]?", each))]
    for form, major, minor in (each.groups() for each in built):
        if (int(major), int(minor)) <= capability and (form == "compute" or int(major) == capability[0]):
            return None
    if not built:  # ROCm names its targets in another way.
        return None
    return (
        f"torch {torch.__version__} has no kernels for this GPU (sm_{capability[0]}{capability[1]}); it was built for "
        f"{', '.join(architectures)}.\nInstall a build for it from https://pytorch.org/get-started/locally/."
    )


@cache
def _warn_once(message: str) -> None:
    logger.warning("%s", message)


def pick_precision(
    asked: Precision, device: torch.device, model: nn.Module | None = None
) -> Literal["fp32", "bf16", "fp16"]:
    """`auto` is the fastest that the hardware does natively, for a model of this size."""
    if asked == "fp16" and device.type == "cpu":
        raise UserError("The precision fp16 needs a GPU. Use auto, bf16 or fp32.")
    if asked != "auto":
        return asked
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    small = model is not None and sum(each.numel() for each in model.parameters() if each.requires_grad) < _SMALL_MODEL
    return "bf16" if torch.cpu._is_avx512_bf16_supported() and not small else "fp32"


@contextmanager
def memory_advice(advice: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise UserError(f"The GPU ran out of memory. {advice}") from None
