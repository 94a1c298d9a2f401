import pytest
import torch

import mmdialog
from mmdialog import UserError
from mmdialog.model.devices import pick_device, pick_precision
from mmdialog.nn.precision import full_fp32, inference


@pytest.mark.parametrize(
    ("native", "width", "expected"), [(True, 1000, "bf16"), (True, 10, "fp32"), (False, 1000, "fp32")]
)
def test_a_cpu_takes_bf16_only_where_it_pays(monkeypatch, native, width, expected):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert pick_precision("auto", torch.device("cpu"), torch.nn.Linear(width, width)) == expected


@pytest.mark.parametrize(
    ("capability", "built", "usable"),
    [
        ((6, 1), ["sm_75", "sm_80", "sm_90", "compute_90"], False),
        ((12, 0), ["sm_80", "sm_90a"], False),
        ((8, 0), ["sm_86"], False),
        ((8, 9), ["sm_75", "sm_86"], True),
        ((12, 0), ["sm_90", "compute_90"], True),
        ((9, 4), ["gfx942"], True),
    ],
)
def test_a_gpu_that_torch_has_no_kernels_for_is_passed_over(monkeypatch, caplog, capability, built, usable):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device=None: capability)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: built)
    assert pick_device("auto").type == ("cuda" if usable else "cpu")
    if not usable:
        assert "Using the CPU, because torch" in caplog.text
        with pytest.raises(UserError, match="no kernels for this GPU"):
            pick_device("cuda")


@pytest.mark.parametrize("kind", ["cpu", "cuda"])
def test_inference_is_exact_under_a_programs_own_precision_and_leaves_it_alone(kind):
    backends = torch.backends
    operator = backends.cudnn.conv if kind == "cuda" else backends.mkldnn.matmul
    before = backends.fp32_precision
    try:
        backends.fp32_precision = "tf32"
        with inference(torch.device("cpu")), full_fp32(torch.device(kind)):
            assert operator.fp32_precision == "ieee"
        assert operator.fp32_precision == "tf32"
        backends.fp32_precision = "ieee"
        assert operator.fp32_precision == "ieee"
    finally:
        backends.fp32_precision = before


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"WORLD_SIZE": "4"}, "WORLD_SIZE is 4, but the environment lacks RANK"),
        ({"WORLD_SIZE": "2", "RANK": "0"}, "lacks MASTER_ADDR, MASTER_PORT"),
        ({"WORLD_SIZE": "all"}, "WORLD_SIZE is 'all'"),
    ],
)
def test_half_of_a_jobs_environment_gets_a_clear_error(monkeypatch, tiny_shop, tmp_path, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=message):
        mmdialog.run("umd", tiny_shop, tmp_path)
