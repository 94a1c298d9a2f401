import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.testing import assert_close

import mmdialog
from mmdialog import UserError
from mmdialog.nn.tensors import load_tensors
from mmdialog.training.loop import Trainer
from tests.tiny import small_baseline


def test_a_phase_starts_from_the_best_weights_and_its_own_are_kept(tiny_shop, tmp_path):
    phase = "train.phases=[{name: idle, overrides: {train.epochs: 1, train.learning_rate: 1e-9}}]"
    one_rate = "model.utterance.encoders.item.learning_rate=null"
    folder = mmdialog.run("umd", [*tiny_shop, phase, one_rate], tmp_path / "run").folder
    first, second, kept = (
        load_tensors(folder / each / "weights.safetensors")[0] for each in ("phases/0", "phases/1", "")
    )
    assert_close(first["text.rnn.weight_hh_l0"], second["text.rnn.weight_hh_l0"])
    assert_close(second, kept, rtol=0, atol=0)


def test_a_run_that_stopped_in_a_phase_resumes_to_the_same_bits(tiny_shop, tmp_path, monkeypatch):
    overrides, step = [*small_baseline("kmd", tiny_shop), "train.checkpoint_minutes=0"], Trainer._step

    def stop_within_the_phase(trainer, batch):
        if trainer.folder.path.name == "1" and trainer.state.step == 2:
            raise KeyboardInterrupt
        step(trainer, batch)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_step", stop_within_the_phase)
        with pytest.raises(KeyboardInterrupt):
            mmdialog.run("kmd", overrides, tmp_path / "parts")
    with pytest.raises(UserError, match=r"train\.epochs was 2, now 3"):
        mmdialog.run("kmd", [*overrides, "train.epochs=3"], tmp_path / "parts")
    runs = [mmdialog.run("kmd", overrides, tmp_path / name).folder for name in ("parts", "whole")]
    assert len({(folder / "weights.safetensors").read_bytes() for folder in runs}) == 1


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.phases=[{name: x, overrides: {train.epocs: 1}}]", "Did you mean 'epochs'"),
        ("train.phases=[{name: x, overrides: {model.context.width: 1}}]", "a phase may override"),
        ("train.trackers=[tensorbord]", "Did you mean 'tensorboard'"),
    ],
)
def test_a_mistake_is_refused_before_training(tiny_shop, tmp_path, override, message):
    with pytest.raises(UserError, match=message):
        mmdialog.run("umd", [*tiny_shop, override], tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_tensorboard_gets_each_epochs_losses_only_when_asked(tiny_shop, umd_run, tmp_path):
    folder = mmdialog.run("umd", [*tiny_shop, "train.trackers=[tensorboard]"], tmp_path / "run").folder
    events = EventAccumulator(str(folder / "mmdialog")).Reload()
    assert [each.step for each in events.Scalars("valid/loss")] == [4, 8]
    assert not list(umd_run.folder.rglob("events.*"))
