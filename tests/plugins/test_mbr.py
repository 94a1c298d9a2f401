"""Minimum Bayes risk, against the metrics that it stands on and in a whole run."""

import json

import numpy as np
import pytest

import mmdialog
from mmdialog import Hypothesis, NBestLists, Scoring, UserError
from mmdialog.scoring.utility import MetricUtility
from mmdialog_plugins.mbr import MBR
from tests.tiny import SMALL_AVSD, user

TEXTS = ["he opens the door .", "he opens the red door", "a man opens a window", "no", "he opens the door"]


@pytest.mark.parametrize("score", ["cider", "rouge_l", "bleu2"])
def test_a_pair_gets_the_metrics_own_score(registry, score):
    utility, scoring = MetricUtility(score, "dstc7-prototype", registry), Scoring("dstc7-prototype", registry)
    references = [[text] for text in TEXTS]
    matrix = utility.pairwise(json.loads(json.dumps(utility.word_weights(references))))(TEXTS)
    metric = scoring.metric_behind(score, "")
    measure = metric.against([[scoring.protocol.reference_tokens(text)] for text in TEXTS])
    rows = [measure([scoring.protocol.hypothesis_tokens(text)] * len(TEXTS)) for text in TEXTS]
    assert matrix == pytest.approx(np.array([[metric.reduce(row[[at]])[score] for at in range(5)] for row in rows]))


def fitted(registry, lists, score, **options):
    reranker = MBR(MBR.Options(**options))
    reranker.utility = MetricUtility(reranker.options.metric, "default", registry)
    saved = reranker.fit(None, NBestLists([], lists, score))
    reranker.restore(saved, None)
    return reranker, saved


def test_agreement_beats_probability_unless_validation_says_otherwise(registry):
    hypotheses = [Hypothesis("no it is not", -1.0), *(Hypothesis(text, -9.0) for text in TEXTS[:3])]
    agreeing, _ = fitted(registry, [hypotheses], sum, metric="rouge_l", scale=0)
    assert agreeing.rerank([], [hypotheses])[0][0].text in TEXTS[:2]
    likely, saved = fitted(registry, [hypotheses], lambda choices: -choices[0], metric="rouge_l")
    assert saved["scale"] > 0
    assert likely.rerank([], [hypotheses])[0][0].text == "no it is not"


def test_a_metric_that_is_no_measure_of_a_pair_is_refused_before_training():
    with pytest.raises(UserError, match="cannot compare pairs"):
        mmdialog.build("avsd", [*SMALL_AVSD, "model.reranker={type: mbr, metric: distinct1}"])


def test_it_is_fitted_on_no_more_replies_than_asked(monkeypatch, tmp_path):
    counts, fit = [], MBR.fit
    monkeypatch.setattr(
        MBR, "fit", lambda self, train, lists: counts.append(len(lists.examples)) or fit(self, train, lists)
    )
    mmdialog.run("avsd", [*SMALL_AVSD, "model.reranker={type: mbr, n_best: 2, fit_on: 2}"], tmp_path)
    assert counts == [2]


def test_a_run_learns_nothing_from_the_test_references_and_shows_no_phrase(tiny_lm, tmp_path):
    def run(name, test_answer):
        for split, answers in {"train": TEXTS, "valid": TEXTS[:3], "test": [test_answer]}.items():
            turns = [
                [user(f"{split} {row} ?"), {"speaker": "system", "text": text}] for row, text in enumerate(answers)
            ]
            lines = [mmdialog.Dialog(turns=each).model_dump_json() for each in turns]
            (tmp_path / f"{split}.jsonl").write_text("\n".join(lines))
        data = {"type": "jsonl"} | {split: str(tmp_path / f"{split}.jsonl") for split in ("train", "valid", "test")}
        text = f"model.decoders.text={{model: {tiny_lm}, texts: [], frozen_layers: 1}}"
        overrides = [f"data={json.dumps(data)}", text, *SMALL_AVSD[1:], "model.reranker.n_best=8", "decode.top_k=2"]
        return mmdialog.run("dstc7/best", overrides, tmp_path / name)

    one, other = run("one", "he opens the door"), run("other", "zebra zebra")
    saved = [(each.folder / "reranker.json").read_text() for each in (one, other)]
    assert saved[0] == saved[1]
    assert all(len(key) == 8 for key in json.loads(saved[0])["_word_weights"]["frequencies"])
    assert set(one.metrics.reranker) == {"scale", "metric", "validation_curve"}
    reply = mmdialog.load(one.folder).reply([user("what ?")], on_text=(drafts := []).append)
    assert len(reply.hypotheses) == 8
    assert reply.text in dict(reply.hypotheses)
    assert not drafts
