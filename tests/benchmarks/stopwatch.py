"""Times commands, calls and requests, and keeps the times as a table."""

import re
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import contextmanager

import click
import httpx
from click.testing import CliRunner

from mmdialog.cli import main

COMMAND = [sys.executable, "-m", "mmdialog"]


class Stopwatch:
    def __init__(self, in_process):
        """Commands that run `in_process` skip starting Python, so their times say little."""
        self.in_process, self.rows = in_process, defaultdict(list)

    def call(self, label, work, *arguments, **keywords):
        start = time.perf_counter()
        result = work(*arguments, **keywords)
        self._note(label, time.perf_counter() - start)
        return result

    def median(self, label, work, inputs):
        seconds = []
        for each in inputs:
            start = time.perf_counter()
            assert work(each), f"{label}: there was no answer to time"
            seconds.append(time.perf_counter() - start)
        self._note(label, statistics.median(seconds))

    def command(self, label, *words, given=None):
        """Returns what it printed."""
        return self.call(label, self.untimed, *words, given=given)

    def untimed(self, *words, given=None):
        if self.in_process:
            done = CliRunner().invoke(main, list(map(str, words)), given, catch_exceptions=False)
            status = done.exit_code
        else:
            done = subprocess.run([*COMMAND, *map(str, words)], input=given, capture_output=True, text=True)
            status = done.returncode
        if status:
            raise click.ClickException(f"{words}: {done.stderr}")
        return done.stdout

    def table(self):
        return "\n".join(f"| {' | '.join([label, *cells])} |" for label, cells in self.rows.items())

    def _note(self, label, seconds):
        self.rows[label].append(f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s")
        print(f"{label}: {self.rows[label][-1]}", file=sys.stderr, flush=True)


@contextmanager
def server_for(run):
    with subprocess.Popen([*COMMAND, "serve", run, "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            threading.Thread(target=server.stderr.read, daemon=True).start()  # A full pipe would stop the server.
            yield url
        finally:
            server.terminate()


@contextmanager
def serving(run):
    """A function from a dialog to its reply, over HTTP."""
    with server_for(run) as url, httpx.Client(base_url=url, timeout=600, trust_env=False) as client:
        yield lambda dialog: client.post("/reply", json=dialog).raise_for_status().json()
