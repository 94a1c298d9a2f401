"""Each check has a process of its own, since the settings cannot be undone."""

import os
import subprocess
import sys

import pytest

from tests.tiny import SMALL_AVSD

QUOTA = "import loky, os; loky.cpu_count = lambda: 3; os.cpu_count = lambda: 64\n"
TRAINING = """
import ctypes, os, sys
import mmdialog, torch
calls = []
class Recording(ctypes.CDLL):
    def mallopt(self, *arguments):
        calls.append(arguments)
ctypes.CDLL = Recording
def settings():
    return torch.get_num_threads(), {k: v for k, v in os.environ.items() if "OMP_" in k or "MKL_" in k}
before = settings()
mmdialog.run("avsd", sys.argv[1:], "plain")
print(settings() == before, bool(calls))
mmdialog.configure_process()
mmdialog.evaluate("plain")
print(bool(calls))
"""


def printed(code, *arguments, folder=None, **variables):
    environment = {name: value for name, value in os.environ.items() if "OMP_" not in name} | variables
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(
        command, env=environment, cwd=folder, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.split()


@pytest.mark.skipif(sys.platform != "linux", reason="the allocator is glibc's")
def test_python_leaves_the_allocator_and_threads_alone_until_asked(tmp_path):
    assert printed(TRAINING, *SMALL_AVSD, folder=tmp_path) == ["True", "False", "True"]


def test_a_command_keeps_to_the_cpu_quota_and_to_the_users_settings():
    code = QUOTA + "from mmdialog.cli import main; main(['cache'], standalone_mode=False)\n"
    code += "print(os.environ['OMP_NUM_THREADS'], 'GOMP_SPINCOUNT' in os.environ)"
    assert printed(code)[-2:] == ["3", "True"]
    assert printed(code, OMP_NUM_THREADS="5", OMP_WAIT_POLICY="ACTIVE")[-2:] == ["5", "False"]


def test_the_quota_also_holds_once_torch_is_imported():
    code = QUOTA + "import torch, mmdialog; mmdialog.configure_process(); print(torch.get_num_threads())"
    assert printed(code) == ["3"]
