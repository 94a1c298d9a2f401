import json

import pytest
import sacrebleu
from click.testing import CliRunner

from mmdialog.cli import main


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")
    (tmp_path / "answers.txt").write_text("A man sits.\nI can't tell\n", encoding="utf-8")
    (tmp_path / "truth.txt").write_text("a man sits .\nhe is reading\n", encoding="utf-8")
    return lambda *options: CliRunner().invoke(main, ["score", "answers.txt", "truth.txt", *options])


def test_prints_the_protocol_with_the_scores(score):
    output = score().stdout
    assert output.startswith("Protocol: default. Answers: 2.\n")
    assert "exact_match  0.5000" in output


def test_json_has_the_metrics_as_top_level_keys(score):
    scores = json.loads(score("--json", "--metric", "non_answers").stdout)
    assert scores.pop("protocol") == "default"
    assert (scores["bleu1"], scores["rouge_l"], scores["non_answers"]) == (4 / 7, 0.5, 1)
    assert all(isinstance(value, float) for value in scores.values())


def test_an_unavailable_meteor_is_shown_with_its_remedy(score):
    assert "meteor       unavailable; Java is missing" in score("--protocol", "dstc7").stdout
    scores = json.loads(score("--protocol", "dstc7", "--json").stdout)
    assert "meteor" not in scores
    assert "Java" in scores["unavailable"]["meteor"]


def test_naming_a_metric_again_keeps_the_protocols_settings(score):
    assert score("--protocol", "dstc7", "--metric", "bleu").stdout == score("--protocol", "dstc7").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--protocol", "dtsc7"], "Did you mean 'dstc7'?"),
        (["--metric", "meteo"], "Did you mean 'meteor'?"),
        (["--metric", "recall"], "reads only texts"),
        (["--metric", "evaluate"], "give either `name` or `script`"),
    ],
)
def test_mistakes_take_one_line(score, options, message):
    result = score(*options)
    assert result.exit_code == 2
    assert message in result.stderr.splitlines()[-1]


ANSWERS = ["the dog jumps over a fence", "she reads a long book", "nobody says a word"]
REFERENCES = [
    ["a dog jumps over a fence", "she reads a book", "he says a word or two"],
    ["the dog jumps over it", "she is reading a long book", "nobody says anything"],
]


def scores_of(tmp_path, *contents):
    for number, content in enumerate(contents):
        (tmp_path / f"{number}.txt").write_text(content, encoding="utf-8")
    result = CliRunner().invoke(main, ["score", *(f"{tmp_path}/{n}.txt" for n in range(len(contents))), "--json"])
    return result.stderr if result.exit_code else json.loads(result.stdout)


@pytest.mark.parametrize(
    "references",
    [
        ["\n".join(REFERENCES[0]), "\n".join(REFERENCES[1]) + "\n\n \n"],
        ["\n".join(map("\t".join, zip(*REFERENCES, strict=True)))],
    ],
)
def test_several_references_score_as_in_sacrebleu(tmp_path, references):
    theirs = sacrebleu.corpus_bleu(ANSWERS, REFERENCES, lowercase=True).score / 100
    assert scores_of(tmp_path, "\n".join(ANSWERS), *references)["bleu4"] == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("answers", "references", "exact"),
    [
        ("a\nb\n\n\n", "c\nd\n\n\n", 0),
        ("a\nb\n\n \n", "a\nd", 0.5),
        ("a\nb", "a\nd\n\n", 0.5),
        ("a\n\n\n", "a\nd\n", 0.5),
        ("a\n\nb\n", "c\n\nd\n", 0),
        ('{"id": 1, "text": "a"}', '{"id": 1, "references": ["b", "a"]}', 1),
    ],
)
def test_a_blank_line_is_never_a_match(tmp_path, answers, references, exact):
    assert scores_of(tmp_path, answers, references)["exact_match"] == exact


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (["a\nb", "a\nb", "a"], "must cover the same answers"),
        (["a\nb", "a\tc\nb"], "line 1: a tab parts several references here, but line 2 has none"),
        (["a\nb", "1\ta\n2\tb"], "If that is an id"),
        (["x\ta\ny\tb", "x\ta\ny\tb"], "every line holds a tab"),
    ],
)
def test_references_that_could_be_read_in_two_ways_are_refused(tmp_path, contents, message):
    assert message in scores_of(tmp_path, *contents)
