import json
import logging
import shutil

import pytest
from click.testing import CliRunner

from mmdialog.cli import main
from mmdialog.judging.folder import claim
from mmdialog.judging.sampling import draw_sample


@pytest.fixture
def rewrite():
    """Changes each prediction of a run."""

    def apply(run, change):
        file = run / "predictions.jsonl"
        lines = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
        file.write_text("".join(json.dumps(line | change(line)) + "\n" for line in lines), encoding="utf-8")

    return apply


@pytest.fixture
def runs(umd_run, rewrite, tmp_path, monkeypatch):
    """Two runs whose replies a test can tell apart: north says "cold", and south says "warm"."""
    monkeypatch.chdir(tmp_path)
    north, south = (shutil.copytree(umd_run.folder, tmp_path / name) for name in ("north", "south"))
    rewrite(north, lambda line: {"text": "cold"})
    rewrite(south, lambda line: {"text": "warm", "items": line["items"][::-1]})
    return north, south


@pytest.fixture
def opened(runs, registry, tmp_path):
    """The claimed folder of a sample of all twelve pairs, and its photo files."""
    sample, photo_files = draw_sample(runs, 1000, 1, registry)
    with claim(tmp_path / "judgements" / "north-vs-south", sample) as folder:
        yield folder, photo_files


@pytest.fixture
def judge(monkeypatch):
    monkeypatch.setattr(logging.getLogger("mmdialog"), "handlers", [])
    return lambda *arguments: CliRunner().invoke(main, ["judge", *map(str, arguments)], catch_exceptions=False)
