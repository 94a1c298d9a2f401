"""Settings of the whole process. The command line makes them; a Python program gets them only if it asks."""

import os
import sys
from threading import Event

may_reuse_memory = Event()
_SPINS = 10_000


def configure_process() -> None:
    """Set this process's threads and memory allocator as the `mmdialog` command does. Call it before importing torch.

    Settings that the environment already has are kept.
    """
    from loky import cpu_count

    may_reuse_memory.set()
    if "OMP_WAIT_POLICY" not in os.environ:
        # A thread that spins while it waits for another, which a busy core has put off, wastes its own core too.
        # Fewer threads would also mend that, but then a run's figures would depend on what else was running.
        os.environ.setdefault("GOMP_SPINCOUNT", str(_SPINS))
    # torch counts the machine's cores, and knows nothing of a container's CPU quota.
    if "OMP_NUM_THREADS" not in os.environ and (allowed := cpu_count()) < (os.cpu_count() or 1):
        os.environ["OMP_NUM_THREADS"] = str(allowed)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(allowed)
