"""The project as users install it, outside the checkout."""

import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
CHECKOUT = Path(__file__).parents[1]
EXAMPLE = CHECKOUT / "docs/examples/mmdialog-gated"
EXTRAS = CHECKOUT / "docs/examples/mmdialog-extras"


class Environment:
    """A new environment. It borrows the libraries, which take gigabytes, but not the checkout's editable install."""

    def __init__(self, folder):
        self.folder = folder
        (builder := venv.EnvBuilder()).create(folder / "env")
        context = builder.ensure_directories(folder / "env")
        self.python, self.scripts = context.env_exe, Path(context.bin_path)
        self.site = next(folder.glob("env/**/site-packages"))
        (self.site / "libraries.pth").write_text("\n".join(site.getsitepackages()))

    def run(self, *words, status=0):
        done = subprocess.run(list(map(str, words)), cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def pip(self, *words):
        self.run(self.python, "-m", "pip", *words)

    def mmdialog(self, *words, **expected):
        return self.run(self.scripts / "mmdialog", *words, **expected)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the working tree."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("mmdialog", "plugins", "recipes"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], ["commit", "-m", "All"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    return folder


def test_from_a_git_url(source, tmp_path, tiny_shop):
    installed = Environment(tmp_path)
    installed.pip("install", "--no-deps", "--ignore-installed", f"git+{source.as_uri()}")
    installed.mmdialog("run", "umd", *tiny_shop)
    assert (tmp_path / "runs/umd/report.html").is_file()


def test_from_a_wheel_with_the_example_plugin(source, tmp_path, tiny_shop):
    installed = Environment(tmp_path)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source, EXAMPLE], check=True
    )
    installed.pip("install", "--no-deps", "--ignore-installed", *tmp_path.glob("*.whl"))
    assert all((installed.site / name).is_file() for name in ("mmdialog/py.typed", "mmdialog_plugins/py.typed"))
    where = installed.run(installed.python, "-c", "import mmdialog; print(mmdialog.load_registry().recipes['umd'])")
    assert where.stdout.startswith(str(installed.site))
    installed.mmdialog("run", "umd", *tiny_shop, "model.utterance.fusion.type=gated")
    installed.run(installed.python, "-m", "pytest", "-c", EXAMPLE / "pyproject.toml", "-p", "no:cacheprovider", EXAMPLE)
    installed.pip("uninstall", "-y", "mmdialog-gated")
    refused = installed.mmdialog("predict", "runs/umd", "runs/umd/sample.jsonl", status=2)
    assert "needs the fusion 'gated', from the package mmdialog-gated" in refused.stderr


WITHOUT_EXTRAS = """
import sys
from click.testing import CliRunner
extras = "av evaluate fastapi peft pycocoevalcap tensorboard tensorboardX uvicorn"
sys.modules.update(dict.fromkeys(extras.split()))
from mmdialog.cli import main
open("clip.mp4", "w").close()
for words, line in [
    (["run", "umd", *sys.argv[1:]], "Try it"),
    (["serve", "runs/umd"], '".[web]"'),
    (["features", ".", "out"], '".[video]"'),
    (["check", "dstc7/lm", "data.type=scenes", "data.dialogs=5"], '".[lm]"'),
    (["check", "vlm"], '".[vlm]"'),
]:
    output = CliRunner().invoke(main, words, catch_exceptions=False).output
    assert line in output and "Skipped" not in output, output
"""


def test_each_extra_is_optional_and_a_missing_one_names_its_install_line(tmp_path, tiny_shop):
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_EXTRAS, *tiny_shop], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_a_package_adds_every_other_kind_and_a_command(source, tmp_path):
    installed = Environment(tmp_path)
    installed.pip("install", "--no-deps", "--ignore-installed", source, shutil.copytree(EXTRAS, tmp_path / "extras"))
    installed.run(installed.python, "-m", "pytest", "-c", EXTRAS / "pyproject.toml", "-p", "no:cacheprovider", EXTRAS)
    assert "products" in installed.mmdialog("--help").stdout
    assert all(len(file.read_text().splitlines()) < 40 for file in EXTRAS.glob("mmdialog_extras/*.py"))
