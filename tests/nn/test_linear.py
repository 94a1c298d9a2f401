import pytest
import torch
from torch.nn.functional import linear
from torch.testing import assert_close

from mmdialog.nn import Linear, cross_entropy, groups_by_length


def with_gradients(outputs, *inputs):
    direction = torch.randn(outputs.shape, generator=torch.Generator().manual_seed(0))
    return outputs, *torch.autograd.grad((outputs * direction).sum(), inputs)


@pytest.mark.parametrize("shape", [(3, 256), (256, 256), (7, 43, 256)])
@pytest.mark.parametrize(("bias", "bf16"), [(True, False), (False, False), (True, True)])
def test_linear_is_torchs_at_every_size(shape, bias, bf16):
    layer, inputs = Linear(256, 300, bias), torch.randn(shape, requires_grad=True)
    with torch.autocast("cpu", enabled=bf16, cache_enabled=False):
        ours, torchs = layer(inputs), linear(inputs, layer.weight, layer.bias)
    tolerance = 0.02 if bf16 else 1e-4
    results = [with_gradients(each, inputs, *layer.parameters()) for each in (ours, torchs)]
    assert_close(*results, rtol=tolerance, atol=tolerance)


def test_cross_entropy_is_torchs():
    logits, targets = (9 * torch.randn(6, 11, dtype=torch.float64)).requires_grad_(), torch.randint(11, (6,))
    expected = torch.nn.functional.cross_entropy(logits, targets, reduction="none")
    assert_close(with_gradients(cross_entropy(logits, targets), logits), with_gradients(expected, logits))


def test_rows_are_grouped_only_where_that_saves_much_padding():
    assert groups_by_length([3, 1, 2]) == [[1, 2, 0]]
    assert groups_by_length([40] * 3 + [2] * 32) == [list(range(3, 35)), [0, 1, 2]]
