import json
import shutil
from collections import Counter
from random import Random

import pytest
from click.testing import CliRunner

import mmdialog
from mmdialog import Dialog, Findings, UserError
from mmdialog.assistant.example_prompts import example_prompts
from mmdialog.cli import main
from mmdialog.data import assign_splits
from mmdialog.data.store import open_store
from tests.dialog_samples import write_jsonl
from tests.tiny import system, user

SPLITS = ("train", "valid", "test")


def dialog(text, **more):
    return Dialog(turns=[user(f"Number {text}"), system("Yes.")], **more)


def split_of(dialogs, shares=None):
    return assign_splits(dialogs, shares or {"test": 0.1, "valid": 0.1}, "d.jsonl", Findings())


def by_text(dialogs, shares=None):
    return {each.turns[0].text: split for each, split in zip(dialogs, split_of(dialogs, shares), strict=True)}


def write(file, numbers):
    return write_jsonl(file, [dialog(each).model_dump(exclude_defaults=True) for each in numbers])


def test_a_dialog_keeps_its_split_when_rows_move_or_come_and_in_every_release():
    dialogs = [dialog(number, id=number) for number in range(500)]
    first = by_text(dialogs)
    assert Counter(first.values()) == {"train": 394, "valid": 50, "test": 56}
    more = [dialog(number, id=row) for row, number in enumerate(Random(0).sample(range(900), 900))]
    assert first.items() <= by_text(more).items()
    tested = {text for text, split in by_text(dialogs, {"test": 0.1, "valid": 0.3}).items() if split == "test"}
    assert tested == {text for text, split in first.items() if split == "test"}


def test_subjects_and_duplicates_never_straddle_splits():
    def linked(n):
        return [
            dialog(f"a {n}", subject=f"x{n}"),
            dialog(f"b {n}", subject=f"x{n}"),
            dialog(f"B  {n}", subject=f"y{n}"),
            dialog(f"c {n}", subject=f"y{n}"),
            dialog(f"c {n}"),
        ]

    splits = split_of([each for n in range(60) for each in linked(n)])
    assert {tuple(splits[n : n + 5]) for n in range(0, 300, 5)} == {(split,) * 5 for split in SPLITS}


@pytest.mark.parametrize("shares", [None, {"test": 0.8, "valid": 0.15}])
def test_three_dialogs_with_replies_fill_three_splits(shares):
    for start in range(0, 90, 3):
        dialogs = [*map(dialog, range(start, start + 3)), Dialog(turns=[user(f"Hello {start}")])]
        assert sorted(split_of(dialogs, shares)[:3]) == sorted(SPLITS)


def test_fewer_are_refused():
    with pytest.raises(UserError, match=r"d\.jsonl: too few dialogs .*: 2 with a system turn"):
        split_of([dialog(1), dialog(1), dialog(2)])


@pytest.mark.parametrize(
    ("recipe", "given", "more", "sources"),
    [
        ("umd", "train", {}, "train train train"),
        ("umd", "train test", {}, "train train test"),
        ("umd", "train valid", {}, "train valid train"),
        ("umd", "train valid", {"data.shares.test": 0}, "train valid -"),
        ("umd", "valid test", {}, "valid valid test"),
        ("umd", "valid test", {"data.train": None}, "- valid test"),
        ("assistant", "valid test", {}, "- valid test"),
        ("assistant", "test", {}, "- - test"),
    ],
)
def test_training_data_supplies_the_splits_that_are_not_given(tmp_path, registry, recipe, given, more, sources):
    files = {
        f"data.{split}": write(tmp_path / f"{split}.jsonl", [f"{split} {n}" for n in range(20)])
        for split in given.split()
    }
    store = open_store(mmdialog.load_recipe(recipe, {"data.type": "jsonl", **files, **more}, registry).data, registry)
    texts = [[each.turns[0].text for each in store.dialogs(split)] for split in SPLITS]
    assert " ".join("+".join({text.split()[1] for text in own}) or "-" for own in texts) == sources
    assert len({text for own in texts for text in own}) == sum(map(len, texts)) == 20 * len(files)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["data.train=d.jsonl"], r"data\.train: data\.type is shop, .* Add data\.type=jsonl"),
        (["data.type=jsonl", "data.shares.test=10"], "Write a tenth as 0.1"),
    ],
)
def test_a_mistake_in_the_recipe_is_explained(registry, overrides, message):
    with pytest.raises(UserError, match=message):
        mmdialog.load_recipe("umd", overrides, registry)


@pytest.fixture(scope="module")
def split_run(tiny_shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("one file")
    one_file = {"train": str(write(folder / "all.jsonl", range(30))), "valid": None, "test": None}
    return mmdialog.run("umd", [*tiny_shop, f"data={json.dumps(one_file)}", "train.epochs=1"], folder / "run")


def ids_tested(outcome):
    lines = (outcome.folder / "predictions.jsonl").read_text().splitlines()
    return {int(json.loads(line)["id"].partition(":")[0]) for line in lines}


def test_a_run_says_how_it_split_and_is_never_tested_on_what_it_learned(split_run, tmp_path):
    splits = dict(enumerate(split_of([*map(dialog, range(30))]), 1))
    counts = Counter(splits.values())
    said = f"The 30 dialogs of all.jsonl were split into {counts['train']} train, {counts['valid']} valid"
    assert said in (split_run.folder / "log.txt").read_text()
    assert ids_tested(split_run) == {line for line in splits if splits[line] == "test"}
    assert ids_tested(mmdialog.evaluate(split_run.folder)) == ids_tested(split_run)

    unseen = {line for line in splits if splits[line] != "train"}
    assert ids_tested(mmdialog.evaluate(split_run.folder, ["data.shares.test=0.6"])) <= unseen
    whole = mmdialog.evaluate(split_run.folder, {"data.test": write(tmp_path / "copy.jsonl", range(30))})
    assert ids_tested(whole) == unseen
    assert f"as the run was trained on them: {counts['train']}" in (whole.folder / "metrics.json").read_text()

    learned = write(tmp_path / "learned.jsonl", [line - 1 for line in splits.keys() - unseen])
    with pytest.raises(UserError, match="was trained on every dialog"):
        mmdialog.evaluate(split_run.folder, {"data.test": learned})


def test_a_run_that_does_not_know_its_training_dialogs_gets_no_test_drawn_from_them(split_run, tmp_path):
    older = shutil.copytree(split_run.folder, tmp_path / "run", ignore=shutil.ignore_patterns("training_hashes.npy"))
    with pytest.raises(UserError, match="does not say which dialogs"):
        mmdialog.evaluate(older, ["data.shares.test=0.6"])


def test_a_page_is_not_given_the_training_files_instructions(avsd_run, tmp_path):
    run = shutil.copytree(avsd_run.folder, tmp_path / "run")
    write_jsonl(run / "sample.jsonl", [Dialog(turns=[user("A coat")], texts={"instructions": "Private"}).as_data()])
    assert example_prompts(run, mmdialog.load(run))[0] == Dialog(turns=[user("A coat")])


def test_predict_reads_any_format_and_says_what_it_left_out(split_run, tmp_path):
    messages = [{"role": role, "content": "A hat"} for role in ("system", "user", "tool")]
    write_jsonl(tmp_path / "part-1.jsonl", [{"id": "a", "messages": messages}])
    printed = CliRunner().invoke(main, ["predict", str(split_run.folder), str(tmp_path)])
    assert json.loads(printed.stdout)["id"] == "a"
    assert "Tool calls and results, which are left out: 1" in printed.stderr
