import os
import shutil
import subprocess
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError

from mmdialog import Findings
from mmdialog.data.store import open_store
from mmdialog_plugins.scenes import ScenesReader
from mmdialog_plugins.scenes.facts import FACTS

CHANCE = 1 / 8
each_fact = pytest.mark.parametrize("fact", FACTS, ids=lambda fact: fact.answer)


def read(split, **options):
    return list(ScenesReader(ScenesReader.Options(**options), Findings()).read(split))


def content(dialogs):
    return [(each.turns, each.texts, [Path(file).read_bytes() for file in each.streams.values()]) for each in dialogs]


def values_of(fact, dialogs):
    answers = [fact.answer.format(value) for value in fact.values]
    return np.array([answers.index(turn.text) for each in dialogs for turn in each.turns if turn.text in answers])


def probe(fact, splits, stream, pool):
    """How often the nearest class mean of the pooled training streams gives the test answer."""
    train, test = (np.array([pool(np.load(each.streams[stream]).astype(float)) for each in split]) for split in splits)
    known, wanted = (values_of(fact, split) for split in splits)
    means = np.array([train[known == value].mean(0) for value in range(len(fact.values))])
    return np.mean(np.linalg.norm(test[:, None] - means, axis=2).argmin(1) == wanted)


def whole(frames):
    return frames.mean(0)


@pytest.fixture(scope="module")
def splits():
    """Two seeds, which shows as well that what is learnt on one holds on another."""
    return read("train", dialogs=500), read("train", dialogs=300, seed=2)


def test_the_store_has_three_splits_and_says_that_they_are_generated(registry):
    store = open_store(ScenesReader.Options(dialogs=30), registry)
    assert {name: split.dialogs for name, split in store.manifest.splits.items()} == {
        "train": 30,
        "valid": 4,
        "test": 6,
    }
    assert store.manifest.splits["train"].sources["stream"].keys() == {"appearance", "motion", "audio"}
    assert store.manifest.splits["train"].sources["text"].keys() == {"caption"}
    assert len(store.manifest.subjects["train"]) == 30
    (note,) = store.findings.lines()
    assert "generated" in note


def test_streams_have_the_asked_shapes():
    dialogs = read("train", dialogs=20, widths={"audio": 5}, frames=(6, 8))
    for stream, width in {"appearance": 64, "motion": 64, "audio": 5}.items():
        assert {np.load(each.streams[stream]).shape for each in dialogs} == {(6, width), (7, width), (8, width)}


@pytest.mark.parametrize("options", [{"frames": (9, 8)}, {"frames": (2, 8)}, {"widths": {"smell": 8}}, {"seed": -1}])
def test_impossible_options_are_refused(options):
    with pytest.raises(ValidationError):
        ScenesReader.Options(**options)


@each_fact
def test_a_fact_is_asked_once_in_varied_words_and_tagged_with_its_stream(splits, fact):
    wordings, positions = set(), set()
    for dialog in splits[0]:
        (position,) = [index for index, turn in enumerate(dialog.turns) if turn.text in fact.questions]
        reply = dialog.turns[position + 1]
        assert reply.text in map(fact.answer.format, fact.values)
        assert reply.tag == fact.stream
        wordings.add(dialog.turns[position].text)
        positions.add(position)
    assert wordings == set(fact.questions)
    assert len(positions) == len(FACTS)


def test_no_answer_or_caption_hints_at_another_answer(splits):
    dialogs = [*splits[0], *splits[1]]
    captions = np.unique([each.texts["caption"] for each in dialogs], return_inverse=True)[1]
    for one, other in combinations([captions, *(values_of(fact, dialogs) for fact in FACTS)], 2):
        pairs, first, second = Counter(zip(one, other, strict=True)), Counter(one), Counter(other)
        expected = {(a, b): first[a] * second[b] / len(dialogs) for a in first for b in second}
        chi_square = sum((pairs[pair] - count) ** 2 / count for pair, count in expected.items())
        assert chi_square < 95  # The 99.99th percentile for 49 degrees of freedom.


@each_fact
def test_a_fact_can_be_read_from_its_own_stream_only(splits, fact):
    def at_the_right_time(frames):
        half = len(frames) // 2
        return whole({"early": frames[:half], "late": frames[half:], "any time": frames}[fact.when])

    for stream in ("appearance", "motion", "audio"):
        accuracy = probe(fact, splits, stream, at_the_right_time)
        assert accuracy > 0.9 if stream == fact.stream else accuracy == pytest.approx(CHANCE, abs=0.07)


@pytest.mark.parametrize("fact", [fact for fact in FACTS if fact.when != "any time"], ids=lambda fact: fact.answer)
def test_order_needs_attention_which_needs_no_frame_numbers(splits, fact):
    streams = [np.load(each.streams[fact.stream]).astype(float) for each in splits[0]]
    clock = np.mean([frames[-1] - frames[0] for frames in streams], axis=0)
    query = clock / np.linalg.norm(clock) * (1 if fact.when == "late" else -1)

    def attended(frames):
        return np.average(frames, axis=0, weights=np.exp(2 * np.tanh(frames @ query)))

    assert probe(fact, splits, fact.stream, whole) < 0.65
    assert probe(fact, splits, fact.stream, attended) > 0.9


def test_seeds_and_splits_differ_and_more_dialogs_only_add():
    scenes = content(read("train", dialogs=4))
    assert content(read("train", dialogs=6))[:4] == scenes
    assert not any(scene in scenes for scene in content([*read("test", dialogs=4), *read("train", dialogs=4, seed=2)]))


def test_another_process_generates_the_same_files(tmp_path):
    script = (
        "from mmdialog import Findings; from mmdialog_plugins.scenes import ScenesReader as Reader;"
        "Reader(Reader.Options(dialogs=3), Findings()).read('train')"
    )
    environment = os.environ | {"MMDIALOG_CACHE": str(tmp_path), "PYTHONHASHSEED": "7"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    ours = Path(read("train", dialogs=3)[0].streams["audio"]).parents[1]
    theirs = tmp_path / "generated" / ours.name
    for file in ours.rglob("*.*"):
        assert file.read_bytes() == (theirs / file.relative_to(ours)).read_bytes()


def test_files_are_written_once_and_again_after_their_deletion(registry):
    def first_file():
        store = open_store(ScenesReader.Options(dialogs=2), registry)
        return Path(next(store.dialogs("train")).streams["audio"])

    file = first_file()
    written = file.stat().st_mtime_ns
    assert Path(read("train", dialogs=2, protocol="dstc7")[0].streams["audio"]).stat().st_mtime_ns == written
    shutil.rmtree(file.parents[1])
    assert first_file().is_file()
