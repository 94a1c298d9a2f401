from importlib.metadata import EntryPoint, entry_points
from typing import Literal

import pytest

from mmdialog import Fusion, UserError, load_registry


class Impostor(Fusion):
    class Options(Fusion.Options):
        type: Literal["mfb"] = "mfb"


def test_every_built_in_plugin_loads(caplog):
    registry = load_registry()
    assert not caplog.records
    assert {kind for kind, _ in registry.components} == {
        *("encoder", "fusion", "context", "decoder", "reranker", "reader", "metric", "protocol")
    }


def test_two_claims_to_one_name_are_an_error_that_names_both(registry):
    with pytest.raises(UserError, match=r"mmdialog_plugins\.mfb and .*test_registry provide the fusion 'mfb'"):
        registry.add(Impostor)


def test_a_broken_plugin_is_named_and_breaks_nothing_else(monkeypatch, caplog):
    installed = [EntryPoint("mfb", "no_such_package", "mmdialog"), *entry_points(group="mmdialog")]
    monkeypatch.setattr("mmdialog.core.registry.entry_points", lambda group: installed)
    assert "mfb" in load_registry().names("fusion")
    assert "no_such_package" in caplog.text


def test_registries_share_nothing(registry):
    registry.components.clear()
    assert load_registry().names("fusion")
