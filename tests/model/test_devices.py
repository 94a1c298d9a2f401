import pytest
import torch

from mmdialog.model.devices import pick_precision


@pytest.mark.parametrize(
    ("native", "width", "expected"), [(True, 1000, "bf16"), (True, 10, "fp32"), (False, 1000, "fp32")]
)
def test_a_cpu_takes_bf16_only_where_it_pays(monkeypatch, native, width, expected):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert pick_precision("auto", torch.device("cpu"), torch.nn.Linear(width, width)) == expected
