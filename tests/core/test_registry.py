import subprocess
import sys
from importlib.metadata import EntryPoint, entry_points
from typing import Literal

import pytest

from mmdialog import Fusion, UserError, load_registry

PLUGIN = """
from typing import Literal
from mmdialog import Fusion, hookimpl
class Mine(Fusion):
    class Options(Fusion.Options):
        type: Literal["mine"] = "mine"
@hookimpl
def mmdialog_register(registry):
    registry.add(Mine)
"""


class Impostor(Fusion):
    class Options(Fusion.Options):
        type: Literal["mfb"] = "mfb"


def install(monkeypatch, entry):
    def with_it(group):
        return [entry] * (group == entry.group) + [*entry_points(group=group)]

    monkeypatch.setattr("mmdialog.core.hooks.entry_points", with_it)


def test_every_built_in_plugin_loads(caplog):
    registry = load_registry()
    assert not caplog.records
    assert {kind for kind, _ in registry.components} == {
        *("encoder", "fusion", "context", "decoder", "reranker", "reader", "metric", "protocol"),
        *("parser", "retriever", "writer", "catalog_format", "dialog_format", "extractor"),
    }


def test_two_claims_to_one_name_are_an_error_that_names_both(registry):
    with pytest.raises(UserError, match=r"mmdialog_plugins\.mfb and .*test_registry provide the fusion 'mfb'"):
        registry.add(Impostor)


def test_a_broken_plugin_is_named_and_breaks_nothing_else(monkeypatch, caplog):
    install(monkeypatch, EntryPoint("mfb", "no_such_package", "mmdialog"))
    assert "mfb" in load_registry().names("fusion")
    assert "no_such_package" in caplog.text


def test_registries_share_nothing(registry):
    registry.components.clear()
    assert load_registry().names("fusion")


def test_a_plugin_that_fails_halfway_through_registering_leaves_nothing_behind(monkeypatch, caplog, tmp_path):
    (tmp_path / "halfway.py").write_text(PLUGIN + "    1 / 0\n")
    monkeypatch.syspath_prepend(tmp_path)
    install(monkeypatch, EntryPoint("halfway", "halfway", "mmdialog"))
    fusions = load_registry().names("fusion")
    assert ("mfb" in fusions, "mine" in fusions) == (True, False)
    assert "halfway: ZeroDivisionError" in caplog.text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (PLUGIN.replace('"mine"', '"mfb"'), "the package mmdialog, and the plugin file mine.py"),
        (PLUGIN.replace("@hookimpl", ""), "no function `mmdialog_register"),
        (PLUGIN.replace("mmdialog_register", "mmdialog_registr"), "unknown hook 'mmdialog_registr'"),
        ("x = 1\nimport nothing_of_that_name", r"mine\.py, line 2: ModuleNotFoundError"),
        ("def (", r"SyntaxError.*line 1"),
    ],
)
def test_a_plugin_file_that_cannot_be_used_is_an_error(tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(UserError, match=message):
        load_registry([tmp_path / "mine.py"])


def test_a_class_that_is_defined_again_replaces_the_first(registry):
    for _ in range(2):
        exec(PLUGIN, cell := {"__name__": "__main__"})
        registry.add(cell["Mine"])
    assert registry.find("fusion", "mine") is cell["Mine"]


def test_a_plugin_cannot_replace_a_command(tmp_path):
    (tmp_path / "thief.py").write_text(
        "import click, mmdialog\n@mmdialog.hookimpl\ndef mmdialog_commands(cli):\n"
        "    cli.add_command(click.Command('extra')); cli.add_command(click.Command('run'))"
    )
    (tmp_path / "thief-1.dist-info").mkdir()
    (tmp_path / "thief-1.dist-info/METADATA").write_text("Name: thief\nVersion: 1")
    (tmp_path / "thief-1.dist-info/entry_points.txt").write_text("[mmdialog.commands]\nthief = thief")
    done = subprocess.run([sys.executable, "-m", "mmdialog", "--help"], cwd=tmp_path, capture_output=True, text=True)
    assert "Skipped the plugin thief of thief: ValueError: there is already a command named 'run'" in done.stderr
    assert "Prepare the data, train" in done.stdout
    assert "extra " not in done.stdout
