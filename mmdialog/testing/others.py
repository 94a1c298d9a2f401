"""The contracts of metrics, protocols, readers and rerankers."""

import json
import math
import os
from collections.abc import Sequence
from typing import Any, get_args

from mmdialog.core.decoders import Hypothesis, NBestLists, Reranker
from mmdialog.core.dialog import Dialog, Example, Item, Split, Turn
from mmdialog.core.findings import Findings
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.reader import Reader
from mmdialog.core.scoring import Metric, ScoringProtocol
from mmdialog.scoring.utility import MetricUtility
from mmdialog.testing.samples import TEXTS


def check_metric(component: type[Metric[Any, Any]], options: Metric.Options) -> None:
    metric, tokens = component(options), [tuple(text.split()) for text in TEXTS]
    cases: dict[str, tuple[Sequence[Any], Sequence[Any]]] = {
        "text": ([[each, tokens[0]] for each in tokens], [(), *tokens[1:]]),
        "items": ([0, 1, 0, 2], [[3, 1, 2], [1, 1, 1], [0, 5], [1, 2, 3]]),
        "replies": ([0, 0, 0], [[-3, -1, -2], [1, 1, 1], [5, 0]]),
        "search": ([{"a": 1}, {"a": 2, "b": 1}, {"c": 1}], [[], ["b", "c", "a"], ["c"]]),
    }
    truths, outputs = cases[metric.task]
    statistics = metric.against(truths)(outputs)
    assert len(statistics) == len(outputs), "widths: the statistics must have one row an example"
    scores = metric.reduce(statistics)
    for rows in ([0], [1, 1, 2]):
        some = metric.reduce(statistics[rows])
        assert some.keys() == scores.keys(), "widths: every selection of rows must give the same scores by name"
        assert all(map(math.isfinite, some.values())), "widths: a score is not finite, for an empty reply or a tie"
    backwards = metric.reduce(metric.against(truths[::-1])(outputs[::-1]))
    unmoved = all(math.isclose(backwards[name], score, abs_tol=1e-9) for name, score in scores.items())
    assert unmoved, "batch independence: the scores depend on the order of the examples"


def check_protocol(component: type[ScoringProtocol], options: ScoringProtocol.Options) -> None:
    protocol = component(options)
    assert all("type" in block for block in protocol.metrics), "widths: each of `metrics` is a block with a `type`"
    for tokenise in (protocol.hypothesis_tokens, protocol.reference_tokens):
        for text in (*TEXTS, "", "Two\nlines, 你好 👍"):
            tokens = tokenise(text)
            assert isinstance(tokens, tuple), "widths: tokens are a tuple"
            assert all(each and isinstance(each, str) for each in tokens), "widths: each token is a non-empty string"
            assert tokens == tokenise(text), "batch independence: one text gave two results"


def check_reader(component: type[Reader], options: Reader.Options) -> None:
    def read_all() -> tuple[list[list[Dialog]], list[Item]]:
        reader = component(options, Findings())
        list(reader.files())
        return [list(reader.read(split)) for split in get_args(Split)], list(reader.products())

    splits, products = everything = read_all()
    assert any(splits), "widths: no split has a dialog. Pass options that name some data"
    for ids in [*([dialog.id for dialog in dialogs] for dialogs in splits), [product.id for product in products]]:
        assert len(set(ids) - {""}) == len(ids), "widths: ids must be distinct and not empty"
    files = [product.photo for product in products]
    for dialog in (each for dialogs in splits for each in dialogs):
        files += [*dialog.streams.values(), *(file for turn in dialog.turns for file in turn.images)]
    assert all(map(os.path.isabs, filter(None, files))), "save and load: file names must be absolute"
    assert read_all() == everything, "save and load: reading twice gave different data, which a cache would hide"


def check_reranker(component: type[Reranker], options: Reranker.Options) -> None:
    def log_probs(examples: Sequence[Example]) -> list[float]:
        return [-float(sum(len(turn.text) for turn in example.turns)) for example in examples]

    examples = [Example((Turn(speaker="user", text=text),)) for text in TEXTS]
    lists = [[Hypothesis(text, -1.0 - rank) for rank, text in enumerate(TEXTS[: row + 1])] for row in range(len(TEXTS))]
    learner, reranker = component(options), component(options)
    learner.utility = reranker.utility = MetricUtility(options.metric, "default", load_registry())
    fitted = learner.fit(lambda name, transform: log_probs, NBestLists(examples, lists, sum))
    reranker.restore(json.loads(json.dumps(fitted)), lambda name: log_probs)
    for example, given, ranked in zip(examples, lists, reranker.rerank(examples, lists), strict=True):
        assert sorted(each.text for each in ranked) == sorted(each.text for each in given), "widths: a list changed"
        assert ranked == sorted(ranked, key=lambda each: -each.score), "widths: a list is not best first"
        assert reranker.rerank([example], [given]) == [ranked], "batch independence: a list depends on the others"
