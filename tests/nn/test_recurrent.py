import pytest
import torch
from torch.testing import assert_close

from mmdialog import Encoded, Loss
from mmdialog.nn import Recurrent, stacked


@pytest.mark.parametrize("cell", ["lstm", "gru"])
@pytest.mark.parametrize("bidirectional", [False, True])
def test_it_equals_torchs_own_stack_run_without_padding(cell, bidirectional):
    ours = Recurrent(cell, 3, 4, 2, bidirectional, 0.0).double()
    stack = getattr(torch.nn, cell.upper())(3, 4, 2, bidirectional=bidirectional).double()
    for suffix, layers in [("", ours.forwards), ("_reverse", ours.backwards)]:
        for depth, layer in enumerate(layers):
            for name, weight in layer.named_parameters():
                getattr(stack, f"{name[:-1]}{depth}{suffix}").data = weight.data
    inputs, lengths = torch.randn(3, 5, 3, dtype=torch.float64), torch.tensor([2, 5, 1])
    read = ours(inputs, torch.arange(5) < lengths[:, None])
    for row, length in enumerate(lengths):
        states, last = stack(inputs[row, :length])
        last = last[0] if cell == "lstm" else last
        assert_close(read.states[row, :length], states)
        assert_close(read.vector[row], last[-2:].flatten() if bidirectional else last[-1])


def test_stacking_groups_keeps_the_losses_of_each():
    parts = [Encoded(torch.zeros(rows, 2), losses={"extra": Loss(torch.tensor(1.5), rows)}) for rows in (1, 3)]
    assert stacked(parts).losses == {"extra": (3, 4)}
