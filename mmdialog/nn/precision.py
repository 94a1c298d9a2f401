"""Computing without gradients, in exactly the precision asked for."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def inference(device: torch.device, dtype: torch.dtype = torch.float32) -> Iterator[None]:
    # cuDNN would otherwise round fp32 to TF32, and a reply could then depend on its batch.
    no_tf32 = torch.backends.cudnn.flags(enabled=torch.backends.cudnn.enabled, allow_tf32=False)
    with torch.no_grad(), no_tf32, torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
        yield
