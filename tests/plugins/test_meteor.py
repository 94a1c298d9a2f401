import shutil
import sys

import numpy as np
import pytest

from mmdialog import UserError
from mmdialog_plugins import meteor

CAT = ("the", "cat", "sat")


@pytest.fixture
def metric():
    return meteor.Meteor(meteor.Meteor.Options())


@pytest.fixture
def fake_jar(monkeypatch):
    return lambda code: monkeypatch.setattr(meteor, "_command", lambda: [sys.executable, "-c", code])


def test_says_what_is_missing(metric, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert metric.unavailable().startswith("Java is missing")
    monkeypatch.setattr(meteor, "find_spec", lambda name: None)
    assert 'pip install ".[meteor]"' in metric.unavailable()


def test_a_worked_example(metric):
    def row(words, reference_words, matched, chunks):
        return [words, reference_words, 0, 0, matched, matched, *[0] * 14, chunks, matched, matched]

    statistics = np.array([row(3, 3, 3, 1), row(2, 4, 2, 2), row(0, 4, 0, 0)], dtype=float)
    scores = [metric.reduce(statistics[[number]])["meteor"] for number in range(3)]
    assert scores == pytest.approx([1, 0.5 / (0.85 + 0.15 * 0.5) * (1 - 0.6), 0])


def test_line_breaks_and_bars_cannot_shift_the_rest(metric, fake_jar):
    fake_jar("import sys\nfor line in sys.stdin: print(*[line.count('|||')] * 23, flush=True)")
    measure = metric.against([[("a\r\nb", "|||")], [CAT, CAT]])
    assert measure([("c|||d\n", "||||"), CAT])[:, 0].tolist() == [2, 3]


def test_one_process_serves_every_system_and_repeats_are_not_sent(metric, fake_jar):
    fake_jar("import sys\nfor number, line in enumerate(sys.stdin): print(*[number] * 23, flush=True)")
    measure = metric.against([[CAT]])
    assert [measure([reply])[0, 0] for reply in [("a",), ("b",), ("a",)]] == [0, 1, 0]


def test_a_dead_process_is_an_error_that_quotes_it(metric, fake_jar):
    fake_jar("raise SystemExit('no heap')")
    with pytest.raises(UserError, match="no heap"):
        metric.against([[CAT]])([CAT])


def test_a_process_that_never_reads_is_an_error(metric, fake_jar, monkeypatch):
    fake_jar("import time; time.sleep(60)")
    monkeypatch.setattr(meteor, "PATIENCE_SECONDS", 0.2)
    with pytest.raises(UserError, match="no answer"):
        metric.against([[CAT]])([CAT * 100_000])


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("java"), reason="Java is missing")
def test_the_real_jar_survives_awkward_text(metric):
    statistics = metric.against([[CAT], [("a\nb", "|||")], [()], [CAT]])([(), ("a\rb|||",), CAT, CAT])
    assert [metric.reduce(statistics[[row]])["meteor"] for row in range(4)] == pytest.approx([0, 1, 0, 1])
