import json
import logging
import shutil
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

import httpx
import pytest
import torch
from click.testing import CliRunner
from PIL import Image

import mmdialog
from mmdialog.assistant.example_prompts import example_prompts
from mmdialog.cli import main
from mmdialog.data.catalog import Catalog
from mmdialog.web.chat import chat_app
from mmdialog.web.connections import Server
from mmdialog.web.following import LatestAssistant
from mmdialog.web.server import listen, url_of
from mmdialog.web.worker import Worker
from tests.assistant.conftest import KEYWORDS_ONLY, shop_of  # noqa: F401
from tests.chat.browsing import DESKTOP, shop_site
from tests.video.clips import write_clip
from tests.video.conftest import features, tiny_weights  # noqa: F401


@pytest.fixture
def shop(umd_run, tmp_path, monkeypatch):
    """A copy of the tiny run that shows products in every reply, which two epochs have not taught it."""
    ranker = type(mmdialog.load(umd_run.folder).model.items)
    gate = ranker.gate
    monkeypatch.setattr(ranker, "gate", lambda self, memory: torch.ones_like(gate(self, memory)))
    return shutil.copytree(umd_run.folder, tmp_path / "shop")


@pytest.fixture
def restock(shop, umd_run):
    """Changes the fields of each of the shop's products."""

    def apply(change):
        first = umd_run.folder / "catalog"
        products = (replace(each, photo=each.photo.removeprefix(f"{first}/")) for each in Catalog(first).products())
        Catalog.write(shop / "catalog", [replace(each, **change(each)) for each in products])

    return apply


@pytest.fixture
def photo(umd_run, tmp_path):
    (tmp_path / "my photos").mkdir()
    return shutil.copy(Catalog(umd_run.folder / "catalog")["coat-red"].photo, tmp_path / "my photos" / "Ann's coat.png")


@pytest.fixture
def opening(avsd_run):
    """A question to the tiny video run, with its caption and feature files."""
    return example_prompts(avsd_run.folder, mmdialog.load(avsd_run.folder))[0]


@pytest.fixture(scope="session")
def clip_run(features, tmp_path_factory):  # noqa: F811
    """A run that takes raw clips, and a clip. It reads only motion."""
    work = tmp_path_factory.mktemp("clips")
    clip = write_clip(work / "videos" / "a square.mp4")
    assert features(work / "videos", work / "features").exit_code == 0
    for split in ("train", "valid", "test"):
        turns = [{"speaker": "user", "text": f"Which way in {split}?"}, {"speaker": "system", "text": "to the right"}]
        (work / f"{split}.jsonl").write_text(
            json.dumps({"streams": {"motion": "features/motion/a square.npy"}, "turns": turns})
        )
    overrides = [f"data.{split}={work / split}.jsonl" for split in ("train", "valid", "test")]
    overrides += [f"model.grounding.encoders.{name}=null" for name in ("appearance", "audio")]
    overrides += ["model.words.min_count=1", "train={epochs: 1, device: cpu}", "decode.max_length=4"]
    return mmdialog.run("video", overrides, work / "run").folder, clip


@pytest.fixture
def connect(served):
    with ExitStack() as stack:
        yield lambda run, **options: stack.enter_context(
            httpx.Client(base_url=served(run, **options), trust_env=False, timeout=60)
        )


@pytest.fixture
def client(connect, shop):
    return connect(shop)


@pytest.fixture
def command(monkeypatch):
    """Runs a command of the CLI, with these lines on its standard input."""
    monkeypatch.setattr(logging.getLogger("mmdialog"), "handlers", [])

    def invoke(*arguments, lines=()):
        given = "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
        return CliRunner().invoke(main, list(map(str, arguments)), given, catch_exceptions=False)

    return invoke


@pytest.fixture(scope="session")
def serving():
    """Serves a run on a loopback port for the length of a `with`, and gives its URL."""

    @contextmanager
    def serve(run, port=0, **options):
        latest = LatestAssistant(run, partial(mmdialog.load, run))
        with Worker(latest) as worker, listen("127.0.0.1", port) as listener:
            server = Server(chat_app(worker, latest.prompts, "127.0.0.1", **{"folders": [run]} | options))
            thread = threading.Thread(target=server.run, args=([listener],))
            url = url_of(listener)
            thread.start()
            try:
                yield url
            finally:
                server.should_exit = True
                thread.join()

    return serve


@pytest.fixture
def served(serving):
    """Serves a run until the test ends, and gives its URL."""
    with ExitStack() as stack:
        yield lambda run, **options: stack.enter_context(serving(run, **options))


@pytest.fixture(scope="session")
def site():
    """A shop's own web site, on another origin than any assistant."""
    with shop_site() as running:
        yield running


@pytest.fixture(scope="session")
def outfitter(shop_of, site, tmp_path_factory):  # noqa: F811
    """An assistant run whose products have prices, variants, photos and pages on `site`."""
    Image.new("RGB", (8, 8), "teal").save(photo := tmp_path_factory.mktemp("photos") / "any.png")
    products = [("Trail Jacket", colour, "$39.00") for colour in ("blue", "red")]
    products += [("Alpine Jacket", "green", "CHF 1 299 000.00"), ("Wool Hat", "red", "$12.00")]
    rows = [f"p{row},{','.join(each)},{photo},{site.url}products/p{row}" for row, each in enumerate(products)]
    columns = {name: name for name in ("id", "title", "price", "photo", "link")} | {"attributes": ["colour"]}
    shown = {"name": "Outfitter", "greeting": "Going somewhere?", "examples": ["A jacket", "A red hat"]}
    return shop_of("\n".join(["id,title,colour,price,photo,link", *rows]), columns, KEYWORDS_ONLY | shown)


@pytest.fixture(scope="session")
def outfitter_url(serving, outfitter, site):
    with serving(outfitter, allowed_origins=[site.url]) as url:
        yield url


@pytest.fixture(scope="session")
def photo_url(serving, umd_run):
    """A server that takes photos."""
    with serving(umd_run.folder) as url:
        yield url


@pytest.fixture
def tab(browser):
    """A page in a new profile. The test fails if a script on any of the profile's pages throws."""
    errors = []
    with browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context:
        context.on("weberror", lambda thrown: errors.append(thrown.error))
        yield context.new_page()
    assert errors == []
