"""A part's own learning rate, and its late start."""

import pytest
import torch

import mmdialog
from mmdialog.nn import load_tensors

CONTEXT = "model.context"


def moves(tiny_shop, folder, *overrides):
    """The largest change of any weight of the context, and of the fusion, at the last checkpoint."""
    overrides = [*tiny_shop, "train={schedule: constant, patience: null}", *overrides]
    start, _ = mmdialog.build("umd", overrides)
    trained = load_tensors(mmdialog.run("umd", overrides, folder).folder / "checkpoint.safetensors", "model/")[0]
    changes = {name: (trained[name] - each).abs().max().item() for name, each in start.named_parameters()}
    return [max(each for name, each in changes.items() if part in name) for part in ("context.", "fusion.")]


def test_a_part_learns_at_its_own_rate(tiny_shop, tmp_path):
    rates = f"{CONTEXT}.learning_rate=0.0001", "train={learning_rate: 0.01, optimizer: adam, max_steps: 1}"
    assert moves(tiny_shop, tmp_path, *rates) == pytest.approx([0.0001, 0.01], rel=0.01)


def test_a_part_thaws_after_its_epochs_also_in_a_resumed_run(tiny_shop, tmp_path):
    late = f"{CONTEXT}={{frozen_epochs: 1, learning_rate: 0.001}}"
    context, fusion = moves(tiny_shop, tmp_path / "resumed", late, "train.epochs=1")
    assert context == 0 < fusion
    resumed = moves(tiny_shop, tmp_path / "resumed", late, "train.epochs=2")
    assert resumed[0] > 0
    assert torch.allclose(*map(torch.tensor, (resumed, moves(tiny_shop, tmp_path / "whole", late, "train.epochs=2"))))
