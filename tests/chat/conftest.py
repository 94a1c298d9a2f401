import json
import logging
import shutil
import threading
from contextlib import ExitStack
from dataclasses import replace

import pytest
import torch
import uvicorn
from click.testing import CliRunner

import mmdialog
from mmdialog.assistant.example_prompts import example_prompts
from mmdialog.cli import main
from mmdialog.data.catalog import Catalog
from mmdialog.web.chat import chat_app
from mmdialog.web.server import listen, url_of
from mmdialog.web.worker import Worker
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
        products = Catalog(umd_run.folder / "catalog").products()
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
def command(monkeypatch):
    """Runs a command of the CLI, with these lines on its standard input."""
    monkeypatch.setattr(logging.getLogger("mmdialog"), "handlers", [])

    def invoke(*arguments, lines=()):
        given = "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
        return CliRunner().invoke(main, list(map(str, arguments)), given, catch_exceptions=False)

    return invoke


@pytest.fixture
def served():
    """Serves a run on a free loopback port, and gives its URL."""
    with ExitStack() as stack:

        def start(run, **options):
            worker = stack.enter_context(Worker(mmdialog.load(run)))
            openings = example_prompts(run, worker.assistant)
            worker.warm_up(openings)
            listener = stack.enter_context(listen("127.0.0.1", 0))
            app = chat_app(worker, openings, "127.0.0.1", **options)
            server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3))
            thread = threading.Thread(target=server.run, args=([listener],))
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return url_of(listener)

        yield start
