"""Settings of the whole process. The command line makes them; a Python program gets them only if it asks."""

import os
import sys
from threading import Event

from mmdialog.core.sharing_cores import share_cores

may_reuse_memory = Event()


def configure_process() -> None:
    """Set this process's threads and memory allocator as the `mmdialog` command does.

    Settings that the environment already has are kept.
    """
    from loky import cpu_count

    may_reuse_memory.set()
    if not os.environ.keys() & {"OMP_WAIT_POLICY", "GOMP_SPINCOUNT"}:
        share_cores()
    # torch counts the machine's cores, and knows nothing of a container's CPU quota.
    if "OMP_NUM_THREADS" not in os.environ and (allowed := cpu_count()) < (os.cpu_count() or 1):
        os.environ["OMP_NUM_THREADS"] = str(allowed)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(allowed)
