import json

import numpy as np
import pytest
from pydantic import ValidationError

from mmdialog import Findings, UserError
from mmdialog.data.store import open_store
from mmdialog_plugins.avsd import AvsdReader

HIDDEN = "__UNDISCLOSED__"


def video(image_id, *answers, **texts):
    exchanges = [{"question": f"question {number} ?", "answer": answer} for number, answer in enumerate(answers)]
    return {"image_id": image_id, "dialog": exchanges, **texts}


def coco(**answers):
    return {
        "images": [{"name": name, "id": number} for number, name in enumerate(answers, 1)],
        "annotations": [
            {"image_id": number, "caption": text} for number, texts in enumerate(answers.values(), 1) for text in texts
        ],
    }


def reader_of(**options):
    return AvsdReader(AvsdReader.Options(**options), Findings())


@pytest.fixture
def save(tmp_path):
    def write(name, content, encoding="utf-8"):
        file = tmp_path / f"{name}.json"
        content = {"version": "0.1", "dialogs": content} if isinstance(content, list) else content
        file.write_text(json.dumps(content, ensure_ascii=False), encoding=encoding)
        return file

    return write


@pytest.fixture
def store_of(registry):
    return lambda **options: open_store(AvsdReader.Options(**options), registry)


@pytest.fixture
def features(tmp_path):
    def add(*names):
        for name in names:
            (tmp_path / "features" / name).parent.mkdir(parents=True, exist_ok=True)
            np.save(tmp_path / "features" / name, np.ones((3, 2)))
        return tmp_path / "features"

    return add


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_questions_and_answers_keep_their_positions(save, encoding):
    file = save("train", [video("A", "", "a café", caption="a man eats", summary=" ")], encoding)
    (dialog,) = reader_of(train=file).read("train")
    assert (dialog.id, dialog.subject, dialog.texts) == ("A", "A", {"caption": "a man eats"})
    assert [(turn.speaker, turn.text) for turn in dialog.turns] == [
        ("user", "question 0 ?"),
        ("system", ""),
        ("user", "question 1 ?"),
        ("system", "a café"),
    ]


def test_a_repeated_video_gets_numbered_ids(save):
    file = save("train", [video("A", "x"), video(12345, 2, caption=None), video("A", "y"), video("A", "z")])
    dialogs = list(reader_of(train=file).read("train"))
    assert [(each.id, each.subject) for each in dialogs] == [("A", "A"), ("12345", "12345"), ("A#2", "A"), ("A#3", "A")]


def test_the_reason_is_never_read(save):
    hidden, known = video("A", HIDDEN), video("A", ["yes"])
    for each in (hidden, known):
        each["dialog"][0]["reason"] = [{"sentence": "giveaway"}]
    (dialog,) = reader_of(test=save("test", [hidden]), references=save("refs", [known]), protocol="dstc10").read("test")
    assert "giveaway" not in dialog.model_dump_json()


@pytest.mark.parametrize(
    "references",
    [
        coco(C_0=["unused"], B_b_0=["no"], A_1=["yes", "", "sure"]),
        [video("C", ["unused"]), video("B_b", ["no"]), video("A", "context", ["yes", "", "sure"])],
    ],
)
def test_references_are_matched_by_video(save, references):
    test = save("test", [video("A", "context", HIDDEN), video("B_b", HIDDEN)])
    reader = reader_of(test=test, references=save("refs", references), protocol="dstc7")
    replies = [[(turn.text, turn.references) for turn in dialog.turns[1::2]] for dialog in reader.read("test")]
    assert replies == [[("context", ()), ("", ("yes", "sure"))], [("", ("no",))]]
    assert reader.findings.lines() == ["Dialogs that have references but are not in the test file: 1 (such as C)"]


@pytest.mark.parametrize(
    ("last_answer", "references", "message"),
    [
        (HIDDEN, coco(B_1=["yes"]), "no references for the test dialog 'A'"),
        (HIDDEN, coco(A_1=[]), "no references for the test dialog 'A'"),
        (HIDDEN, [video("A", "context", HIDDEN)], "no references for the test dialog 'A'"),
        (HIDDEN, coco(A_0=["yes"]), "answer its question 1, but the test file withholds answer 2"),
        (HIDDEN, coco(A=["yes"]), r"images\.0\.name"),
        ("told", coco(A_1=["yes"]), f"'A' has no {HIDDEN} answer"),
    ],
)
def test_references_that_do_not_match_are_refused(save, last_answer, references, message):
    test = save("test", [video("A", "context", last_answer)])
    reader = reader_of(test=test, references=save("refs", references), protocol="dstc7")
    with pytest.raises(UserError, match=rf"refs\.json: .*{message}"):
        list(reader.read("test"))


def test_undisclosed_answers_that_cannot_be_scored_are_reported(save, store_of):
    store = store_of(
        train=save("train", [video("B", HIDDEN)]), test=save("test", [video("A", HIDDEN)]), protocol="dstc7"
    )
    note, *_, tally = store.findings.lines()
    assert "only writes submission.json" in note
    assert tally.startswith("Undisclosed answers in the train split")


@pytest.mark.parametrize("protocol", [{}, {"protocol": "default"}])
def test_protocols_that_score_every_answer_are_refused_even_with_a_cached_store(save, store_of, protocol):
    test = save("test", [video("A", "context", HIDDEN)])
    store_of(test=test, protocol="dstc7")
    with pytest.raises(UserError, match=r"test\.json: .*data\.protocol=dstc7"):
        store_of(test=test, **protocol)
    with pytest.raises(ValidationError, match=r"data\.protocol=dstc7"):
        AvsdReader.Options(test=test, references="refs.json", **protocol)


def test_references_need_a_test_file():
    with pytest.raises(ValidationError, match=r"Set data\.test too"):
        AvsdReader.Options(references="refs.json", protocol="dstc7")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text", "the top level: this should be a JSON object"),
        (coco(A_0=["yes"]), "dialogs: this key is required"),
        ([video("A", "x"), {"dialog": []}], r"dialogs\.1\.image_id: this key is required"),
        ([video("A", "x", ["y", "z"])], r"dialogs\.0\.dialog\.1\.answer: .*\n.*data\.references"),
        ([video("A", HIDDEN, "x")], r"dialogs\.0\.dialog\.0\.answer: only a dialog's last answer"),
    ],
)
def test_malformed_files_name_the_place(save, content, message):
    with pytest.raises(UserError, match=rf"train\.json: {message}"):
        list(reader_of(train=save("train", content)).read("train"))


def test_training_may_not_share_videos_and_validation_gives_way_to_test(save, store_of):
    test, valid = save("test", [video("A", "x")]), save("valid", [video("A", "y"), video("B", "y")])
    assert [dialog.id for dialog in store_of(valid=valid, test=test).dialogs("valid")] == ["B"]
    with pytest.raises(UserError, match=r"1 videos .* test split"):
        store_of(train=valid, test=test)


def test_streams_are_found_in_both_folders_and_missing_ones_are_counted(save, store_of, features):
    root = features("rgb/A.npy", "rgb_testset/B.npy", "rgb/C.npy", "rgb_testset/D.npy", "vggish/A.npy", ".cache/A.npy")
    train, test = ([video(name, "x") for name in names] for names in ("AB", "CD"))
    store = store_of(train=save("train", train), test=save("test", test), features=root)
    assert {each.id: each.streams for split in ("train", "test") for each in store.dialogs(split)} == {
        "A": {"rgb": str(root / "rgb/A.npy"), "vggish": str(root / "vggish/A.npy")},
        "B": {"rgb": str(root / "rgb_testset/B.npy")},
        "C": {"rgb": str(root / "rgb/C.npy")},
        "D": {"rgb": str(root / "rgb_testset/D.npy")},
    }
    assert store.findings.tallies["'vggish' streams that are missing"].count == 3


def test_the_cache_notices_new_features(save, store_of, features):
    train = save("train", [video("A", "x"), video("B", "x")])

    def streams_of_b(*added):
        return set(list(store_of(train=train, features=features(*added)).dialogs("train"))[1].streams)

    assert streams_of_b("rgb/A.npy", "rgb_testset/Z.npy") == set()
    assert streams_of_b("rgb_testset/B.npy") == {"rgb"}
    assert streams_of_b("flow/B.npy") == {"rgb", "flow"}


@pytest.mark.parametrize(
    ("folder", "message"), [("rgb", "has no subfolders"), ("absent", "no such folder"), (".", "None of the 1 'rgb'")]
)
def test_a_wrong_features_folder_is_refused(save, store_of, features, folder, message):
    with pytest.raises(UserError, match=message):
        store_of(train=save("train", [video("A", "x")]), features=features("rgb/Z.npy") / folder)


def test_a_submission_is_the_test_file_with_the_replies(save, store_of, tmp_path):
    options = {"test": save("test", [video("A", "context", HIDDEN, extra=1), video("A", HIDDEN)]), "protocol": "dstc7"}
    first, second = store_of(**options).examples("test").last_of_each_dialog()
    reader_of(**options).write({first.id: "one", second.id: ""}, tmp_path)
    assert json.loads((tmp_path / "submission.json").read_bytes()) == {
        "version": "0.1",
        "dialogs": [video("A", "context", "one", extra=1), video("A", "")],
    }


def official(real_data, challenge):
    folder = real_data / "avsd" / challenge
    return {"test": next(folder.glob("*AVSD.json")), "references": next(folder.glob("*ref*")), "protocol": challenge}


@pytest.mark.parametrize(("challenge", "count"), [("dstc7", 1710), ("dstc8", 1710), ("dstc10", 1804)])
def test_official_test_sets_have_six_references_for_each_last_answer(real_data, challenge, count):
    reader = reader_of(**official(real_data, challenge))
    assert [(each.turns[-1].text, len(each.turns[-1].references)) for each in reader.read("test")] == [("", 6)] * count
    assert not reader.findings.lines()


@pytest.mark.parametrize(("test", "references"), [("dstc7", "dstc8"), ("dstc8", "dstc10"), ("dstc10", "dstc7")])
def test_another_challenges_references_are_refused(real_data, test, references):
    reader = reader_of(**official(real_data, test) | {"references": official(real_data, references)["references"]})
    with pytest.raises(UserError, match="released with the test file"):
        list(reader.read("test"))


@pytest.mark.parametrize("challenge", ["dstc7", "dstc8"])
def test_the_official_baselines_answers_make_its_submission(real_data, tmp_path, challenge):
    baseline = json.loads((real_data / f"avsd/outputs/{challenge}-baseline.json").read_bytes())["dialogs"]
    replies = {
        f"{each['image_id']}:{2 * number + 1}": exchange["answer"]
        for each in baseline
        for number, exchange in enumerate(each["dialog"])
    }
    reader_of(**official(real_data, challenge)).write(replies, tmp_path)
    written = json.loads((tmp_path / "submission.json").read_bytes())["dialogs"]
    assert [{"image_id": each["image_id"], "dialog": each["dialog"]} for each in written] == baseline


def test_crossed_real_splits_are_refused_or_trimmed(real_data, store_of):
    paper, six = real_data / "avsd/paper-split", real_data / "avsd/six-ref-split"
    with pytest.raises(UserError, match="1,710 videos"):
        store_of(train=paper / "train.json", **official(real_data, "dstc7"))
    with pytest.raises(UserError, match="730 videos"):
        store_of(train=six / "train.json", test=paper / "test.json")
    store = store_of(valid=paper / "valid.json", test=six / "valid.json")
    assert store.manifest.splits["valid"].dialogs == 732 - 199


def test_the_dstc10_baselines_layout_gives_the_i3d_streams(save, store_of, features):
    files = [f"video_feats{place}_{stream}.npy" for place in ("/A_b", "_testset/B") for stream in ("rgb", "flow")]
    root = features(*files, "vggish/A_b.npy", "vggish_testset/B.npy")
    store = store_of(train=save("train", [video("A_b", "x")]), test=save("test", [video("B", "x")]), features=root)
    found = [dialog.streams for split in ("train", "test") for dialog in store.dialogs(split)]
    assert [each[name] for each in found for name in ("i3d_rgb", "i3d_flow")] == [str(root / each) for each in files]
    assert set(found[0]) == set(found[1]) == {"i3d_rgb", "i3d_flow", "vggish"}
