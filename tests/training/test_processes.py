"""Two processes on loopback against one."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
from torch.testing import assert_close

import mmdialog
from mmdialog.core.processes import ProcessGroup
from mmdialog.nn.tensors import load_tensors
from tests.tiny import ITEM, SMALL_AVSD

WITHOUT_BATCH_STATISTICS = [f"{ITEM}={{frozen: true, normalise: false}}", "model.standardise=false"]
STOP_AT_STEP_THREE = """
import os, signal
from mmdialog.cli import main
from mmdialog.training.loop import Trainer
step = Trainer._step
def step_then_stop(trainer, share):
    step(trainer, share)
    if trainer.state.step == 3 and trainer.processes.rank == 1:
        signal.raise_signal(signal.SIGTERM)
Trainer._step = step_then_stop
main()
"""


def start_two(*words, program=("-m", "mmdialog")):
    with socket.create_server(("127.0.0.1", 0)) as free:
        job = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1]), "WORLD_SIZE": "2"}
    return [
        subprocess.Popen(
            [sys.executable, *program, *map(str, words)],
            env=os.environ | job | {"RANK": rank, "LOCAL_RANK": rank, "OMP_NUM_THREADS": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for rank in "01"
    ]


def run_two(*words, status=0, **options):
    processes = start_two(*words, **options)
    outputs = [each.communicate(timeout=200)[0] for each in processes]
    assert [each.returncode for each in processes] == [status, status], outputs
    return outputs


def checkpoint(folder):
    tensors = load_tensors(folder / "checkpoint.safetensors")[0]
    return {name: tensor for name, tensor in tensors.items() if not name.startswith("random")}


def test_shares_cover_everything_once_and_may_be_empty():
    for count in (0, 1, 5, 64):
        assert [each for rank in range(3) for each in ProcessGroup(rank, 3).share(range(count))] == list(range(count))


@pytest.mark.slow
@pytest.mark.parametrize(("batch", "parts"), [(8, 2), (2, 1), (1, 1)])
def test_two_processes_compute_the_gradients_of_one(tiny_shop, tmp_path, batch, parts):
    """A dialog's first reply has no photo before it, and the third no candidates. A batch of one leaves a rank idle."""
    train = f"train={{optimizer: adam, learning_rate: 1e-9, max_steps: 3, batch_size: {batch}, accumulation: {parts}}}"
    overrides = [*tiny_shop, *WITHOUT_BATCH_STATISTICS, train, "model.utterance.encoders.item.learning_rate=null"]
    one = mmdialog.run("umd", overrides, tmp_path / "one")
    run_two("run", "umd", *overrides, "--out", tmp_path / "two")
    # Adam's moments are running means of the gradients, and its step counts say which parameters had any.
    assert_close(checkpoint(tmp_path / "two"), checkpoint(one.folder), rtol=1e-4, atol=1e-6)
    histories = [json.loads((folder / "history.json").read_text())[0] for folder in (tmp_path / "two", one.folder)]
    for split in ("train", "valid"):
        assert histories[0][split] == pytest.approx(histories[1][split], rel=1e-5)


@pytest.mark.slow
def test_two_processes_resume_to_the_same_bits(tiny_shop, tmp_path):
    command = "run", "umd", *tiny_shop, "model.decoders.text.dropout=0.3", "--out"
    run_two(*command, tmp_path / "whole")
    stopped = run_two(*command, tmp_path / "parts", program=("-c", STOP_AT_STEP_THREE), status=1)
    assert "Stopped and saved at step 3" in stopped[0]
    assert "Resuming from step 3" in run_two(*command, tmp_path / "parts")[0]
    assert_close(checkpoint(tmp_path / "parts"), checkpoint(tmp_path / "whole"), rtol=0, atol=0)


@pytest.mark.slow
def test_under_torchrun_each_test_example_is_scored_once(tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    command = ["--nproc-per-node", "2", "-m", "mmdialog", "run", "avsd", *SMALL_AVSD, "decode.batch_size=7"]
    printed = subprocess.run([*torchrun, *command, "--out", tmp_path / "two"], capture_output=True, text=True)
    assert (printed.returncode, printed.stdout.count("Try it:")) == (0, 1), printed.stderr
    alone = mmdialog.evaluate(tmp_path / "two")
    assert (tmp_path / "two/predictions.jsonl").read_text() == (alone.folder / "predictions.jsonl").read_text()
    assert json.loads((tmp_path / "two/metrics.json").read_text())["test"] == pytest.approx(alone.metrics.test)


@pytest.mark.slow
@pytest.mark.parametrize("dying", [0, 1])
def test_a_dead_process_ends_the_job(tiny_shop, tmp_path, dying):
    processes = start_two("run", "umd", *tiny_shop, "train={epochs: 100000, patience: null}", "--out", tmp_path)
    try:
        while not (tmp_path / "checkpoint.safetensors").exists():
            assert all(each.poll() is None for each in processes)
            time.sleep(0.1)
        processes[dying].send_signal(signal.SIGKILL)
        output = processes[1 - dying].communicate(timeout=60)[0]
    finally:
        for each in processes:
            each.kill()
    assert processes[1 - dying].returncode == 2
    assert "Another process of this job has ended" in output
    assert "Traceback" not in output
