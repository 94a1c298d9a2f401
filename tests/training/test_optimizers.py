import pytest
import torch
from torch import nn
from torch.testing import assert_close

from mmdialog import TrainOptions
from mmdialog.nn import as_table
from mmdialog.runs.migrations import moments_of_format_1
from mmdialog.training.optimizers import make_optimizer, orthogonalised
from tests.tiny import model_and_store


def muon_for(model):
    return make_optimizer(model, TrainOptions(optimizer="muon"), torch.float32)


def stepped_by_muon(model):
    matrices = {each for group in muon_for(model).param_groups if group["is_hidden"] for each in group["params"]}
    return {name for name, each in model.named_parameters() if each in matrices}


def test_an_unrelated_table_does_not_change_which_matrices_muon_steps(tiny_shop):
    model, _ = model_and_store("umd", tiny_shop)
    before = stepped_by_muon(model)
    model.context.unused = nn.Embedding(len(model.text.rnn.weight_hh_l0), 2)
    assert stepped_by_muon(model) == before
    assert "text.rnn.weight_hh_l0" in before
    assert not any("logits" in name or "words" in name for name in before)


def test_a_layer_that_is_tied_to_an_embedding_is_a_table():
    model = nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 3), nn.Linear(3, 5))
    model[2].weight = model[0].weight
    assert stepped_by_muon(model) == {"1.weight"}


def test_moments_of_format_1_find_their_parameters():
    model = nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 5, False), nn.Linear(5, 4, False), as_table(nn.Linear(4, 5)))
    # Then, the first linear layer was taken for a table, and so it came after the second.
    saved = {f"optimizer/{number}": name for number, name in enumerate(["2", "0", "1", "3", "3's bias"])}
    expected = {"2.weight": "2", "0.weight": "0", "3.weight": "3", "3.bias": "3's bias"}
    assert moments_of_format_1(saved, model, muon_for(model)) == expected


def test_a_large_matrix_is_levelled_in_blocks():
    torch.manual_seed(0)
    for block in orthogonalised(torch.randn(1, 700, 512))[0].split(256, dim=1):
        assert ((torch.linalg.svdvals(block) - 1).abs() < 0.35).all()


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_muon_keeps_the_directions_and_levels_their_sizes(shape):
    torch.manual_seed(0)
    matrix = torch.randn(shape) * torch.linspace(0.2, 3, shape[1])
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    levelled = left.T @ orthogonalised(matrix[None])[0] @ right.T
    assert_close(levelled, levelled.diag().diag(), atol=1e-4, rtol=0)
    assert ((levelled.diag() - 1).abs() < 0.35).all()


@pytest.mark.parametrize(("dtype", "error"), [(torch.float32, 1e-3), (torch.bfloat16, 0.1)])
@pytest.mark.parametrize("rank", [2, 64])
def test_each_matrix_of_a_batch_gets_five_plain_newton_schulz_steps(dtype, error, rank):
    torch.manual_seed(0)
    matrices = torch.randn(3, 64, rank) @ torch.randn(3, rank, 256) * torch.tensor([1e-3, 1, 50])[:, None, None]
    for matrix, found in zip(matrices.double(), orthogonalised(matrices.to(dtype)).double(), strict=True):
        left, sizes, right = torch.linalg.svd(matrix / matrix.norm(), full_matrices=False)
        for _ in range(5):
            sizes = 3.4445 * sizes - 4.7750 * sizes**3 + 2.0315 * sizes**5
        assert_close((left.T @ found @ right.T).diag()[:rank], sizes[:rank], atol=2 * error, rtol=0)
