import ast
import json
import random
import shutil

import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from mmdialog.scoring.scorer import Scoring, reduce
from mmdialog_plugins.answer_files.pairing import read_pairs
from mmdialog_plugins.dstc_protocols.ptb import ptb_tokens

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="Java is missing")

RAW = {
    "": "",
    "...": "",
    "Yes, he's THERE.": "yes he 's there",
    "I can't tell; I cannot.": "i ca n't tell i can not",
    "He doesn 't, it\u2019s gonna rain": "he doesn t it 's gon na rain",
    "A cup (or [two])?!": "a cup -lrb- or -lsb- two -rsb- -rrb- ?!",
    "It is $1,000.50, 5% or 3rd at 10:30pm": "it is $ 1,000.50 5 % or 3rd at 10:30 pm",
    "About 3 1/2 feet": "about 3\xa01/2 feet",
    "\"Hi,\" says the dogs' 'owner'": "hi says the dogs owner",
    "Mr. Li's t-shirt and/or hat, etc.": "mr. li 's t-shirt and/or hat etc.",
    "he leaves.then she sits -- no. 5, no.": "he leaves.then she sits no. 5 no",
    "Plan B. The café <unk> :) \U0001f600": "plan b the café <unk> :-rrb-",
    "one\ntwo ||| three": "one two | | | three",
}


def java_tokenised(texts):
    # A neutral line parts the texts, because Java lets one line's last token depend on the next line.
    lines = PTBTokenizer().tokenize({n: [{"caption": text}, {"caption": "x"}] for n, text in enumerate(texts)})
    return [lines[number][0] for number in range(len(texts))]


def tokenised(texts):
    return [" ".join(ptb_tokens(text)) for text in texts]


@pytest.fixture
def without_java(monkeypatch):
    monkeypatch.setenv("PATH", "")


def baseline(real_data, name):
    references = real_data / f"avsd/{name}/test_set4{name.upper()}-AVSD_multiref.json"
    return read_pairs(real_data / f"avsd/outputs/{name}-baseline.json", references, last_turn_only=True)


def official_scores(real_data):
    lines = (real_data / "avsd/outputs/dstc7-baseline.eval").read_text(encoding="utf-8").splitlines()
    return [ast.literal_eval(line.split(" ", 1)[1]) for line in lines if "'image_id'" in line]


@pytest.mark.parametrize(("text", "expected"), RAW.items())
def test_ptb_tokens(text, expected):
    assert tokenised([text]) == [expected]


@pytest.mark.parametrize(
    ("name", "hypothesis", "reference", "last_turn_only"),
    [
        ("dstc7-prototype", "see cat", "see cat", False),
        ("dstc7", "see cat", "i see a cat", True),
        ("dstc8", "i see a cat", "i see a cat", True),
        ("dstc10", "i see a cat", "i see a cat", True),
    ],
)
def test_what_each_protocol_drops(registry, name, hypothesis, reference, last_turn_only):
    protocol = Scoring(name, registry).protocol
    assert " ".join(protocol.hypothesis_tokens("I see , a cat .")) == hypothesis
    assert " ".join(protocol.reference_tokens("I see , a cat .")) == reference
    assert protocol.last_turn_only == last_turn_only


@pytest.mark.parametrize(
    ("name", "expected"), [("dstc7", [0.3054, 0.4808, 0.7334]), ("dstc8", [0.2886, 0.4799, 0.6510])]
)
@pytest.mark.usefixtures("without_java")
def test_the_official_baselines(registry, real_data, name, expected):
    pairs = baseline(real_data, name)
    scorer = Scoring(name, registry).of_texts(pairs.references)
    scores = scorer.score(pairs.hypotheses)
    assert [round(scores[key], 4) for key in ("bleu4", "rouge_l", "cider")] == expected
    official = json.loads((real_data / "avsd/outputs/ptb_tokenized_refs.json").read_bytes())[name[-1]]
    assert [[" ".join(tokens) for tokens in each] for each in scorer.references] == list(official.values())


@pytest.mark.usefixtures("without_java")
def test_the_official_scores_of_each_answer(registry, real_data):
    pairs = baseline(real_data, "dstc7")
    scorer = Scoring("dstc7", registry).of_texts(pairs.references)
    statistics = scorer.statistics(pairs.hypotheses)
    for row, official in zip(range(1710), official_scores(real_data), strict=True):
        scores = reduce(statistics, [row])
        expected = [official[key] for key in ("Bleu_4", "ROUGE_L", "CIDEr")]
        assert [scores[key] for key in ("bleu4", "rouge_l", "cider")] == pytest.approx(expected, abs=1e-6)


@pytest.mark.slow
@needs_java
@pytest.mark.parametrize(("name", "expected"), [("dstc7", 0.2167), ("dstc8", 0.2099)])
def test_the_official_meteor(registry, real_data, name, expected):
    pairs = baseline(real_data, name)
    scorer = Scoring(name, registry).of_texts(pairs.references)
    statistics = scorer.statistics(pairs.hypotheses)
    assert round(reduce(statistics)["meteor"], 4) == expected
    if name == "dstc7":
        each = [reduce(statistics, [row])["meteor"] for row in range(1710)]
        assert each == pytest.approx([scores["METEOR"] for scores in official_scores(real_data)], abs=1e-6)


@pytest.mark.slow
@needs_java
def test_tokens_equal_javas_on_jumbled_text():
    draw = random.Random(0)
    words = " ".join(RAW).split() + "a I No won't I'm o'clock y'all 'em e.g. U.S. 555 1234 90s AT&T a.com €".split()  # noqa: SIM905
    marks = [*".,?!;:'\"()[]{}-/&%$#*+=_@<>`\u2019\u2018“”—…", "...", "--"]
    texts = [
        "".join(draw.choice(words if draw.random() < 0.6 else marks) + draw.choice(["", " "]) for _ in range(6))
        for _ in range(10_000)
    ]
    assert tokenised(texts) == java_tokenised(texts)


@pytest.mark.slow
@needs_java
def test_tokens_equal_javas_on_all_real_sentences(real_data):
    texts = set()

    def collect(record):
        for key in record.keys() & {"question", "answer", "caption", "summary", "sentence", "text"}:
            texts.update(record[key] if isinstance(record[key], list) else [record[key]])

    for file in real_data.glob("avsd/*/*.json"):
        json.loads(file.read_bytes(), object_hook=collect)
    for file in real_data.glob("simmc/*.jsonl"):
        for line in file.read_bytes().splitlines():
            json.loads(line, object_hook=collect)
    assert len(texts) > 100_000
    assert tokenised(sorted(texts)) == java_tokenised(sorted(texts))


@pytest.mark.slow
@needs_java
def test_scores_equal_pycocoevalcaps_on_raw_text(registry):
    texts = list(RAW)
    hypotheses = texts * 2
    references = [[text, "It is about 3 feet."] for text in texts] + [[f"No {text} he says"] for text in texts]
    lines = iter(java_tokenised(hypotheses + [text for each in references for text in each]))
    answers = {number: [next(lines)] for number in range(len(hypotheses))}
    truths = {number: [next(lines) for _ in each] for number, each in enumerate(references)}
    expected = dict(zip(["bleu1", "bleu2", "bleu3", "bleu4"], Bleu(4).compute_score(truths, answers)[0], strict=True))
    for name, oracle in {"meteor": Meteor, "rouge_l": Rouge, "cider": Cider}.items():
        expected[name] = oracle().compute_score(truths, answers)[0]
    scores = Scoring("dstc8", registry).of_texts(references).score(hypotheses)
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-9)
