"""The processes of one job, as torchrun or `accelerate launch` starts them. A lone process is a group of one."""

import atexit
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, Self

import torch
import torch.distributed as dist
from torch import Tensor

from mmdialog.core.errors import UserError

_TIMEOUT = timedelta(minutes=30)


@dataclass(frozen=True)
class ProcessGroup:
    """Every process must make the same calls in the same order. The main one alone writes the run folder."""

    rank: int = 0
    size: int = 1
    hosts: Any = None
    """A process group for CPU tensors, which the default group of a GPU job cannot carry."""

    @classmethod
    def join(cls, device: torch.device) -> Self:
        if not dist.is_initialized():
            if _number("WORLD_SIZE", 1) <= 1:
                return cls()
            _connect(device)
        if dist.get_rank():
            logging.getLogger("mmdialog").setLevel(logging.WARNING)
        return cls(dist.get_rank(), dist.get_world_size(), dist.new_group(backend="gloo", timeout=_TIMEOUT))

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def share[Value](self, values: Sequence[Value]) -> Sequence[Value]:
        """This process's slice. The slices follow in rank order, and are never padded, so one may be empty."""
        return values[len(values) * self.rank // self.size : len(values) * (self.rank + 1) // self.size]

    def gather[Value](self, value: Value) -> list[Value]:
        """Every process's value, in rank order."""
        values = [value] * self.size
        if self.size > 1:
            with _reporting_lost_processes():
                dist.all_gather_object(values, value, self.hosts)
        return values

    def on_main[Value](self, work: Callable[[], Value]) -> Value:
        """What `work` returns in the main process, which the others wait for."""
        outcome: Any = None
        try:
            outcome = work() if self.is_main else None
        except UserError as error:
            outcome = error
        if isinstance(outcome := self.gather(outcome)[0], UserError):
            raise outcome
        value: Value = outcome
        return value

    def any_of(self, flags: Sequence[bool]) -> list[bool]:
        """For each flag, whether any process has set it. It is settled between the hosts, so no GPU waits."""
        counts = torch.tensor(flags, dtype=torch.int32)
        self.all_reduce([counts])
        return [count > 0 for count in counts.tolist()]

    def all_reduce(self, tensors: Sequence[Tensor]) -> None:
        """Replace each tensor by its sum over the processes."""
        self._as_one_message(tensors, dist.all_reduce)

    def broadcast(self, tensors: Sequence[Tensor]) -> None:
        self._as_one_message(tensors, partial(dist.broadcast, src=0))

    def _as_one_message(self, tensors: Sequence[Tensor], exchange: Callable[..., object]) -> None:
        if self.size == 1 or not tensors:
            return
        message = torch.cat([each.flatten() for each in tensors])
        with _reporting_lost_processes():
            exchange(message, group=self.hosts if message.is_cpu else None)
        for tensor, part in zip(tensors, message.split([each.numel() for each in tensors]), strict=True):
            tensor.copy_(part.view_as(tensor))


def _number(variable: str, default: int) -> int:
    if not (value := os.environ.get(variable, str(default))).isdecimal():
        raise UserError(f"The environment variable {variable} is '{value:.40}'. Make it a whole number, or unset it.")
    return int(value)


def _connect(device: torch.device) -> None:
    gpus = torch.cuda.device_count() if device.type == "cuda" else 0
    # A process that sees one GPU, or none, needs no LOCAL_RANK to choose by.
    needed = ["RANK", "MASTER_ADDR", "MASTER_PORT"] + ["LOCAL_RANK"] * (gpus > 1)
    if missing := [name for name in needed if not os.environ.get(name)]:
        raise UserError(
            f"WORLD_SIZE is {os.environ['WORLD_SIZE']}, but the environment lacks {', '.join(missing)}.\n"
            "Start the processes with torchrun, which sets them all, or unset WORLD_SIZE to run one process."
        )
    if _number("RANK", 0) >= _number("WORLD_SIZE", 1):
        raise UserError(f"RANK is {os.environ['RANK']}, but it counts from 0 and must be below WORLD_SIZE.")
    if gpus:
        if (own := _number("LOCAL_RANK", 0)) >= gpus:
            raise UserError(f"This machine has {gpus} GPUs, but more processes were started. Start one for each GPU.")
        torch.cuda.set_device(own)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_TIMEOUT)
    atexit.register(dist.destroy_process_group)


@contextmanager
def _reporting_lost_processes() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise UserError(
            "Another process of this job has ended or cannot be reached. Repeat the command to resume.\n"
            + str(error).splitlines()[0]
        ) from None
