"""Names the two runs that are judged, and recognises them again by their predictions."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from mmdialog.core.errors import UserError
from mmdialog.judging.records import JudgedRun
from mmdialog.runs.layout import RunLayout, short_names


def run_names(paths: Sequence[Path]) -> list[str]:
    """The shortest ends of two paths that tell them apart, such as small/seed-1 and large/seed-1."""
    if paths[0].resolve() == paths[1].resolve():
        raise UserError(f"{paths[0]} is named twice. Name two different runs.")
    return short_names([path.resolve() for path in paths])


def identify(paths: Sequence[Path]) -> list[JudgedRun]:
    identities = []
    for name, run in zip(run_names(paths), map(RunLayout, paths), strict=True):
        run.info()
        content = run.require(run.predictions_file).read_bytes()
        identities.append(JudgedRun(name=name, predictions=hashlib.sha256(content).hexdigest()))
    return identities
