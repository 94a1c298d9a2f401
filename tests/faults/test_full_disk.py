"""A limit on a file's size stands in for a full disk. It needs no root, and it too cuts a write short."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import mmdialog
from mmdialog.cli import main
from mmdialog.data import save_array
from mmdialog.data.catalog import Catalog
from tests.tiny import product

resource = pytest.importorskip("resource")
ONE_LINE = r"Error: \S+: File too large\. Free some space, and repeat the command\.\n"


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and file.name != "log.txt"}


@pytest.mark.parametrize(
    ("command", "size"),
    [
        *(("run {run}/recipe.yaml --out {new}", size) for size in (0, 10_000)),
        ("run {run}/recipe.yaml train.epochs=3 --out {run}", 10_000),
        ("evaluate {run} --out {new}", 10_000),
        *(("catalog index {run} {table}", size) for size in (0, 1000)),
        *(("check {run}/recipe.yaml", size) for size in (100, 10_000)),
    ],
)
def test_a_command_stops_with_one_line_and_goes_on_once_there_is_room(umd_run, tmp_path, monkeypatch, command, size):
    run, table = shutil.copytree(umd_run.folder, tmp_path / "run"), tmp_path / "new.csv"
    table.write_text("id,name,group,kind,colour,material\ncoat-red,A coat,tops,coat,red,wool")
    words = [each.format(run=run, new=tmp_path / "new", table=table) for each in command.split()]
    if words[0] == "check":
        monkeypatch.setenv("MMDIALOG_CACHE", str(tmp_path / "cache"))
    before = contents(run)
    with room_for(size):
        result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 2
    assert re.fullmatch(ONE_LINE, result.stderr.splitlines(keepends=True)[-1])
    assert "Traceback" not in result.stderr
    assert contents(run) == before
    again = CliRunner().invoke(main, words)
    assert (again.exit_code, "damaged" in again.output) == (0, False)


def test_a_log_that_cannot_grow_stops_the_run(umd_run, tmp_path):
    run = shutil.copytree(umd_run.folder, tmp_path / "run")
    (run / "metrics.json").unlink()
    (run / "log.txt").write_bytes(bytes(1_000_000))
    with room_for(1_000_000):
        result = CliRunner().invoke(main, ["run", str(run / "recipe.yaml"), "--out", str(run)])
    assert (result.exit_code, "Traceback" in result.stderr) == (2, False)
    assert "log.txt: File too large" in result.stderr


def test_a_photo_or_an_array_is_never_cut_short_in_silence(tmp_path):
    Image.effect_noise((200, 200), 50).save(tmp_path / "a.jpg")
    with room_for(8000), pytest.raises(OSError, match="too large"):
        Catalog.keep(tmp_path, [product("a", photo=tmp_path / "a.jpg")], True, mmdialog.Findings())
    with room_for(200), pytest.raises(OSError, match="too large"):
        save_array(tmp_path / "a.npy", np.zeros(20))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it writes to Linux's /dev/full")
@pytest.mark.parametrize("word", ["--help", pytest.param("recipes", marks=pytest.mark.slow)])
def test_output_to_a_full_disk_is_an_error(word):
    with open("/dev/full", "w") as full:
        ended = subprocess.run([sys.executable, "-m", "mmdialog", word], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert "No space left on device" in ended.stderr
