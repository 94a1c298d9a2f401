"""A command that uses no model does not wait for torch."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RELEASED = Path(__file__).parents[1] / "runs/format-1"


def assert_runs_without_torch(words, folder, expected):
    command = [sys.executable, "-X", "importtime", "-m", "mmdialog", *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-1000:]
    assert expected in done.stdout
    assert "Skipped" not in done.stderr
    assert "torch" not in done.stderr


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("--help", "predict"),
        ("score -h", "--protocol"),
        ("recipes", "dstc7/best"),
        ("recipes umd", "taxonomy_tree"),
        ("cache", "encoded"),
        ("catalog init products.csv price=cost", "extends: assistant"),
        ("score answers.txt answers.txt --protocol dstc7-prototype --metric nist", "cider"),
    ],
)
def test_it_imports_no_torch(command, expected, tmp_path):
    (tmp_path / "products.csv").write_text("id,title,cost\n1,A coat,$5\n2,A hat,$7\n")
    (tmp_path / "answers.txt").write_text("the dog jumps over a fence\n")
    assert_runs_without_torch(command.split(), tmp_path, expected)


def test_a_summary_of_judgements_imports_no_torch(tmp_path):
    shutil.copytree(RELEASED / "judgements", tmp_path / "judgements")
    assert_runs_without_torch(["judge", "--summary", "--out", "judgements"], tmp_path, "kappa")
