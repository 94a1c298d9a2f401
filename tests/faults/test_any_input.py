"""Seeded property tests: every ordinary spelling reads alike, and nothing else raises more than a UserError."""

import io
import json
from contextlib import suppress

import numpy as np
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from mmdialog import Findings, UserError, load_recipe
from mmdialog.core.overrides import parse_overrides
from mmdialog.core.recipe_yaml import read_yaml
from mmdialog.data import open_photo, read_dialogs
from mmdialog.data.preparing import StoreWriter
from mmdialog.data.streams import check_stream, read_stream
from mmdialog.data.word_vectors import read_word_vectors
from mmdialog_plugins.avsd import AvsdReader
from mmdialog_plugins.jsonl import JsonlReader
from mmdialog_plugins.mmd.reader import MmdReader
from mmdialog_plugins.tips_memory.tips import read_tips

seeded = settings(
    derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

WORD = st.text(st.characters(categories=["Ll", "Lo", "Nd"]), min_size=1, max_size=6) | st.sampled_from(["红色", "लाल"])
TEXT = st.lists(WORD | st.sampled_from(['"', "\\", "👍", "a\u2028b", "#", ":"]), min_size=1, max_size=3).map(" ".join)
NEWLINE = st.sampled_from(["\n", "\r\n"])
UNICODE = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
ODD = [
    None,
    True,
    -1,
    1.5,
    10**30,
    float("nan"),
    "",
    " ",
    "\0",
    "\ud800",
    "x" * 300,
    "../..",
    "~nobody-at-all/a",
    [],
    [[]],
    [None],
    {},
    {"": {}},
]


def save(file, text, encoding="utf-8", newline="\n"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.replace("\n", newline).encode(encoding))
    return file


@st.composite
def damaged(draw, content):
    """The bytes with a few spans replaced, and perhaps cut short."""
    content = bytearray(content)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, min(len(content), 400)))
        content[start : start + draw(st.integers(0, 3))] = draw(
            st.binary(max_size=3) | st.sampled_from([b"(", b"-", b'"'])
        )
    return bytes(content[: draw(st.none() | st.integers(0, len(content)))])


@st.composite
def misshapen(draw, value, odd=ODD):
    """The JSON value with one part, at any depth, replaced by an odd one."""
    if not (isinstance(value, dict | list) and value and draw(st.integers(0, 9)) < 9):
        return draw(st.sampled_from(odd))
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    changed = value.copy()
    changed[key] = draw(misshapen(value[key], odd))
    return changed


def bad_json(value):
    return misshapen(value).map(lambda each: json.dumps(each).encode()) | damaged(json.dumps(value).encode())


def jsonl_reader(file):
    return JsonlReader(JsonlReader.Options(train=file, shares={"valid": 0, "test": 0}), Findings())


def avsd_reader(file, **more):
    return AvsdReader(AvsdReader.Options(train=file, **more), Findings())


def mmd_reader(root):
    return MmdReader(MmdReader.Options(path=root), Findings())


@seeded
@given(st.lists(TEXT, min_size=2, max_size=2), UNICODE, NEWLINE, st.booleans(), st.sampled_from([None, 2]), st.data())
def test_dialogs_of_each_format_read_alike_in_any_spelling(tmp_path, texts, encoding, newline, escaped, indent, data):
    def saved(name, value):
        return save(
            tmp_path / name, f"\n{json.dumps(value, ensure_ascii=escaped, indent=indent)}\n\n", encoding, newline
        )

    name, space = data.draw(st.sampled_from([7, "7"])), data.draw(st.sampled_from(["", " "]))
    spelled = data.draw(st.sampled_from([str.lower, str.title, str.upper]))
    said = [(spelled(speaker), text + space) for speaker, text in zip(("user", "system"), texts, strict=True)]
    own = {"id": name, "turns": [{"speaker": speaker, "text": text, "items": None} for speaker, text in said]}
    video = {"image_id": name, "dialog": [{"question": said[0][1], "answer": said[1][1]}]}
    saved("dialogs/train/7.json", [{"speaker": speaker, "utterance": {"nlg": text}} for speaker, text in said])
    for reader in (
        jsonl_reader(saved("d é.jsonl", [own] if indent else own)),
        avsd_reader(saved("avsd.json", {"dialogs": [video]})),
        mmd_reader(tmp_path),
    ):
        [dialog] = reader.read("train")
        assert (dialog.id, [(turn.speaker, turn.text) for turn in dialog.turns]) == (
            "7",
            [("user", texts[0]), ("system", texts[1])],
        )


def prepare(reader, folder):
    with suppress(UserError):
        StoreWriter(reader(), folder).write()


TURN = {"speaker": "user", "text": "a", "images": ["a.png", "b.png"], "references": ["b"], "tag": "c"}


@settings(seeded, max_examples=100)
@given(bad_json({"id": "a", "texts": {"a": "b"}, "streams": {"s": "s.npy"}, "subject": "a", "turns": [TURN]}))
def test_any_jsonl_is_prepared_or_refused(tmp_path, content):
    Image.new("RGB", (2, 2)).save(tmp_path / "a.png")
    np.save(tmp_path / "s.npy", np.ones((1, 1)))
    (tmp_path / "d.jsonl").write_bytes(content)
    prepare(lambda: jsonl_reader(tmp_path / "d.jsonl"), tmp_path)


@pytest.mark.parametrize(
    "line", ['{"id": ' + "9" * 5000 + "}", "[" * 100_000, "3", '{"turns": [], "texts": {"\\ud800": ""}}'], ids=len
)
def test_json_that_python_itself_balks_at_is_refused(tmp_path, line):
    with pytest.raises(UserError, match="line 1"):
        list(read_dialogs(save(tmp_path / "d.jsonl", line)))


AVSD = {"dialogs": [{"image_id": "V", "caption": "a", "dialog": [{"question": "a", "answer": "__UNDISCLOSED__"}]}]}
COCO = {"images": [{"id": 1, "name": "V_0"}], "annotations": [{"image_id": 1, "caption": "a"}]}


@settings(seeded, max_examples=100)
@given(st.tuples(st.just("test"), bad_json(AVSD)) | st.tuples(st.just("references"), bad_json(COCO)))
def test_any_avsd_files_are_prepared_or_refused(tmp_path, change):
    files = {
        name: save(tmp_path / f"{name}.json", json.dumps(each))
        for name, each in {"test": AVSD, "references": COCO}.items()
    }
    files[change[0]].write_bytes(change[1])
    (tmp_path / "features/video").mkdir(parents=True, exist_ok=True)
    np.save(tmp_path / "features/video/V.npy", np.ones((1, 1)))
    prepare(lambda: avsd_reader(None, protocol="dstc7", features=tmp_path / "features", **files), tmp_path)


SHOWN = {"nlg": "a", "images": ["u"], "false images": ["v"]}
MMD = {
    "dialogs/train/1.json": [
        {"speaker": each, "question-type": "a", "utterance": SHOWN} for each in ("user", "system")
    ],
    "products/1.json": {"name": "a", "taxonomy": "a/b", "image_filename": "u", "color": "red", "price": 3},
}


@settings(seeded, max_examples=100)
@given(st.one_of(st.tuples(st.just(name), bad_json(value)) for name, value in MMD.items()))
def test_any_mmd_files_are_prepared_or_refused(tmp_path, change):
    for name, value in MMD.items():
        save(tmp_path / name, json.dumps(value))
    save(tmp_path / "url2img.txt", "u u.jpg")
    (tmp_path / change[0]).write_bytes(change[1])
    prepare(lambda: mmd_reader(tmp_path), tmp_path)


def npy_of(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


@seeded
@given(
    st.lists(st.integers(0, 99), min_size=6, max_size=6),
    st.sampled_from(["<f2", "<f4", ">f4", "<f8", "u1", "<i8"]),
    st.sampled_from("CF"),
)
def test_a_stream_reads_alike_in_any_number_format(tmp_path_factory, values, dtype, order):
    file, frames = tmp_path_factory.mktemp("stream") / "a.npy", np.reshape(values, (2, 3))
    np.save(file, frames.astype(dtype, order))
    assert (check_stream(str(file)), read_stream(str(file)).tolist()) == (3, frames.tolist())


@pytest.mark.filterwarnings("ignore")
@settings(seeded, max_examples=100)
@given(damaged(npy_of(np.ones((2, 3)))) | st.sampled_from([npy_of(np.full((1, 1), 1e300)), b""]))
def test_any_stream_is_finite_in_float32_or_refused(tmp_path, content):
    (tmp_path / "a.npy").write_bytes(content)
    with suppress(UserError):
        check_stream(str(tmp_path / "a.npy"))
        assert np.isfinite(read_stream(str(tmp_path / "a.npy")).astype(np.float32)).all()


def encoded(photo, kind, **options):
    photo.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


@seeded
@given(
    st.binary(min_size=18, max_size=18),
    st.sampled_from(["PNG", "TIFF", "BMP", "WEBP", "GIF"]),
    st.sampled_from(["RGB", "RGBA", "P"]),
)
def test_a_photo_reads_alike_in_any_lossless_format_and_under_any_suffix(tmp_path, pixels, kind, mode):
    photo = Image.frombytes("RGB", (3, 2), pixels)
    (tmp_path / "a.jpg").write_bytes(
        encoded(photo.quantize() if mode == "P" else photo.convert(mode), kind, lossless=True)
    )
    assert open_photo(tmp_path / "a.jpg", 3).crop((0, 0, 3, 2)).tobytes() == pixels


def turned(kind):
    (exif := Image.Exif())[0x0112] = 6
    return encoded(Image.linear_gradient("L").resize((8, 4)).convert("RGB"), kind, exif=exif)


@pytest.mark.filterwarnings("ignore")
@settings(seeded, max_examples=150)
@given(st.one_of(damaged(turned(kind)) for kind in ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")))
def test_any_photo_is_a_picture_or_refused(tmp_path, content):
    (tmp_path / "a.jpg").write_bytes(content)
    with suppress(UserError):
        assert np.asarray(open_photo(tmp_path / "a.jpg", 4)).shape == (4, 4, 3)


@seeded
@given(
    st.dictionaries(WORD, st.lists(st.floats(-9, 9), min_size=2, max_size=2), min_size=1, max_size=3),
    st.sampled_from([" ", "\t"]),
    st.sampled_from(["", "\n", "3 2\n"]),
    st.sampled_from(["utf-8", "utf-8-sig"]),
    NEWLINE,
)
def test_word_vectors_read_alike_in_any_spelling(tmp_path, vectors, gap, header, encoding, newline):
    lines = "".join(gap.join([word, *map(repr, vector), "\n"]) for word, vector in vectors.items())
    file = save(tmp_path / "glove.txt", header + lines, encoding, newline)
    assert read_word_vectors(file, ["3", *vectors], 2) == dict(enumerate(vectors.values(), 1))


@seeded
@given(
    st.lists(st.tuples(WORD, WORD, st.integers(1, 999)), min_size=1, max_size=3),
    st.sampled_from([",", " , ", ";", "\t"]),
    st.sampled_from(["{}", '"{}"']),
    UNICODE,
    NEWLINE,
)
def test_tips_read_alike_in_any_spelling(tmp_path, tips, gap, cell, encoding, newline):
    plain = read_tips(save(tmp_path / "tips.txt", "\n".join(",".join(map(str, tip)) for tip in tips)))
    lines = "".join(f"{gap.join(map(cell.format, tip))}\n\n" for tip in tips)
    assert read_tips(save(tmp_path / "tips.txt", lines, encoding, newline)) == plain
    assert [tip[2] for tip in plain] == [tip[2] for tip in tips]


@settings(seeded, max_examples=60)
@given(damaged(b"a 1 2\na,b,3\n") | st.sampled_from([b"a nan 1", b"a 1e39 1", b"a,b,1e39", b"a,b,1e-50"]))
def test_any_word_vectors_and_tips_are_finite_or_refused(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content)
    with suppress(UserError):
        assert np.isfinite(np.float32(read_word_vectors(tmp_path / "a.txt", ["a"], 2)[0])).all()
    with suppress(UserError):
        assert np.isfinite(np.log(np.float32([tip[2] for tip in read_tips(tmp_path / "a.txt")]))).all()


SCALAR = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT
TREE = st.dictionaries(WORD, st.recursive(SCALAR, lambda inner: st.lists(inner, max_size=2), max_leaves=3), max_size=3)


@seeded
@given(TREE, st.booleans(), st.booleans(), UNICODE, NEWLINE)
def test_yaml_and_overrides_read_alike_in_any_spelling(tmp_path, tree, flow, escaped, encoding, newline):
    text = yaml.safe_dump({"a": tree}, default_flow_style=flow, allow_unicode=not escaped)
    assert read_yaml(save(tmp_path / "r.yaml", f"# A comment\n\n---\n{text}", encoding, newline)) == {"a": tree}
    overrides = [f" a.{key} = {yaml.safe_dump([value], default_flow_style=True)[1:-2]}" for key, value in tree.items()]
    assert parse_overrides(["a={}", *overrides]) == {"a": tree}


def test_escaped_halves_of_a_character_are_joined_or_refused(registry):
    assert parse_overrides([f"a={json.dumps('👍')}"]) == {"a": "👍"}
    for override in ('data.type="\\ud800"', "data.type=\udcff", "data.\udcff=1"):
        with pytest.raises(UserError):
            load_recipe("hred", [override], registry)


def test_a_merge_key_reads_as_yaml_defines_it(tmp_path):
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\nd: {<<: *a}"
    assert read_yaml(save(tmp_path / "r.yaml", text)) == yaml.safe_load(text)


RECIPE = {
    "extends": "hred",
    "data": {"type": "jsonl", "train": "a.jsonl", "catalog": {"path": "a.csv", "taxonomy": ["a"]}},
    "model": {"decoders": {"text": {"type": "rnn", "inputs": ["context"]}}, "history": {"window": 2}},
    "train": {"phases": [{"name": "a", "overrides": {"train.epochs": 1}}]},
    "test": {"metrics": ["bleu"]},
}
ODD_YAML = [
    "!!bool x",
    "!!float ''",
    "!!int ''",
    "0x" + "f" * 5000,
    "*a",
    "{[a]: 1}",
    "{<<: 1}",
    '"\\U99999999"',
    "1:2:3",
    "=",
]


@settings(seeded, max_examples=100)
@given(bad_json(RECIPE))
def test_any_recipe_is_read_or_refused(tmp_path, registry, content):
    (tmp_path / "r.yaml").write_bytes(content)
    with suppress(UserError):
        load_recipe(tmp_path / "r.yaml", [], registry)


@settings(seeded, max_examples=100)
@given(
    st.sampled_from(["train.epochs", "data", "data.type", "data.catalog.path", "test.metrics", "a." * 2000 + "a", ""]),
    st.sampled_from(ODD_YAML + [json.dumps(each) for each in ODD]) | st.text(max_size=8),
)
def test_any_override_is_read_or_refused(registry, key, value):
    with suppress(UserError):
        load_recipe("hred", [f"{key}={value}"], registry)
