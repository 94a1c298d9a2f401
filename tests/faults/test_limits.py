"""Each stated limit gives a short refusal, wherever the input comes in."""

import json
import logging
import struct
import sys
import zlib
from functools import partial

import numpy as np
import pytest
from click.testing import CliRunner

import mmdialog
from mmdialog import Dialog, Findings, UserError
from mmdialog.cli import main
from mmdialog.core import dialog as limits
from mmdialog.data import open_photo, read_dialogs
from mmdialog.data.preparing import StoreWriter
from mmdialog.data.streams import MAX_FRAMES, check_stream
from mmdialog.experiments.checking import check
from mmdialog_plugins.avsd import AvsdReader
from mmdialog_plugins.jsonl import JsonlReader
from mmdialog_plugins.mmd.reader import MmdReader
from mmdialog_plugins.video.clips import open_clip
from tests.faults.processes import Command
from tests.tiny import user
from tests.video.clips import sliding_square, write_clip

HELLO = {"speaker": "user", "text": "hello"}
SIZED = {
    "turns": (limits.MAX_TURNS, lambda size: {"turns": [HELLO] * size}),
    "turns.0.text": (limits.MAX_TURN_CHARACTERS, lambda size: {"turns": [HELLO | {"text": "é" * size}]}),
    "turns.0.images": (limits.MAX_SHOWN, lambda size: {"turns": [HELLO | {"images": ["a.jpg"] * size}]}),
    "turns.0.items": (limits.MAX_SHOWN, lambda size: {"turns": [HELLO | {"items": ["a"] * size}]}),
    "turns.0.negatives": (limits.MAX_NEGATIVES, lambda size: {"turns": [HELLO | {"negatives": ["a"] * size}]}),
    "turns.0.references": (limits.MAX_REFERENCES, lambda size: {"turns": [HELLO | {"references": ["a"] * size}]}),
    "texts.caption": (limits.MAX_NAMED_TEXT_CHARACTERS, lambda size: {"turns": [], "texts": {"caption": "a" * size}}),
}
TOO_LONG = "a" * (limits.MAX_TURN_CHARACTERS + 1)


@pytest.mark.parametrize("key", SIZED)
def test_a_dialog_at_a_limit_is_read_and_one_past_it_is_named(tmp_path, key):
    most, make = SIZED[key]
    (tmp_path / "d.jsonl").write_text(f"{json.dumps(make(most))}\n{json.dumps(make(most + 1))}")
    with pytest.raises(UserError, match=rf"d\.jsonl, line 2: {key}: {most + 1:,} \w+, but the limit is {most:,}"):
        list(read_dialogs(tmp_path / "d.jsonl"))


def test_the_limits_hold_for_avsd_mmd_and_anyones_reader(tmp_path):
    dialog = {"image_id": "V", "dialog": [{"question": "why ?", "answer": TOO_LONG}]}
    (tmp_path / "a.json").write_text(json.dumps({"dialogs": [dialog]}))
    with pytest.raises(UserError, match=r"a\.json, dialog V: turns\.1\.text: 20,001 characters"):
        list(AvsdReader(AvsdReader.Options(train=tmp_path / "a.json"), Findings()).read("train"))

    (tmp_path / "dialogs/train").mkdir(parents=True)
    for name, text in {"long": TOO_LONG, "short": "hi"}.items():
        (tmp_path / f"dialogs/train/{name}.json").write_text(
            json.dumps([{"speaker": "user", "utterance": {"nlg": text}}])
        )
    mmd = MmdReader(MmdReader.Options(path=tmp_path), Findings())
    assert [each.id for each in mmd.read("train")] == ["short"]
    assert "long.json: turns.0.text: 20,001 characters" in mmd.findings.lines()[-1]

    other = JsonlReader(JsonlReader.Options(), Findings())
    other.read = lambda split: [Dialog(id="7", turns=[user(TOO_LONG)])]
    with pytest.raises(UserError, match=r"Dialog 7 of the test split: turns\.0\.text"):
        StoreWriter(other, tmp_path).write()


def test_python_gets_the_same_refusal_and_an_answer_at_the_limits(umd_run):
    assistant = mmdialog.load(umd_run.folder)
    with pytest.raises(UserError, match=r"The dialog: turns\.0\.text: 20,001 characters"):
        assistant.reply([user(TOO_LONG)])
    assert assistant.reply([user("a " * 10_000, items=["boot-red"] * limits.MAX_SHOWN)] * 10).text


def test_contexts_that_a_length_setting_cuts_are_counted_as_the_model_reads_them(tiny_shop, registry):
    def cuts(*more):
        lines = check("umd", [*tiny_shop, "model.words.max_length=7", *more], registry, False)[0]
        return "\n".join(line for line in lines if "cut at 7 words" in line)

    assert cuts() == ""
    joined = cuts("model.history={unit: flat, window: null}")
    for split, count in {"Training": 20, "Validation": 6, "Test": 8}.items():
        assert f"{split} replies whose context has a text cut at 7 words (model.words.max_length): {count} (" in joined


def test_predict_reports_what_it_cuts_and_refuses_what_is_past_a_limit(umd_run, tmp_path, monkeypatch):
    def predict(*texts):
        (tmp_path / "d.jsonl").write_text(json.dumps([{"turns": [HELLO | {"text": text}]} for text in texts]))
        return CliRunner().invoke(main, ["predict", str(umd_run.folder), str(tmp_path / "d.jsonl")])

    monkeypatch.setattr(logging.getLogger("mmdialog"), "handlers", [])
    result = predict("red " * 30, "red " * 31)
    assert len(result.stdout.splitlines()) == 2
    assert "cut at 30 words (model.words.max_length): 1 (such as 2:1)" in result.stderr
    assert "entry 1: turns.0.text: 20,001 characters" in predict(TOO_LONG).stderr


def png_of(width, height):
    """A whole, black PNG, which is small on disk."""

    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes((1 + width // 8) * height), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def refusals_under_a_memory_cap(folder):
    import resource

    registry = mmdialog.load_registry()
    readers = {
        ".png": partial(open_photo, size=8),
        ".mkv": lambda file: open_clip(file).__enter__(),
        ".npy": check_stream,
        ".jsonl": lambda file: list(read_dialogs(file)),
        ".yaml": lambda file: mmdialog.load_recipe(file, [], registry),
    }
    import av  # noqa: F401  Its libraries would count towards the cap.

    with open("/proc/self/statm") as sizes:
        cap = int(sizes.read().split()[0]) * resource.getpagesize() + 250_000_000
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    for file in folder.glob("*.*"):
        with pytest.raises(UserError) as refusal:
            readers[file.suffix](file)
        print(f"{file.name} => {refusal.value}", flush=True)
    sys.exit(0)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_each_limit_refuses_within_a_quarter_of_a_gigabyte(tmp_path):
    (folder := tmp_path / "files").mkdir()
    (folder / "chain").mkdir()
    for number in range(50):
        (folder / f"chain/{number}.yaml").write_text(f"extends: {number + 1}.yaml")
    nine_fold = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(4))
    hidden_bomb = "? [&b0 [1], " + "".join(f"&b{n + 1} [{f'*b{n}, ' * 9}], " for n in range(20)) + "]\n: 1"
    files = {
        "wide.png": (png_of(9000, 9000), "at most 80,000,000 pixels"),
        "vast.png": (png_of(40_000, 40_000), "at most 80,000,000 pixels"),
        "turn.jsonl": (json.dumps(SIZED["turns.0.text"][1](5_000_000)), "the limit is 20,000"),
        "turns.jsonl": (json.dumps(SIZED["turns"][1](50_000)), "the limit is 1,000"),
        "line.jsonl": ('{"id": "', "at most 50,000,000 characters"),
        "size.yaml": ("# ", "at most 1,000,000 characters"),
        "aliases.yaml": (f"{nine_fold}b: [{'*a4, ' * 10_000}]", "100,000 values"),
        "copies.yaml": (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 10_000}]", "with its aliases written out"),
        "key.yaml": (hidden_bomb, "a key is a name"),
        "nested.yaml": ("a: " + "[" * 50 + "]" * 50, "nested 32 deep"),
        "cycle.yaml": ("extends: cycle.yaml", "extends itself"),
        "chain.yaml": ("extends: chain/0.yaml", "extend others 32 deep"),
    }
    for name, (content, _) in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    for name in ("line.jsonl", "size.yaml"):
        with (folder / name).open("ab") as sparse:
            sparse.truncate(2_000_000_000)
    write_clip(folder / "long.mkv", sliding_square(count=2), times=[0, 3600])
    np.save(folder / "long.npy", np.zeros((MAX_FRAMES + 1, 1), np.float16))
    expected = {name: message for name, (_, message) in files.items()}
    expected |= {"long.mkv": "at most 30 minutes", "long.npy": "1 to 100,000 frames"}

    status, output = Command(tmp_path, setup=partial(refusals_under_a_memory_cap, folder)).wait()
    refusals = dict(line.split(" => ") for line in output.splitlines() if " => " in line)
    assert status == 0, output
    assert {name: refusals[name] for name, message in expected.items() if message not in refusals[name]} == {}
