import os
import shutil
from pathlib import Path

import pytest

import mmdialog
from tests.tiny import SMALL_AVSD, write_shop


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MMDIALOG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def registry():
    return mmdialog.load_registry()


@pytest.fixture(scope="session")
def real_data():
    """The folder of third-party data sets, which the project may not ship."""
    if not (folder := os.environ.get("MMDIALOG_TEST_DATA")):
        pytest.skip("MMDIALOG_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def tiny_shop(tmp_path_factory):
    """Overrides that make the `umd` recipe tiny. Tests that change the files write their own."""
    return write_shop(tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="session")
def tiny_lm(tmp_path_factory):
    from tests.tiny_lm import write_model

    return write_model(tmp_path_factory.mktemp("lm"))


@pytest.fixture(scope="session")
def tiny_vlm(tmp_path_factory):
    from tests.tiny_lm import write_vision_model

    return write_vision_model(tmp_path_factory.mktemp("vlm"))


@pytest.fixture(scope="session")
def vlm_run(tiny_vlm, tmp_path_factory):
    """An untrained run of the recipe `vlm`, whose model is gone."""
    model = shutil.copytree(tiny_vlm, tmp_path_factory.mktemp("runs") / "model")
    run = mmdialog.run("vlm", [f"model.decoders.text.model={model}", "decode.max_length=12"], model.parent / "vlm")
    shutil.rmtree(model)
    return run


@pytest.fixture(scope="session")
def umd_run(tiny_shop, tmp_path_factory):
    return mmdialog.run("umd", tiny_shop, tmp_path_factory.mktemp("runs") / "umd")


@pytest.fixture(scope="session")
def avsd_run(tmp_path_factory):
    return mmdialog.run("avsd", SMALL_AVSD, tmp_path_factory.mktemp("runs") / "avsd")


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium, for tests marked slow."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture(scope="session")
def accessibility_faults():
    """Lists what axe-core finds on a page as it stands, in its light colours and in its dark ones."""
    from axe_playwright_python.base import AXE_SCRIPT

    def find(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE_SCRIPT)
        # Of the rules for WCAG 2.2 AA, this one is off by default.
        options, faults = {"resultTypes": ["violations"], "rules": {"target-size": {"enabled": True}}}, []
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
            for rule in page.evaluate("options => axe.run(options).then(found => found.violations)", options):
                faults += [(scheme, rule["id"], node["html"], node["failureSummary"]) for node in rule["nodes"]]
        return faults

    return find
