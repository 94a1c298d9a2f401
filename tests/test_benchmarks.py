"""Each benchmark runs, at a tiny size. What it measures is not checked."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.benchmarks.workloads import NARROW_UMD, avsd_shaped_splits

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
MODULES = [file.stem for file in sorted(ROOT.glob("tests/benchmarks/*.py")) if "__main__" in file.read_text()]


@pytest.mark.parametrize("name", MODULES)
def test_it_runs(name, tmp_path, tiny_shop, tiny_lm, tiny_vlm, umd_run, request):
    data = request.getfixturevalue("real_data") if name.startswith("assistant") else None
    narrow = [word for each in NARROW_UMD for word in ("--set", each)]
    arguments, last_words = {
        "assistant_quality": ([data, tmp_path, "pscon"], "assistant:"),
        "assistant_speed": ([data, tmp_path, "search", "--products", "100", "--no-peer"], "peak memory"),
        "batching": (["umd", *tiny_shop], "by example"),
        "busy": (["umd", *tiny_shop, "--steps", "1", "--rounds", "1"], "one core busy"),
        "gpu": ([tmp_path, "mmd/umd", "--device", "cpu", "--examples", "16", *narrow], "agrees with the CPU"),
        "interfaces": ([tmp_path, "--tiny", "--vlm", f"model.decoders.text.model={tiny_vlm}"], "a follow-up"),
        "papers": ([tmp_path, avsd_shaped_splits(tmp_path, 2), "--tiny"], "beam search, again"),
        "scale": ([tmp_path, "--fraction", "0.0002"], "training, 30 steps"),
        "search": ([umd_run.folder], "BM25"),
        "serving": ([umd_run.folder, "--seconds", "0.2", "--clients", "2"], "swap"),
        "vlm": (["tune", tmp_path, "--clips", "4", f"model.decoders.text.model={tiny_vlm}"], "shuffled"),
        "generation": ([avsd_shaped_splits(tmp_path, 2) / "valid.json", tiny_lm, "--hypotheses", "8"], "samples"),
    }[name]
    command = [sys.executable, "-m", f"tests.benchmarks.{name}", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert last_words in done.stdout.splitlines()[-1]
