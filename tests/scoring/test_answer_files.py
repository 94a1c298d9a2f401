import json

import pytest

from mmdialog import UserError
from mmdialog_plugins.answer_files.pairing import read_pairs


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def predictions(texts):
    return lines(*({"id": key, "text": text} for key, text in texts.items()))


def avsd(*videos):
    dialogs = [
        {"image_id": video, "dialog": [{"question": "?", "answer": answer} for answer in answers]}
        for video, *answers in videos
    ]
    return json.dumps({"version": "0.1", "dialogs": dialogs}, indent=2)


def coco(**captions):
    images = [{"id": number, "name": name} for number, name in enumerate(captions)]
    notes = [{"image_id": number, "caption": text} for number, texts in enumerate(captions.values()) for text in texts]
    return json.dumps({"images": images, "annotations": notes})


USER = {"speaker": "user", "text": "?"}


def system(text="", **more):
    return {"speaker": "system", "text": text, **more}


TRUTH = avsd(("A", "a0", "a1"), ("B", "b0"))
LAST = [("x1", ("a1",)), ("y0", ("b0",))]
EVERY = [("x0", ("a0",)), *LAST]


@pytest.fixture
def pair(tmp_path):
    def read(hypotheses, references, last_turn_only=False, encoding="utf-8"):
        (tmp_path / "answers").write_bytes(hypotheses.encode(encoding))
        (tmp_path / "truth").write_bytes(references.encode(encoding))
        pairs = read_pairs(tmp_path / "answers", tmp_path / "truth", last_turn_only=last_turn_only)
        return list(zip(pairs.hypotheses, pairs.references, strict=True))

    return read


@pytest.mark.parametrize(
    "hypotheses", [avsd(("B", "y0"), ("A", "x0", "x1")), predictions({"B:1": "y0", "A:3": "x1", "A:1": "x0"})]
)
def test_answers_are_matched_by_id_in_any_order(pair, hypotheses):
    assert pair(hypotheses, TRUTH) == EVERY
    assert pair(hypotheses, TRUTH, last_turn_only=True) == LAST


@pytest.mark.parametrize("hypotheses", [avsd(("B", "y0"), ("A", "x1")), predictions({"B": "y0", "A": "x1"})])
def test_one_answer_a_dialog_is_its_last(pair, hypotheses):
    assert pair(hypotheses, TRUTH) == LAST


@pytest.mark.parametrize(
    "references",
    [coco(A_1=["a1"], B_0=["b0"]), avsd(("A", "a0", ["a1"]), ("B", ["b0"])), avsd(("A", "a1"), ("B", "b0"))],
)
def test_history_is_not_scored_when_only_last_turns_have_references(pair, references):
    assert pair(avsd(("A", "a0", "x1"), ("B", "y0")), references) == LAST


def test_a_repeated_video_gets_a_suffix(pair):
    hypotheses = predictions({"A#2:1": "y", "A:1": "x"})
    for references in (avsd(("A", "a"), ("A", "b")), coco(A_0=["a"], B_0=["b"]).replace("B_0", "A_0")):
        assert pair(hypotheses, references) == [("x", ("a",)), ("y", ("b",))]


def test_dialogs_as_references_skip_turns_that_only_show_items(pair):
    dialog = {"id": "d", "turns": [USER, system(items=["1"]), USER, system("a", references=["a", "b"])]}
    for hypotheses in (predictions({"d:1": None, "d:3": "x"}), predictions({"d:3": "x"}), "x\n"):
        assert pair(hypotheses, lines(dialog)) == [("x", ("a", "b"))]


def test_a_runs_predictions_hold_their_own_references(pair):
    run = lines({"id": "d:1", "text": "x", "references": ["a"]}, {"id": "d:3", "text": "y", "references": []})
    assert pair(run, run) == [("x", ("a",))]


def test_predicted_replies_answer_the_last_user_turn(pair):
    dialogs = lines({"id": "shop:7", "turns": [USER, system("a"), USER, system("b"), system("c")]})
    assert pair(predictions({"shop:7": "x"}), dialogs) == [("x", ("b",))]
    with pytest.raises(UserError, match="no reference for the id 'd'"):
        pair(predictions({"d": "x"}), lines({"id": "d", "turns": [USER, system("a"), USER]}))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_plain_text_keeps_empty_lines_and_breaks_only_at_line_ends(pair, encoding):
    expected = [("[sighs] é\u2028x", ("a",)), ("", ("b",))]
    assert pair("[sighs] é\u2028x\r\n\r\n\r\n", "a\nb\n\n", encoding=encoding) == expected
    assert pair("x0\nx1\ny0", TRUTH, encoding=encoding) == EVERY
    assert pair("x1\ny0", TRUTH, last_turn_only=True, encoding=encoding) == LAST


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        (predictions({"A:1": "", "A:3": ""}), TRUTH, "no answer for the id 'B:1'"),
        (predictions({"A": "", "B": "", "C": "", "D": ""}), TRUTH, "no reference for the id 'C' and 1 more"),
        (avsd(("A", "x", "x", "x")), coco(A_1=["a"]), "no answer for the id 'A:3'.*no reference for the id 'A:5'"),
        (predictions({"A": ""}) * 2, TRUTH, "several answers with the id 'A'"),
        ("x\n\n", TRUTH, "has 2 answers, but .* has 3"),
        ("", TRUTH, "answers: this holds no answers"),
        (avsd(("A", "x", "__UNDISCLOSED__"), ("B", "y")), TRUTH, "answers: 1 of the answers are still __UNDIS"),
        (TRUTH, avsd(("A", "a", "__UNDISCLOSED__"), ("B", "b")), "truth: 1 of the answers are __UNDIS"),
        (coco(A_1=["a", "b"], B_0=["c"]), TRUTH, "Name it second"),
        (lines({"id": "A", "text": ""}, {"id": "B", "answer": "y"}), TRUTH, "line 2: text: this key is required"),
        (lines({"id": "A", "text": ""}, 7), TRUTH, "line 2: this should be a JSON object"),
        (TRUTH[:-9], TRUTH, "not valid JSON"),
        (TRUTH, coco(A=["a"]), "a name like <video>_<turn>"),
        (predictions({"d:1": "x"}), lines({"id": "d", "turns": [USER, system()]}), "has a reference text"),
    ],
)
def test_mistakes_are_named(pair, hypotheses, references, message):
    with pytest.raises(UserError, match=message):
        pair(hypotheses, references)


def test_a_table_is_not_mistaken_for_plain_text(tmp_path):
    (table := tmp_path / "answers.csv").write_text("A,x\n", encoding="utf-8")
    with pytest.raises(UserError, match="tables are not read"):
        read_pairs(table, table)


def test_the_real_dstc10_references(real_data):
    references = real_data / "avsd/dstc10/test_set4DSTC10-AVSD_multiref+reason.json"
    with pytest.raises(UserError, match="1804 of the answers are still __UNDISCLOSED__"):
        read_pairs(references.with_name("test_set4DSTC10-AVSD.json"), references)
