"""Real processes that run the command line. They are forked from one that has imported torch, which takes seconds."""

import itertools
import multiprocessing
import os
import signal
import sys
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name

import torch

from mmdialog.cli import main

_numbers = itertools.count()


def context():
    forking = multiprocessing.get_context("forkserver")
    forking.set_forkserver_preload(
        ["mmdialog.experiments.studying", "mmdialog.cli", "timm", "torch._dynamo", "sacrebleu", "pytest"]
    )
    return forking


class Command:
    """Starts `mmdialog WORDS` in `folder`, with its cache there. `setup` is called in that process first."""

    def __init__(self, folder, *words, setup=None):
        folder.mkdir(exist_ok=True)
        self._log = folder / f"output-{next(_numbers)}.txt"
        self._process = context().Process(target=_main, args=(self._log, list(map(str, words)), setup), daemon=True)
        self._process.start()

    def wait(self):
        """Its exit status, and all that it printed."""
        self._process.join(200)
        self._process.kill()
        output = self._log.read_text(encoding="utf-8")
        assert "Traceback" not in output, output
        return self._process.exitcode, output


def _main(log, words, setup):
    os.chdir(log.parent)
    os.environ["MMDIALOG_CACHE"] = str(log.parent / "cache")
    torch.set_num_threads(1)
    with log.open("w") as output:
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
    if setup:
        setup()
    main(words)


def before_call(name, number, action):
    """Have `action` run before that call of the method `module:Class.method`."""
    owner, _, method = name.rpartition(".")
    owner, calls = resolve_name(owner), itertools.count(1)
    original = getattr(owner, method)

    def replacement(*arguments, **options):
        if next(calls) == number:
            action()
        return original(*arguments, **options)

    setattr(owner, method, replacement)


def die_at_each_new_place(journal, calls):
    """SIGKILL in the first write, or of `calls`, that the journal does not list yet. A file is left half written."""
    writes = Counter()

    def die_if_new(place, partial=None):
        if place not in journal.read_text().splitlines():
            with journal.open("a") as lines:
                lines.write(f"{place}\n")
            files = [] if partial is None else [partial, *partial.rglob("*")]
            for file in filter(Path.is_file, files):
                os.truncate(file, file.stat().st_size // 2)
            signal.raise_signal(signal.SIGKILL)

    def audit(event, arguments):
        if event == "os.rename" and str(arguments[0]).endswith(".partial"):
            place = os.path.relpath(arguments[1])
            writes[place] += 1
            # The second write of a checkpoint replaces a good one.
            if writes[place] <= 2:
                die_if_new(f"{place} {writes[place]}", Path(arguments[0]))

    for name, number in calls.items():
        before_call(name, number, lambda name=name: die_if_new(name))
    sys.addaudithook(audit)
