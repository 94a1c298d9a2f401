import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_a_wheel_runs_a_shipped_recipe_outside_the_checkout(tmp_path, tiny_shop):
    checkout, site = Path(__file__).parents[1], tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, checkout], check=True)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment, text=True)

    assert python("-c", "import mmdialog; print(mmdialog.load_registry().recipes['umd'])").startswith(str(site))
    python("-m", "mmdialog", "run", "umd", *tiny_shop)
    assert (tmp_path / "runs/umd/report.html").is_file()
