import json
import shutil
from pathlib import Path

import pytest
import yaml

from mmdialog.core.errors import UserError
from mmdialog.judging.folder import default_folder
from mmdialog.judging.sampling import draw_sample
from tests.tiny import KINDS


def test_the_seed_fixes_the_sample_in_either_order_of_the_runs(runs, registry):
    sample, _ = draw_sample(runs, 5, 1, registry)
    assert len(sample.pairs) == 5
    assert sample == draw_sample(runs[::-1], 5, 1, registry)[0]
    assert [pair.id for pair in sample.pairs] != [pair.id for pair in draw_sample(runs, 5, 2, registry)[0].pairs]


def test_pairs_are_shuffled_and_hold_their_context(opened):
    folder, photo_files = opened
    pairs = {pair.id: pair for pair in folder.sample.pairs}
    assert len(pairs) == 12
    assert list(pairs) != sorted(pairs)
    assert {pair.swapped for pair in pairs.values()} == {True, False}
    context = pairs["test-0:5"].context
    assert [len(turn.cards) for turn in context] == [0, 1, 1, 3, 0]
    assert context[-1].text == "What colour is the first?"
    assert photo_files[context[2].cards[0].photo].endswith("coat-red.png")
    assert [card.number for turn in context for card in turn.cards] == [1, None, 1, 2, 3]
    _, colour, kind = context[1].cards[0].caption.split()
    category = f"{KINDS[kind]} > {kind}"
    assert context[1].cards[0].attributes == {"category": category, "colour": colour, "material": "wool"}
    first, second = pairs["test-0:1"].replies
    assert len(first.cards) == len(second.cards) == 1
    assert first.cards != second.cards


def test_products_that_only_one_run_ranked_are_not_shown(runs, rewrite, registry):
    rewrite(runs[1], lambda line: {"items": []})
    sample, _ = draw_sample(runs, 1000, 1, registry)
    assert not any(reply.cards for pair in sample.pairs for reply in pair.replies)


def test_runs_with_the_same_replies_are_refused(runs, registry):
    shutil.copy(runs[0] / "predictions.jsonl", runs[1])
    with pytest.raises(UserError, match="identical replies in all 12 pairs"):
        draw_sample(runs, 1000, 1, registry)


def test_a_run_of_the_validation_split_is_refused(runs, registry):
    recipe = runs[1] / "recipe.yaml"
    recipe.write_text(recipe.read_text().replace("split: test", "split: valid"))
    with pytest.raises(UserError, match="south answered the validation split"):
        draw_sample(runs, 5, 1, registry)


def test_runs_tested_on_different_data_are_refused(runs, registry):
    info = json.loads((runs[1] / "run.json").read_text())
    info["fingerprints"]["test"] = "other"
    (runs[1] / "run.json").write_text(json.dumps(info))
    with pytest.raises(UserError, match="tested on different data"):
        draw_sample(runs, 5, 1, registry)


def test_moved_data_is_accepted_and_changed_data_is_refused(runs, registry, tmp_path):
    before, _ = draw_sample(runs, 1000, 1, registry)
    shop = Path(yaml.safe_load((runs[0] / "recipe.yaml").read_text())["data"]["test"]).parent
    copy = shutil.copytree(shop, tmp_path / "copy")
    for run in runs:
        (run / "recipe.yaml").write_text((run / "recipe.yaml").read_text().replace(str(shop), str(copy)))
    assert draw_sample(runs, 1000, 1, registry)[0] == before
    (copy / "test.jsonl").write_text((copy / "test.jsonl").read_text().replace("zebra", "yak"))
    with pytest.raises(UserError, match="has changed since the run was tested"):
        draw_sample(runs, 5, 1, registry)


def test_the_default_folder_tells_runs_of_one_name_apart():
    runs = [Path("study/umd/seed-1"), Path("study/hred/seed-1")]
    assert default_folder(runs) == default_folder(runs[::-1]) == Path("judgements/hred-seed-1-vs-umd-seed-1")
