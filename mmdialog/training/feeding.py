"""Turns batches of examples into this process's tensors."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import torch

from mmdialog.core.dialog import Example
from mmdialog.core.processes import ProcessGroup
from mmdialog.core.recipe import TrainOptions
from mmdialog.data.examples import batched
from mmdialog.model.skeleton import Batch, DialogModel


class BatchShare(NamedTuple):
    parts: list[tuple[Batch, int]]
    """This process's share, in up to `accumulation` parts, each with its number of examples."""
    examples: int
    """In the whole batch, over all processes."""


def collate_share(
    model: DialogModel, batch: list[Example], options: TrainOptions, processes: ProcessGroup
) -> BatchShare:
    parts = batched(processes.share(batch), math.ceil(options.batch_size / processes.size / options.accumulation))
    return BatchShare([(model.collate(part, batch), len(part)) for part in parts], len(batch))


def batch_shares(
    model: DialogModel, examples: Iterable[Example], options: TrainOptions, processes: ProcessGroup
) -> Iterator[BatchShare]:
    upcoming = (collate_share(model, batch, options, processes) for batch in batched(examples, options.batch_size))
    # On a CPU the model keeps every core busy, and a thread beside it costs more than it hides.
    return prefetched(upcoming, model.device) if model.device.type == "cuda" else upcoming


def prefetched(upcoming: Iterator[BatchShare], device: torch.device) -> Iterator[BatchShare]:
    """A thread reads, collates, pins and sends the next batch while the model works on this one."""

    def fetch() -> BatchShare | None:
        # Each thread has its own current GPU, and pinning memory would otherwise open the first from every process.
        with torch.cuda.device(device.index if device.type == "cuda" else -1):
            return next(upcoming, None)

    with ThreadPoolExecutor(1) as thread:
        pending = thread.submit(fetch)
        while share := pending.result():
            pending = thread.submit(fetch)
            yield share
