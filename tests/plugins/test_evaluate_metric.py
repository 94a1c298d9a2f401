import json

import pytest
from click.testing import CliRunner
from pydantic import ValidationError

from mmdialog import UserError
from mmdialog.cli import main
from mmdialog.scoring.scorer import Scoring, reduce
from mmdialog_plugins import evaluate_metric

Options = evaluate_metric.EvaluateMetric.Options

SCRIPT = """
import pathlib

import datasets
import evaluate

pathlib.Path({marker!r}).touch()
TEXT = datasets.Value("string")


class Letters(evaluate.Metric):
    def _info(self):
        features = datasets.Features({{"predictions": TEXT, "references": {references}}})
        return evaluate.MetricInfo(description="", citation="", inputs_description="", features=features)

    def _compute(self, predictions, references, scale=1):
        return {result}
"""


pytestmark = pytest.mark.usefixtures("offline")


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    import evaluate

    folder = tmp_path_factory.mktemp("evaluate")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evaluate.config, "HF_EVALUATE_OFFLINE", True)
        patch.setattr(evaluate.config, "HF_METRICS_CACHE", folder / "metrics")
        init = evaluate.loading.init_dynamic_modules
        patch.setattr(evaluate.loading, "init_dynamic_modules", lambda: init(hf_modules_cache=folder / "modules"))
        yield


@pytest.fixture
def script(tmp_path):
    def write(references="TEXT", result='{"sum": scale * sum(map(len, predictions + references)), "note": "hi"}'):
        file = tmp_path / "letters.py"
        marker = str(tmp_path / "ran")
        file.write_text(SCRIPT.format(marker=marker, references=references, result=result), encoding="utf-8")
        return file

    return write


def scorer(registry, references, **options):
    return Scoring("mmd", registry, [Options(**options)], trust_code=True).of_texts(references)


def test_a_local_script_gets_tokens_and_arguments_and_any_rows(registry, script):
    measure = scorer(registry, [["a"], ["bb"]], script=script(), arguments={"scale": 10})
    statistics = measure.statistics(["C!", ""])
    assert {key: value for key, value in reduce(statistics).items() if "." in key} == {"letters.sum": 60}
    assert reduce(statistics, [1])["letters.sum"] == 20


def test_several_references_and_results_for_each_example(registry, script):
    file = script("datasets.Sequence(TEXT)", '{"count": [len(each) for each in references]}')
    assert scorer(registry, [["a", "b"], ["long"]], script=file).score(["", ""])["letters.count"] == 1.5


def test_references_are_never_dropped_silently(registry, script):
    with pytest.raises(UserError, match="takes one reference"):
        scorer(registry, [["a", "b"]], script=script())


def test_a_failure_names_the_metric(registry, script, tmp_path):
    with pytest.raises(UserError, match=r"letters\.py failed: ZeroDivisionError"):
        scorer(registry, [["a"]], script=script(result="1 / 0")).score(["a"])
    with pytest.raises(UserError, match=r"absent\.py could not be loaded"):
        scorer(registry, [["a"]], script=tmp_path / "absent.py")


def test_the_code_runs_only_with_the_flag(script, tmp_path):
    (answers := tmp_path / "answers.txt").write_text("abc\n", encoding="utf-8")
    arguments = ["score", str(answers), str(answers), "--json", "--metric", f"evaluate:{script()}"]
    refused = CliRunner().invoke(main, arguments)
    assert refused.exit_code == 2
    assert "--trust-metric-code" in refused.stderr
    assert not (tmp_path / "ran").exists()
    trusted = CliRunner().invoke(main, [*arguments, "--trust-metric-code"])
    assert json.loads(trusted.stdout)["letters.sum"] == 6
    assert (tmp_path / "ran").exists()


def test_without_the_library_it_gives_the_install_line(registry, monkeypatch):
    monkeypatch.setattr(evaluate_metric, "find_spec", lambda name: None)
    scoring = Scoring("mmd", registry, [Options(name="chrf")], trust_code=True)
    assert 'pip install ".[evaluate]"' in scoring.unavailable["evaluate"]


@pytest.mark.parametrize("options", [{}, {"name": "chrf", "script": "chrf.py"}])
def test_exactly_one_source_is_needed(options):
    with pytest.raises(ValidationError, match="either `name` or `script`"):
        Options(**options)
