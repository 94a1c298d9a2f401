"""Computing without gradients, in exactly the precision asked for."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


@contextmanager
def inference(device: torch.device, dtype: torch.dtype = torch.float32) -> Iterator[None]:
    with torch.no_grad(), full_fp32(device), torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
        yield


@contextmanager
def full_fp32(device: torch.device) -> Iterator[None]:
    """Keeps fp32 from being rounded to TF32 or bf16, after which a reply could depend on its batch.

    It uses torch's setting for each operator. The older `allow_tf32` raises once a program has used those.
    """
    backends: Any = torch.backends
    on_cuda = backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn
    on_cpu = backends.mkldnn.matmul, backends.mkldnn.conv, backends.mkldnn.rnn
    settings = [(each, each.fp32_precision) for each in (on_cuda if device.type == "cuda" else on_cpu)]
    rounding = [(operator, before) for operator, before in settings if before not in ("ieee", "none")]
    try:
        for operator, _ in rounding:
            operator.fp32_precision = "ieee"
        yield
    finally:
        for operator, before in rounding:
            operator.fp32_precision = "none"  # It may only have followed its backend's setting, and should go on to.
            if operator.fp32_precision != before:
                operator.fp32_precision = before


@contextmanager
def evaluating(modules: Iterable[nn.Module]) -> Iterator[None]:
    """Evaluation mode for a while. Each module then returns to the mode that its owner had put it in."""
    training = [module for module in modules if module.training]
    try:
        for module in training:
            module.eval()
        yield
    finally:
        for module in training:
            module.training = True
