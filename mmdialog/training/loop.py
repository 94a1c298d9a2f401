"""Trains a model until its epochs or its patience run out, and resumes where it was stopped."""

import logging
import math
import time
from collections.abc import Callable
from itertools import compress, islice
from threading import Event

import torch
from accelerate import Accelerator
from accelerate.state import AcceleratorState

from mmdialog.core.decoders import Transform
from mmdialog.core.errors import SavedAndStopped, UserError
from mmdialog.core.processes import ProcessGroup
from mmdialog.core.progress import progress
from mmdialog.core.recipe import TrainOptions
from mmdialog.data.examples import Examples
from mmdialog.model.allocator import reusing_memory
from mmdialog.model.devices import pick_device, pick_precision
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.precision import DTYPES
from mmdialog.nn.tensors import save_tensors, weights_of
from mmdialog.runs.checkpoint import EpochRecord, TrainingState, load_checkpoint, random_state, save_checkpoint
from mmdialog.runs.folder import RunFolder
from mmdialog.training.feeding import BatchShare, batch_shares
from mmdialog.training.interrupts import stop_requests
from mmdialog.training.losses import LossMeter
from mmdialog.training.optimizers import make_optimizer, schedule_factor
from mmdialog.training.parts import frozen_in, stated_for_weights
from mmdialog.training.trackers import track, tracking

logger = logging.getLogger(__name__)
Validate = Callable[[DialogModel], dict[str, float]]
"""Returns the model's validation losses. The lowest `loss` marks the weights to keep."""


class Trainer:
    def __init__(
        self,
        model: DialogModel,
        examples: Examples,
        transform: Transform,
        options: TrainOptions,
        folder: RunFolder,
        processes: ProcessGroup,
        is_first_stage: bool = True,
    ) -> None:
        self.processes = processes
        self.examples, self.transform, self.options, self.folder = examples, transform, options, folder
        device = pick_device(options.device)
        precision = pick_precision(options.precision, device, model)
        hardware = "CPU" if device.type == "cpu" else torch.cuda.get_device_name()
        logger.info(
            "Training on the %s in %s%s.",
            hardware,
            precision,
            f", in {processes.size} processes" * (processes.size > 1),
        )
        self.accelerator = _accelerator(device, precision, options, folder)
        model.to(self.accelerator.device)
        processes.broadcast([each.data for each in model.parameters()])  # A plugin may not use the seed.
        self.parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        if not self.parameters:
            raise UserError("The model has no weights to train. Unfreeze a part, or set train.epochs=0.")
        optimizer = make_optimizer(model, options, DTYPES[precision], stated_for_weights(model.parts, "learning_rate"))
        self.frozen_epochs = stated_for_weights(model.parts, "frozen_epochs") if is_first_stage else {}
        self.state = TrainingState()
        if not processes.is_main:
            torch.manual_seed(options.seed + (processes.rank << 20))  # So that dropout differs.
        if folder.checkpoint_file.exists():
            self.state = load_checkpoint(folder.checkpoint_file, model, optimizer, processes.rank)
            logger.info("Resuming from step %s.", f"{self.state.step:,}")
        if scaler := self.accelerator.scaler:
            scaler.load_state_dict(self.state.loss_scaler or scaler.state_dict())
            # Its state is made on first use, and this process may have to unscale before it has had a loss.
            scaler.scale(torch.zeros((), device=self.accelerator.device))
        # This adds autocast but not DistributedDataParallel, which cannot follow a process that has no loss to
        # learn from, and stops the GPU at each step to find out which parameters went unused.
        self.model = self.accelerator.prepare_model(model, evaluation_mode=True)
        self.optimizer = self.accelerator.prepare_optimizer(optimizer)
        self.statistics = [each for each in model.buffers() if each.dtype == torch.float32]
        self.meter = LossMeter(processes, self.state.epoch_sums)
        self.steps_per_epoch = math.ceil(len(examples) / options.batch_size)
        self.total_steps = options.epochs * self.steps_per_epoch
        self.total_steps = min(self.total_steps, options.max_steps or self.total_steps)
        if not 0 <= self.state.step - self._validated_step() <= self.steps_per_epoch:
            raise UserError(
                f"{folder.checkpoint_file}: its step does not fit its history. Copy it again, or train anew."
            )

    def train(self, validate: Validate) -> TrainingState:
        with stop_requests() as stop, tracking(self.accelerator), reusing_memory():
            while self._validated_step() < self.total_steps and not self._out_of_patience():
                epoch = self._validated_step() // self.steps_per_epoch
                with frozen_in(epoch, self.frozen_epochs):
                    self._train_epoch(epoch, stop)
                    self._validate(epoch, validate)
                self._checkpoint(stop)
        return self.state

    def _train_epoch(self, epoch: int, stop: Event) -> None:
        options, state = self.options, self.state
        done = state.step - epoch * self.steps_per_epoch
        steps = min(self.steps_per_epoch, self.total_steps - epoch * self.steps_per_epoch)
        examples = map(self.transform, self.examples.shuffled(options.seed, epoch, skip=done * options.batch_size))
        self.model.train()
        since = time.perf_counter()
        with progress(f"Epoch {epoch + 1}/{options.epochs}", steps, done) as advance:
            for share in batch_shares(
                self.model, islice(examples, (steps - done) * options.batch_size), options, self.processes
            ):
                self._step(share)
                advance(1)
                elapsed = time.perf_counter() - since
                if any(self.processes.any_of([stop.is_set(), elapsed > 60 * options.checkpoint_minutes])):
                    state.seconds += elapsed
                    self._checkpoint(stop)
                    since = time.perf_counter()
        if self.model.device.type == "cuda":
            torch.cuda.synchronize()
        state.seconds += time.perf_counter() - since

    def _step(self, share: BatchShare) -> None:
        for batch, examples in share.parts:
            losses = self.model(batch)
            self.meter.add(losses, examples)
            if any(loss.total.requires_grad for loss in losses.values()):
                # Dividing by the whole batch's replies keeps each term's weight, however the batch is split.
                self.accelerator.backward(sum(loss.total for loss in losses.values()) / share.examples)
        if self._pool_gradients():
            if self.options.clip_norm:
                self.accelerator.clip_grad_norm_(self.parameters, self.options.clip_norm)
            for group in self.optimizer.param_groups:
                group["lr"] = group["peak_lr"] * schedule_factor(self.options, self.state.step, self.total_steps)
            self.optimizer.step()
            self.optimizer.zero_grad()
        self.state.step += 1
        self.state.examples += share.examples

    def _pool_gradients(self) -> bool:
        """Whether there are any. A parameter that no process used keeps none, so the optimiser leaves it alone."""
        used = self.processes.any_of([each.grad is not None for each in self.parameters])
        gradients = []
        for parameter in compress(self.parameters, used):
            if parameter.grad is None:
                parameter.grad = torch.zeros_like(parameter)
            gradients.append(parameter.grad)
        self.processes.all_reduce(gradients)
        self.processes.broadcast(self.statistics)
        return bool(gradients)

    def _validate(self, epoch: int, validate: Validate) -> None:
        valid = validate(self.model.eval())
        if not math.isfinite(valid["loss"]):
            raise self._diverged()
        record = EpochRecord(epoch=epoch + 1, step=self.state.step, train=self.meter.means(), valid=valid)
        self.state.history.append(record)
        self.meter = LossMeter(self.processes)
        track(self.accelerator, record)
        if is_best := self.state.best() is record:
            self.processes.on_main(lambda: save_tensors(self.folder.weights_file, weights_of(self.model)))
        terms = ", ".join(f"{name} {value:.3f}" for name, value in valid.items() if name != "loss")
        logger.info(
            "Epoch %d: training loss %.3f, validation loss %.3f (%s)%s",
            *(record.epoch, record.train["loss"], valid["loss"], terms, ", the best so far" if is_best else ""),
        )

    def _checkpoint(self, stop: Event) -> None:
        if not all(parameter.isfinite().all() for parameter in self.parameters):
            raise self._diverged()
        self.state.epoch_sums = self.meter.sums()
        self.state.loss_scaler = self.accelerator.scaler.state_dict() if self.accelerator.scaler else {}
        saved = self.model, self.optimizer, self.state, self.processes.gather(random_state(self.model.device))
        self.processes.on_main(lambda: save_checkpoint(self.folder.checkpoint_file, *saved))
        if any(self.processes.any_of([stop.is_set()])):
            logger.warning("Stopped and saved at step %s. Repeat the command to resume.", f"{self.state.step:,}")
            raise SavedAndStopped

    def _validated_step(self) -> int:
        return self.state.history[-1].step if self.state.history else 0

    def _out_of_patience(self) -> bool:
        history, patience = self.state.history, self.options.patience
        # A part that thaws gets its chance.
        since = max([self.state.best().epoch, *self.frozen_epochs.values()]) if history else 0
        if stopping := bool(history and patience and history[-1].epoch - since >= patience):
            logger.info("Stopping early: the validation loss has not fallen for %d epochs.", patience)
        return stopping

    def _diverged(self) -> UserError:
        return UserError(
            f"Training diverged by step {self.state.step:,}: the loss is not finite. The last good checkpoint, if any, "
            f"stays in {self.folder.path}.\nLower train.learning_rate, or set train.precision=fp32."
        )


def _accelerator(device: torch.device, precision: str, options: TrainOptions, folder: RunFolder) -> Accelerator:
    # accelerate keeps its first settings for the life of the process, and one process may make many runs.
    AcceleratorState._reset_state(reset_partial_state=True)
    return Accelerator(
        cpu=device.type == "cpu",
        mixed_precision="no" if precision == "fp32" else precision,
        log_with=list(options.trackers) or None,
        project_dir=folder.home,
    )
