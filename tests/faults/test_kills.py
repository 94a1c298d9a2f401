"""Signals to real processes, and processes that start together."""

import json
import signal
import sys
from functools import partial

import numpy as np
import pytest

from mmdialog import ExtractorFile
from mmdialog_plugins.video.audio import Audio
from tests.faults.processes import Command, before_call, context, die_at_each_new_place
from tests.tiny import small_baseline, write_shop

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="it needs fork and SIGKILL")]

PREPARING = "mmdialog.data.preparing:StoreWriter._count"
TRAINING = "mmdialog.training.loop:Trainer._step"
TESTING = "mmdialog.assistant.search:CatalogSearch.rank"
VARYING = {"log.txt", "metrics.json", "report.html", "checkpoint.safetensors", "product_vectors.safetensors"}
"""They hold times, or metadata in no fixed order."""


def contents(run):
    files = (file for file in run.rglob("*") if file.is_file())
    return {file.relative_to(run).as_posix(): file.name in VARYING or file.read_bytes() for file in files}


def untimed_metrics(run):
    return json.loads((run / "metrics.json").read_text()) | {"timing": None}


def with_everything(folder):
    """KMD has a second phase. MMI adds a run in a subfolder, and a stream from `features` its extractor."""
    overrides = small_baseline("kmd", write_shop(folder))
    np.save(folder / "sound.npy", np.random.default_rng(0).random((3, 4)))
    ExtractorFile.of_features(folder).write(Audio.Options())
    for file in folder.glob("*.jsonl"):
        file.write_text(file.read_text().replace('"turns"', '"streams": {"sound": "sound.npy"}, "turns"'))
    return [
        *overrides,
        "model.grounding.encoders.sound={type: temporal_attention, query: context, projection: 4}",
        "model.decoders.text={inputs: [context, tips, sound], dropout: 0.3}",
        "model.reranker={type: mmi, n_best: 2, grid_step: 0.5}",
        "model.words.max_length=6",
        "train={epochs: 1, batch_size: 10, checkpoint_minutes: 0}",
        "decode={beam: 2, keywords: 0.5}",
    ]


def test_a_run_that_is_killed_in_every_write_and_every_phase_ends_with_the_same_bits(tmp_path):
    command = "run", "kmd", *with_everything(tmp_path / "shop")
    assert Command(tmp_path / "whole", *command).wait()[0] == 0
    (journal := tmp_path / "kills.txt").touch()
    setup = partial(die_at_each_new_place, journal, {PREPARING: 9, TRAINING: 2, TESTING: 1})
    while (ending := Command(tmp_path / "killed", *command, setup=setup).wait())[0] == -signal.SIGKILL:
        pass
    assert ending[0] == 0, ending[1]
    places = [PREPARING, TRAINING, TESTING, "/encoded/", "/fit-", "kmd/catalog", "kmd/extractors", "product_vectors"]
    places += [f"kmd/{each}/checkpoint.safetensors 2" for each in ("phases/0", "phases/1", "reverse/phases/1")]
    assert [place for place in [*places, "metrics.json"] if place not in journal.read_text()] == []
    whole, killed = (tmp_path / name / "runs/kmd" for name in ("whole", "killed"))
    assert list(killed.parent.iterdir()) == [killed]
    assert {"weights.safetensors", "extractors/sound.json", "catalog/photos/0/1.png"} <= contents(whole).keys()
    assert contents(killed) == contents(whole)
    assert untimed_metrics(killed) == untimed_metrics(whole)


def test_ctrl_c_and_sigterm_say_how_to_resume_in_every_phase(tiny_shop, tmp_path):
    for place, number in (PREPARING, 5), (TRAINING, 2), (TESTING, 1):
        for stop in signal.SIGINT, signal.SIGTERM:
            setup = partial(before_call, place, number, partial(signal.raise_signal, stop))
            status, output = Command(tmp_path, "run", "umd", *tiny_shop, setup=setup).wait()
            assert (status, output.count("Repeat the command to resume.")) == (1, 1), output
            assert ("Stopped and saved" in output) == (place == TRAINING)
            assert not list(tmp_path.rglob("*.partial"))
    assert Command(tmp_path, "run", "umd", *tiny_shop).wait()[0] == 0


def meet_then_hold(start, refused):
    """Both claim a folder at one moment. The one that gets it trains only once the other has been turned away."""
    before_call("mmdialog.experiments.running.claim_named", 1, partial(start.wait, 100))
    before_call(TRAINING, 1, partial(refused.wait, 100))
    before_call("click.exceptions.Exit", 1, refused.set)


def test_of_two_processes_that_start_together_on_an_empty_cache_one_writes_the_run(tiny_shop, tmp_path):
    setup = partial(meet_then_hold, context().Barrier(2), context().Event())
    both = [Command(tmp_path, "run", "umd", *tiny_shop, setup=setup) for _ in range(2)]
    (won, _), (lost, message) = sorted(each.wait() for each in both)
    assert (won, lost) == (0, 2)
    assert "Another process is writing runs/umd" in message
    assert [each.name for each in (tmp_path / "runs").iterdir()] == ["umd"]
    assert len(list(tmp_path.glob("cache/stores/*/*/manifest.json"))) == 1
