"""What `auto` means for the device and the precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import torch
from torch import nn

from mmdialog.core.decoders import Precision
from mmdialog.core.errors import UserError

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_SMALL_MODEL = 1_000_000
"""Below about this many parameters, a CPU spends more on casting to bf16 than it saves."""


def pick_device(asked: str) -> torch.device:
    if asked == "cuda" and not torch.cuda.is_available():
        raise UserError("train.device is cuda, but torch finds no GPU. Use auto or cpu.")
    return torch.device("cuda" if asked != "cpu" and torch.cuda.is_available() else "cpu")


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
