import os
import signal

import pytest
import torch
from torch.testing import assert_close

import mmdialog
from mmdialog import UserError
from mmdialog.core.processes import ProcessGroup
from mmdialog.core.recipe import TrainOptions
from mmdialog.nn.tensors import load_tensors, weights_of
from mmdialog.runs.folder import RunFolder
from mmdialog.training.feeding import collate_share
from mmdialog.training.loop import Trainer
from mmdialog.training.optimizers import schedule_factor
from tests.tiny import ITEM, model_and_store


def trainer_for(overrides, folder, **options):
    model, store = model_and_store("umd", overrides)
    options = TrainOptions(**{"precision": "fp32", "device": "cpu", "batch_size": 15} | options)
    return Trainer(model, store.examples("train"), lambda example: example, options, RunFolder(folder), ProcessGroup())


def take_step(trainer):
    trainer._step(collate_share(trainer.model, list(trainer.examples)[:15], trainer.options, trainer.processes))


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
@pytest.mark.parametrize("stop_at", [2, 4, 7])
def test_a_stopped_run_resumes_to_the_same_bits(tiny_shop, tmp_path, monkeypatch, optimizer, stop_at):
    overrides = [*tiny_shop, f"train.optimizer={optimizer}", "model.decoders.text.dropout=0.3"]
    whole = mmdialog.run("umd", overrides, tmp_path / "whole")
    step = Trainer._step

    def step_then_ask_to_stop(trainer, batch):
        step(trainer, batch)
        if trainer.state.step == stop_at:
            signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(Trainer, "_step", step_then_ask_to_stop)
    with pytest.raises(KeyboardInterrupt):
        mmdialog.run("umd", overrides, tmp_path / "parts")
    parts = mmdialog.run("umd", overrides, tmp_path / "parts")
    assert f"Resuming from step {stop_at}." in (parts.folder / "log.txt").read_text()
    for name in ("weights.safetensors", "history.json", "predictions.jsonl"):
        assert (parts.folder / name).read_bytes() == (whole.folder / name).read_bytes()
    assert_close(*(load_tensors(each.folder / "checkpoint.safetensors")[0] for each in (parts, whole)), rtol=0, atol=0)


def test_accumulation_gives_the_whole_batchs_gradient(tiny_shop, tmp_path):
    gradients = []
    for parts in (1, 5):
        overrides = [*tiny_shop, f"{ITEM}.frozen=true", f"{ITEM}.normalise=false", "model.standardise=false"]
        trainer = trainer_for(overrides, tmp_path, accumulation=parts, clip_norm=None)
        trainer.optimizer.zero_grad = lambda: None
        take_step(trainer)
        gradients.append([parameter.grad for parameter in trainer.parameters])
    assert_close(*gradients)


def test_gradients_are_clipped(tiny_shop, tmp_path):
    trainer = trainer_for(tiny_shop, tmp_path, clip_norm=0.01)
    trainer.optimizer.zero_grad = lambda: None
    take_step(trainer)
    assert torch.cat([each.grad.flatten() for each in trainer.parameters]).norm() == pytest.approx(0.01, rel=1e-3)


def test_training_stops_early_and_keeps_the_best_weights(tiny_shop, tmp_path):
    losses, seen = iter([3.0, 1.0, 2.0, 1.5, 0.1]), []

    def validate(model):
        assert not model.training
        seen.append({name: tensor.clone() for name, tensor in weights_of(model).items()})
        return {"loss": next(losses)}

    state = trainer_for(tiny_shop, tmp_path, epochs=9, patience=2).train(validate)
    assert (len(state.history), state.best().epoch) == (4, 2)
    assert_close(load_tensors(tmp_path / "weights.safetensors")[0], seen[1], rtol=0, atol=0)


def test_a_non_finite_loss_never_replaces_a_good_checkpoint(tiny_shop, tmp_path):
    losses = iter([1.0, float("nan")])
    with pytest.raises(UserError, match="diverged by step 4"):
        trainer_for(tiny_shop, tmp_path, epochs=3).train(lambda model: {"loss": next(losses)})
    assert trainer_for(tiny_shop, tmp_path).state.step == 2


def test_a_full_disk_keeps_the_last_checkpoint(tiny_shop, tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    trainer_for(tiny_shop, tmp_path, epochs=1).train(lambda model: {"loss": 1.0})
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=r"No space .*checkpoint\.safetensors"):
        trainer_for(tiny_shop, tmp_path, epochs=2).train(lambda model: {"loss": 2.0})
    assert trainer_for(tiny_shop, tmp_path).state.step == 2


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_the_loss_falls(tiny_shop, tmp_path, precision):
    trainer = trainer_for(tiny_shop, tmp_path, epochs=8, learning_rate=0.02, precision=precision, patience=None)
    history = trainer.train(lambda model: {"loss": 1.0}).history
    assert history[-1].train["loss"] < 0.8 * history[0].train["loss"]


def test_the_schedule_warms_up_and_decays():
    options = TrainOptions(learning_rate=1.0, warmup_steps=2, schedule="cosine")
    assert [schedule_factor(options, step, 6) for step in range(5)] == pytest.approx([0.5, 1, 1, 0.854, 0.5], abs=1e-3)
