"""Each check has a process of its own, since the settings cannot be undone."""

import os
import subprocess
import sys
from threading import current_thread, main_thread
from types import SimpleNamespace

import pytest

from mmdialog.core import sharing_cores
from tests.tiny import SMALL_AVSD

QUOTA = "import loky, os, threading; loky.cpu_count = lambda: 3; os.cpu_count = lambda: 64\n"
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
    code += "print(os.environ['OMP_NUM_THREADS'], threading.active_count() > 1)"
    assert printed(code)[-2:] == ["3", "True"]
    assert printed(code, OMP_NUM_THREADS="5", OMP_WAIT_POLICY="ACTIVE")[-2:] == ["5", "False"]


def test_the_quota_also_holds_once_torch_is_imported():
    code = QUOTA + "import torch, mmdialog; mmdialog.configure_process(); print(torch.get_num_threads())"
    assert printed(code) == ["3"]


WAITING = """
import ctypes, os, threading, torch
from mmdialog.core import sharing_cores
torch.set_num_threads(2)
torch.ones(1 << 20).add_(1)
def threads():
    return len(os.listdir("/proc/self/task"))
before, seen, answers = threads(), [], iter([True, True, False])
sharing_cores._lacks_cores = lambda openmp: seen.append(threads() - before) or next(answers)
(parked := threading.Thread(target=sharing_cores._limit_spinning, args=[ctypes.CDLL("libgomp.so.1")])).start()
parked.join()
print(min(seen) > os.process_cpu_count(), len(seen), torch.get_num_threads())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it needs GNU OpenMP")
def test_spare_threads_stay_while_cores_are_lacking():
    assert printed(WAITING) == ["True", "3", "2"]


@pytest.mark.parametrize(
    ("threads", "cores", "taken", "lacks"), [(2, 2, 0.1, False), (2, 2, 0.7, True), (4, 8, 3, False)]
)
def test_cores_are_lacking_only_if_too_few_are_free(threads, cores, taken, lacks, monkeypatch):
    openmp = SimpleNamespace(omp_get_max_threads=lambda: threads, omp_get_num_procs=lambda: cores)
    seconds, real = iter([0, taken * sharing_cores._SECONDS_BETWEEN_LOOKS]), sharing_cores._seconds_of_other_programs

    def of_others():  # An earlier test's command may have left its watching thread.
        return next(seconds) if current_thread() is main_thread() else real()

    monkeypatch.setattr(sharing_cores, "_seconds_of_other_programs", of_others)
    assert sharing_cores._lacks_cores(openmp) == lacks
