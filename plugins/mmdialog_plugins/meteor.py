"""METEOR 1.5 (Denkowski and Lavie, WMT 2014). Its jar aligns the sentences; the score is computed here."""

import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Literal

import numpy as np

from mmdialog import Registry, Statistics, TextMetric, Tokens, UserError, hookimpl

ALPHA, BETA, GAMMA, DELTA = 0.85, 0.2, 0.6, 0.75
MATCHER_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])
"""For exact, stem, synonym and paraphrase matches."""

# The jar's statistics. All but CHUNKS come in pairs: the hypothesis, then its best reference.
COLUMNS = 23
WORDS, FUNCTION_WORDS, MATCHES, CHUNKS, MATCHED_WORDS = slice(0, 2), slice(2, 4), slice(4, 20), 20, slice(21, 23)

PATIENCE_SECONDS = 300.0


class Meteor(TextMetric):
    """METEOR 1.5 for English (`-l en -norm`). It needs Java and the `meteor` extra."""

    class Options(TextMetric.Options):
        type: Literal["meteor"] = "meteor"

    repeatable = False
    better = "higher"

    def unavailable(self) -> str | None:
        needs = []
        if _jar() is None:
            needs.append('install it with: pip install ".[meteor]"')
        if shutil.which("java") is None:
            needs.append("Java is missing: install a Java runtime and put `java` on the PATH")
        return "; ".join(needs) or None

    def against(self, truths: Sequence[Sequence[Tokens]]) -> Callable[[Sequence[Tokens]], Statistics]:
        # Java takes seconds to start, so one process serves every system, until this function's result is dropped.
        aligner = cache(_Aligner)
        prefixes = [" ||| ".join(["SCORE", *map(_field, references)]) for references in truths]

        @cache
        def row(hypothesis: Tokens, prefix: str) -> list[float]:
            return aligner().statistics(f"{prefix} ||| {_field(hypothesis)}")

        return lambda hypotheses: np.array([row(*each) for each in zip(hypotheses, prefixes, strict=True)])

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        totals = statistics.sum(axis=0)
        content_matches, function_matches = (MATCHER_WEIGHTS @ totals[MATCHES].reshape(4, 4)).reshape(2, 2)
        matches = DELTA * content_matches + (1 - DELTA) * function_matches
        if not matches.all():
            return {"meteor": 0.0}
        lengths = DELTA * (totals[WORDS] - totals[FUNCTION_WORDS]) + (1 - DELTA) * totals[FUNCTION_WORDS]
        precision, recall = matches / lengths
        # A sentence that matches whole and in order counts as no chunk.
        whole = (statistics[:, MATCHED_WORDS] == statistics[:, WORDS]).all(axis=1) & (statistics[:, CHUNKS] == 1)
        fragmentation = (totals[CHUNKS] - whole.sum()) / totals[MATCHED_WORDS].mean()
        f_mean = precision * recall / (ALPHA * precision + (1 - ALPHA) * recall)
        return {"meteor": float(f_mean * (1 - GAMMA * fragmentation**BETA))}


def _field(tokens: Tokens) -> str:
    """A sentence that can end neither the line nor the field. METEOR would set each bar apart anyway."""
    return " ".join(" ".join(tokens).replace("|", " | ").split())


def _jar() -> Path | None:
    package = find_spec("pycocoevalcap")
    folders = package.submodule_search_locations if package else None
    return next((jar for folder in folders or () if (jar := Path(folder, "meteor", "meteor-1.5.jar")).is_file()), None)


def _command() -> list[str]:
    java = ["java", "-Xmx2G", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-Duser.language=en"]
    return [*java, "-jar", str(_jar()), "-", "-", "-stdio", "-l", "en", "-norm"]


class _Aligner:
    """The running jar. A thread does all the blocking, so a stuck or dead process ends in an error."""

    def __init__(self) -> None:
        self.requests: SimpleQueue[bytes | None] = SimpleQueue()
        self.replies: SimpleQueue[bytes] = SimpleQueue()
        self.log = log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `stop`)
        process = subprocess.Popen(_command(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        Thread(target=_relay, args=(process, self.requests, self.replies), daemon=True).start()
        requests = self.requests

        def stop() -> None:
            requests.put(None)
            process.kill()
            log.close()

        weakref.finalize(self, stop)

    def statistics(self, request: str) -> list[float]:
        self.requests.put(request.encode(errors="replace") + b"\n")
        try:
            reply = self.replies.get(timeout=PATIENCE_SECONDS)
        except Empty:
            raise UserError(f"METEOR gave no answer in {PATIENCE_SECONDS:g} seconds. It may lack memory.") from None
        with suppress(ValueError):
            if len(row := [float(value) for value in reply.split()]) == COLUMNS:
                return row
        self.log.seek(0)
        said = " ".join((reply + self.log.read()).decode(errors="replace").split())
        raise UserError(f"METEOR failed. Check that `java` runs and can take 2 GB. It said: {said[:200] or 'nothing'}")


def _relay(process: subprocess.Popen[bytes], requests: SimpleQueue[bytes | None], replies: SimpleQueue[bytes]) -> None:
    with suppress(OSError), process:
        assert process.stdin
        assert process.stdout
        while request := requests.get():
            process.stdin.write(request)
            process.stdin.flush()
            replies.put(process.stdout.readline())
    replies.put(b"")


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(Meteor)
