"""Keeps torch's threads from spinning while other programs need the cores. It acts only on Linux, with GNU OpenMP.

A thread that waits for another spins for some milliseconds. That is quickest on an idle machine, but on a busy one it
takes the core that the other thread needs. Fewer threads would mend that too, but sums would then round differently,
and a run's figures would depend on what else was running.
"""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from threading import Thread
from time import process_time, sleep

_SECONDS_BETWEEN_LOOKS = 0.5
_CORES_TOO_FEW = 0.3


@cache
def share_cores() -> None:
    """From now on, for the life of the process."""
    if sys.platform == "linux":
        Thread(target=_watch, name="sharing cores", daemon=True).start()


def _watch() -> None:
    while True:
        sleep(_SECONDS_BETWEEN_LOOKS)
        with suppress(OSError):  # torch is not imported yet, or has another OpenMP.
            openmp = ctypes.CDLL("libgomp.so.1", os.RTLD_NOLOAD)
            if _lacks_cores(openmp):
                (parked := Thread(target=_limit_spinning, args=[openmp], daemon=True)).start()
                parked.join()


def _limit_spinning(openmp: ctypes.CDLL) -> None:
    """GNU OpenMP reads GOMP_SPINCOUNT only once, but it hardly spins while it has more threads than there are CPUs.

    So this makes a team of that size, which sleeps until this thread ends.
    """
    openmp.GOMP_parallel(openmp.omp_get_thread_num, None, openmp.omp_get_num_procs() + 1, 0)
    while _lacks_cores(openmp):
        pass


def _lacks_cores(openmp: ctypes.CDLL) -> bool:
    """Whether other programs leave fewer cores free than OpenMP has threads. It looks for a moment."""
    before = _seconds_of_other_programs()
    sleep(_SECONDS_BETWEEN_LOOKS)
    taken = (_seconds_of_other_programs() - before) / _SECONDS_BETWEEN_LOOKS
    return bool(taken + openmp.omp_get_max_threads() - openmp.omp_get_num_procs() > _CORES_TOO_FEW)


def _seconds_of_other_programs() -> float:
    """On the cores that this process may use."""
    import psutil

    own = psutil.Process().cpu_affinity()
    cores = [each for number, each in enumerate(psutil.cpu_times(percpu=True)) if number in own]
    return float(sum(each.user + each.nice + each.system for each in cores) - process_time())
