import json
import logging
import shlex

import pytest
from click.testing import CliRunner

import mmdialog
from mmdialog.cli import main
from mmdialog.data import read_dialogs


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("mmdialog"), "handlers", [])
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_run_prints_scores_and_a_command_that_answers_as_python_does(cli, tiny_shop, tmp_path):
    result = cli("run", "umd", *tiny_shop, "--out", "my run")
    assert "recall@1" in result.stdout
    assert "Epoch 2" in result.stderr
    _, *command = shlex.split(result.stdout.splitlines()[-1].removeprefix("Try it: "))
    printed = [json.loads(line) for line in cli(*command).stdout.splitlines()]
    assistant = mmdialog.load("my run")
    replies = {each.id: assistant.reply(each.turns) for each in read_dialogs(tmp_path / "my run/sample.jsonl")}
    assert [(line["id"], line["text"], [item["id"] for item in line["items"]]) for line in printed] == [
        (id_, reply.text, [item.id for item in reply.items]) for id_, reply in replies.items()
    ]
    assert len(printed) == 3


def test_check_reports_the_data_and_trains_nothing(cli, tiny_shop, tmp_path):
    assert "catalog: 9 products, 8 with a photo" in cli("check", "umd", *tiny_shop).stdout
    assert json.loads(cli("check", "umd", *tiny_shop, "--json").stdout)["splits"]["train"]["rankings"] == 10
    assert list(tmp_path.iterdir()) == []


def test_evaluate_leaves_the_runs_own_results(cli, umd_run, tmp_path):
    before = (umd_run.folder / "metrics.json").read_bytes()
    assert cli("evaluate", umd_run.folder, "decode.beam=3", "data.protocol=mmd", "--out", "again").exit_code == 0
    assert json.loads((tmp_path / "again/metrics.json").read_text())["protocol"] == "mmd"
    assert (umd_run.folder / "metrics.json").read_bytes() == before


def test_plugins_and_recipes_describe_what_is_installed(cli):
    assert "taxonomy_tree" in cli("plugins").stdout
    assert "factor" in cli("plugins", "mfb").stdout
    assert "mmd/umd" in cli("recipes").stdout
    assert cli("recipes", "umd").stdout.startswith("# UMD")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "umd", "train.epoch=1"], "Did you mean 'epochs'?"),
        (["run", "umd", "model.context.type=rn"], "Did you mean 'rnn'?"),
        (["run", "udm"], "Did you mean 'umd'?"),
        (["run", "avsd", "model.reranker.metric=cidre"], "Did you mean 'cider'?"),
        (["run", "umd", "test.metrics=[{type: evaluate, name: bleu}]"], "--trust-metric-code"),
        (["run", "avsd", "decode.beam=1"], "nothing to reorder"),
        (["check", "umd", "train={device: cpu, precision: fp16}"], "fp16 needs a GPU"),
        (["run", "umd", "test.metrics=meteor"], "such as [meteor]"),
        (["evaluate", "nowhere"], "is not a run folder"),
        (["plugins", "mbf"], "Did you mean 'mfb'?"),
    ],
)
def test_a_mistake_is_one_line_and_status_2_before_any_work(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.setenv("MMDIALOG_CACHE", str(tmp_path / "cache"))
    result = cli(*arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_missing_file_is_named(cli):
    result = cli("check", "umd", "data.type=jsonl", "data.train=lost.jsonl")
    assert result.exit_code == 2
    assert "lost.jsonl: No such file" in result.stderr
