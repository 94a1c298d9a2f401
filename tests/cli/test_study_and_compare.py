import csv
import io
import json
import logging
import shutil
import subprocess
import sys
from statistics import fmean, stdev

import pytest
from click.testing import CliRunner

import mmdialog
from mmdialog.cli import main
from tests.tiny import SMALL_AVSD

STUDY = """
recipe: umd
seeds: [1, 2]
metrics: [bleu1, mrr, meteor]
variants:
  full: {}
  text only: {overrides: {model.decoders.items: null}}
"""


def cli(*arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(logging.getLogger("mmdialog"), "handlers", [])
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, env={"COLUMNS": "300"})


def rows_of(*arguments):
    result = cli(*arguments, "--format", "csv")
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def refusal(*arguments):
    result = cli(*arguments)
    assert result.exit_code == 2
    return result.stderr


def metrics_of(run):
    return json.loads((run / "metrics.json").read_text())


@pytest.fixture(scope="module")
def study(tiny_shop, tmp_path_factory):
    """The command of a finished study, and its folder."""
    folder = tmp_path_factory.mktemp("study")
    (folder / "s.yaml").write_text(STUDY)
    command = ["study", folder / "s.yaml", *tiny_shop, "--out", folder / "out"]
    assert cli(*command, "--only", 2).exit_code == 0
    listed = cli(*command, "--list").stdout.splitlines()[2:6]
    assert ["finished" in line for line in listed] == [False, True, False, False]
    assert "No run has the score meteor." in cli(*command).stdout
    return command, folder / "out"


def test_a_repeated_study_trains_nothing_and_ends_with_its_comparison(study):
    command, out = study
    stamps = [file.stat().st_mtime_ns for file in out.glob("*/*/weights.safetensors")]
    rows = rows_of(*command)
    assert [(row["score"], row["system"], row["seeds"]) for row in rows] == [
        ("bleu1", "full", "2"),
        ("bleu1", "text only", "2"),
        ("mrr", "full", "2"),
    ]
    assert [file.stat().st_mtime_ns for file in out.glob("*/*/weights.safetensors")] == stamps


def test_a_study_refuses_other_settings_before_it_trains_and_unknown_numbers(study):
    command, out = study
    assert cli(*command, "decode.beam=2", "--list").stdout.count("other settings") == 4
    assert "decode.beam was 1, now 2" in refusal(*command, "decode.beam=2", "--seeds", "7,1")
    assert not list(out.glob("*/seed-7"))
    assert "numbered 1 to 4" in refusal(*command, "--only", 0)
    assert "'x' is not a valid integer" in refusal(*command, "--seeds", "1,x")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.history.first: captoin", "Variant 'b': model.history.first: no dialog in the data has a text"),
        ("data.protocol: mmd, model.reranker: null", "'a' has the protocol default, and 'b' has mmd"),
        ("test.shuffle: contexts", "'b' is a shuffled control"),
    ],
)
def test_a_bad_last_variant_stops_the_study_before_any_training(tmp_path, override, message):
    (tmp_path / "s.yaml").write_text(f"recipe: avsd\nvariants: {{a: {{}}, b: {{overrides: {{{override}}}}}}}")
    assert message in refusal("study", tmp_path / "s.yaml", *SMALL_AVSD, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_seeds_form_systems_whose_means_are_those_of_metrics_json(study, tiny_shop):
    out = study[1]
    rows = rows_of("compare", *sorted(out.glob("*/seed-*"), key=lambda run: (run.name, run)), "--by-tag")
    assert {row["tag"] for row in rows} == {"", "browse", "question", "request"}
    means = {(row["tag"], row["score"], row["system"]): float(row["mean"]) for row in rows}
    for row in rows:
        saved = [metrics_of(run) for run in (out / row["system"]).iterdir()]
        values = [(each["by_tag"][row["tag"]] if row["tag"] else each["test"])[row["score"]] for each in saved]
        assert (float(row["mean"]), float(row["sd"])) == pytest.approx((fmean(values), stdev(values)))
        assert bool(row["p"]) == (row["system"] != "full" and not row["score"].startswith("distinct"))
        if row["score"] in ("bleu1", "mrr", "search_ndcg@5"):
            assert 0 <= float(row["mean_low"]) <= float(row["mean"]) <= float(row["mean_high"]) <= 1
        if row["p"]:
            assert float(row["difference"]) == pytest.approx(fmean(values) - means[row["tag"], row["score"], "full"])
    assert int(rows[0]["parameters"]) == json.loads(cli("check", "umd", *tiny_shop, "--json").stdout)["parameters"]


def test_a_run_compared_with_itself_shows_no_difference(umd_run, avsd_run):
    for run in (umd_run, avsd_run):
        tested = [row for row in rows_of("compare", run.folder, run.folder) if row["p"]]
        assert {row["score"] for row in tested} == set(run.metrics.intervals)
        assert {tuple(float(row[key]) for key in ("difference", "low", "high", "p")) for row in tested} == {
            (0, 0, 0, 1)
        }


def test_turns_with_fewer_negatives_stay_out_under_mmd_and_other_protocols_are_refused(tiny_shop, umd_run, tmp_path):
    runs = [
        mmdialog.run("umd", [*tiny_shop, "data.protocol=mmd", f"train.epochs={epochs}"], tmp_path / str(epochs))
        for epochs in (1, 2)
    ]
    assert runs[0].metrics.fewer_negatives
    rows = rows_of("compare", *(run.folder for run in runs), "--metric", "mrr", "--tag", "request")
    assert [float(row["mean"]) for row in rows] == [run.metrics.test["mrr"] for run in runs]
    assert rows[1]["p"] == "", "only one dialog has four negatives, and one cannot be resampled"
    assert "has the protocol default" in refusal("compare", umd_run.folder, runs[0].folder)


def test_what_cannot_be_compared_is_refused(umd_run, avsd_run, tmp_path):
    run = umd_run.folder
    assert "different test dialogs" in refusal("compare", run, avsd_run.folder)
    assert "Did you mean 'bleu4'" in refusal("compare", run, "--metric", "blue4")
    assert "Did you mean 'request'" in refusal("compare", run, "--tag", "reqest")
    assert "No turn of those chosen" in refusal("compare", run, "--tag", "question", "--metric", "mrr")
    assert "is not a run folder" in refusal("compare", run, tmp_path)
    assert "mmdialog evaluate" in refusal("compare", run, mmdialog.evaluate(run, out=tmp_path / "again").folder)

    copy = shutil.copytree(run, tmp_path / "copy")
    lines = [json.loads(line) for line in (run / "predictions.jsonl").read_text().splitlines()]
    perfect = [json.dumps(line | {"text": line["references"][0]}) for line in lines]
    (copy / "predictions.jsonl").write_text("\n".join(perfect))
    assert "but metrics.json has" in refusal("compare", run, copy)
    (copy / "predictions.jsonl").write_text("\n".join(perfect[1:]))
    assert "does not hold the same turns" in refusal("compare", run, copy)
    (copy / "metrics.json").unlink()
    assert "has no metrics.json yet" in refusal("compare", run, copy)


@pytest.mark.slow
def test_the_tasks_of_a_job_array_may_start_together_on_an_empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MMDIALOG_CACHE", str(tmp_path / "cache"))
    command = ["study", "studies/avsd-table4", *SMALL_AVSD, "--seeds", "1", "--out", str(tmp_path / "out")]
    tasks = [subprocess.Popen([sys.executable, "-m", "mmdialog", *command, "--only", str(n)]) for n in (1, 2)]
    assert [task.wait() for task in tasks] == [0, 0]
    assert cli(*command, "--list").stdout.count("finished") == 2
