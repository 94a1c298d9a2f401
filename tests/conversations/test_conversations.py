"""The `assistant` recipe with its real models: from `catalog init` to replies that are checked against the table."""

import json
import re
import shutil

import pytest
import yaml
from click.testing import CliRunner

import mmdialog
from mmdialog.cli import main
from mmdialog.nn.hub import hub_offline
from tests.conversations import tables, written_with_the_parser, written_without_it
from tests.conversations.checks import outcome_of
from tests.tiny import user

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("conversations")]


def run_over(table, folder):
    printed = CliRunner().invoke(main, ["catalog", "init", str(table)]).stdout
    (folder / "shop.yaml").write_text(printed + yaml.safe_dump({"assistant": {"faq": tables.FAQ}}))
    return mmdialog.run(folder / "shop.yaml", out=folder / "run").folder


@pytest.fixture(scope="module")
def shops(real_data, tmp_path_factory):
    made = {}
    for name in ("luma", "homeware", "fashion"):
        table, rows = getattr(tables, name)(real_data, folder := tmp_path_factory.mktemp(name))
        made[name] = mmdialog.load(run_over(table, folder)), rows
    return made


@pytest.mark.parametrize(
    "conversation", [*written_with_the_parser.CONVERSATIONS, *written_without_it.CONVERSATIONS], ids=str
)
def test_a_conversation_holds(shops, conversation):
    outcome = outcome_of(conversation, *shops[conversation.catalog])
    assert conversation.holds(outcome), (outcome.text, [row.title for row in outcome.found])


def test_a_run_records_its_model_and_answers_offline_when_moved(tmp_path):
    run = run_over(tables.HOMEWARE, tmp_path)
    before, assets = mmdialog.load(run).reply([user("a pillow")]), json.loads((run / "assets.json").read_text())
    assert "Cushion" in before.items[0].title
    assert re.fullmatch("[0-9a-f]{40}", assets["revision of sentence-transformers/all-MiniLM-L6-v2"])
    with hub_offline():
        assert mmdialog.load(shutil.move(run, tmp_path / "moved")).reply([user("a pillow")]) == before


def test_peoples_dialogs_are_served_better_than_by_keywords(real_data, tmp_path):
    run = run_over(real_data / "pscon/products.csv", tmp_path)
    results = mmdialog.evaluate(run, {"data.test": real_data / "pscon/valid.jsonl"}).metrics
    assert results.test["search_recall@5"] > 0.63
    assert results.gain_over_baseline["search_recall@10"][0] > 0
