"""Ranking the true reply among `negative_texts`: the scores, ranking by likelihood, and the trained ranker."""

import json
import os
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import mmdialog
from mmdialog import Example, Item
from mmdialog.experiments.wrong_replies import with_drawn_negative_texts
from mmdialog_plugins.recall import ReplyScores
from mmdialog_plugins.reply_ranker.matching import Matcher
from tests.tiny import system, user

RANKER = "model.decoders.text={type: reply_ranker, encoder: {type: rnn, hidden: 8}}"


def scores_of(*rankings):
    metric = ReplyScores(ReplyScores.Options())
    return metric.reduce(metric.against([0] * len(rankings))(rankings))


def test_the_scores_follow_from_the_true_replys_rank():
    assert scores_of([9, 1, 2], [0, *range(1, 7)]) == pytest.approx(
        {"reply_recall@1": 0.5, "reply_recall@5": 0.5, "reply_recall@10": 1, "reply_mrr": 4 / 7, "reply_mean_rank": 4}
    )


@pytest.mark.parametrize("ranking", [[1, 1, 1], [-30, -30.00001, -30.00002], [np.nan, 0, 0], [0, np.nan, np.nan]])
def test_neither_a_tie_nor_a_nan_favours_the_true_reply(ranking):
    assert scores_of(ranking)["reply_mean_rank"] == 3


@pytest.fixture(scope="module")
def prices(tmp_path_factory):
    """Generated dialogs whose right reply only the product's price tells. Tested prices are never trained on."""
    folder, chance = tmp_path_factory.mktemp("prices"), random.Random(0)
    (folder / "catalog.csv").write_text("id,title,price\n" + "".join(f"p{n},Coat,${n}\n" for n in range(100, 200)))
    for split, numbers in {"train": range(100, 170), "valid": range(170, 180), "test": range(180, 200)}.items():
        lines = []
        for number in numbers:
            wrong = [f"It costs ${each}." for each in chance.sample([*{*numbers} - {number}], 4)]
            reply = system(f"It costs ${number}.", negative_texts=[*wrong, "Goodbye, and thank you."])
            turns = [each.model_dump() for each in (user("How much is it?", items=[f"p{number}"]), reply)]
            lines.append(json.dumps({"turns": turns}) + "\n")
        (folder / f"{split}.jsonl").write_text("".join(lines))
    files = {split: f"{folder}/{split}.jsonl" for split in ("train", "valid", "test")}
    data = {"type": "jsonl", "catalog": {"path": f"{folder}/catalog.csv", "title": "title", "price": "price"}, **files}
    small = "model={words: {embedding: 8}, context: {width: 16}, decoders: {items: null}}"
    return [
        f"data={json.dumps(data)}",
        small,
        "train={epochs: 3, batch_size: 10, warmup_steps: 0, learning_rate: 0.03}",
    ]


def test_a_decoder_that_writes_ranks_by_likelihood(prices, tmp_path):
    outcome = mmdialog.run("seq2seq", prices, tmp_path)
    # Every tested price is an unknown word, so five candidates tie.
    assert outcome.metrics.test["reply_mean_rank"] == 5
    assert "reply_mean_rank" in outcome.metrics.lower_is_better
    assert 0.1 < outcome.metrics.floors["reply_recall@1"] < 0.3
    example = next(iter(mmdialog.build("seq2seq", prices)[1].examples("test")))
    each_alone = [replace(example, target=system(text)) for text in example.target.reply_candidates()]
    first = json.loads((tmp_path / "predictions.jsonl").read_text().splitlines()[0])
    assert first["reply_scores"] == pytest.approx(mmdialog.load(tmp_path).log_probs(each_alone), abs=1e-4)


def test_the_ranker_learns_to_match_values_and_encodes_each_candidate_once(prices, tmp_path):
    outcome = mmdialog.run("seq2seq", [*prices, RANKER], tmp_path / "run")
    assert outcome.metrics.test["reply_recall@1"] == 1
    assistant, examples = (
        mmdialog.load(outcome.folder, ["assistant.writer.type=decoder"]),
        list(mmdialog.build("seq2seq", prices)[1].examples("test")),
    )
    encoded, encoder = [], assistant.model.text.encoder
    encoder.collate = lambda texts, collate=encoder.collate: encoded.extend(texts) or collate(texts)
    for example in examples:
        assistant.test([example], [()], 1)
    assert len(encoded) == len(set(encoded)) > 20
    assert assistant.reply([user("How much is it?", items=["p123"])]).text == "It costs $123."
    assert "reply_recall@1" in mmdialog.compare([outcome.folder]).to_csv()


def test_a_value_is_unfounded_unless_the_dialog_or_its_products_have_it():
    matcher = Matcher({"rarities": {}, "values": {"brand": ["art den", "north lodge", "gap"]}})
    catalog = {"1": Item("1", attributes={"brand": "Art Den"}, price="$1,299.50")}
    example = Example((user("Is it from Gap?", items=["1"]),), catalog=catalog)
    texts = ["Art Den's, at $1,299.50", "No, not Gap.", "Thanks!", "It is by North Lodge.", "It costs $299."]
    assert matcher.unfounded(matcher.counts([example], texts))[0].tolist() == [False, False, False, True, True]


def test_wrong_replies_are_drawn_from_other_dialogs_and_never_say_the_same():
    said = {"a": ["Thanks!", "Red."], "b": ["thanks", "Blue."], "c": ["Green."], "d": ["Pink."]}
    examples = [
        Example((user(text),) * row, system(text), dialog_id=key) for key in said for row, text in enumerate(said[key])
    ]
    first, *_ = drawn = list(with_drawn_negative_texts(examples, 3, "valid"))
    assert sorted(first.target.negative_texts) == ["Blue.", "Green.", "Pink."]
    assert drawn == list(with_drawn_negative_texts(examples, 3, "valid"))
    with pytest.raises(mmdialog.UserError, match="valid split's other dialogs have only 3 different replies"):
        list(with_drawn_negative_texts(examples, 4, "valid"))


@pytest.mark.slow
def test_the_matches_have_the_same_bits_in_every_process():
    script = """
from mmdialog import Example, Turn
from mmdialog_plugins.reply_ranker.matching import Matcher
rarities = {f"w{n}": 1 / n for n in range(1, 300)}
texts = [" ".join(list(rarities)[start:]) for start in range(20)]
example = Example((Turn(speaker="user", text=texts[0]),))
print(Matcher({"rarities": rarities, "values": {}}).counts([example], texts).tolist())
"""
    command = [sys.executable, "-c", script]
    assert len({subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"}) == 1
