import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mmdialog.core.errors import UserError
from mmdialog.judging.folder import JudgingFolder, claim
from mmdialog.judging.records import FACTORS
from mmdialog.judging.sampling import draw_sample
from mmdialog.judging.summary import summarise

WINS, TIES = dict.fromkeys(FACTORS, "win"), dict.fromkeys(FACTORS, "tie")


def test_a_correction_is_appended_and_supersedes(opened):
    folder, _ = opened
    folder.record("Ann", "test-0:1", WINS)
    folder.record(" ann ", "test-0:1", TIES)
    assert len((folder.path / "judgements.jsonl").read_bytes().splitlines()) == 2
    again = JudgingFolder(folder.path)
    assert (again.judges(), again.verdicts_of("Ann")) == (["Ann"], {"test-0:1": TIES})


@pytest.mark.parametrize(("name", "second"), [("Ann", "Ann #2"), ("A" * 56 + " Ann", "A" * 56 + " #2")])
def test_judges_of_one_name_stay_apart_across_a_restart(opened, name, second):
    folder, _ = opened
    assert (folder.namesakes(name), folder.enrol(name)) == ([], name)
    again = JudgingFolder(folder.path)
    assert again.enrol(name) == second
    again.record(second, "test-0:1", WINS)
    assert (again.namesakes(name.upper()), again.judges(), again.verdicts_of(name)) == ([name, second], [second], {})


def test_a_released_folder_is_continued(tmp_path, registry):
    released = shutil.copytree(Path(__file__).parents[1] / "runs" / "format-1", tmp_path / "released")
    run, out = released / "run", released / "judgements"
    other = shutil.copytree(run, released / "renamed")
    (other / "predictions.jsonl").write_bytes(
        (run / "predictions.jsonl").read_bytes().replace(b'"text": "', b'"text": "well, ')
    )
    before, journal = JudgingFolder(out), (out / "judgements.jsonl").read_bytes()
    with claim(out, draw_sample([run, other], 2, 1, registry)[0]) as folder:
        assert summarise(folder, False) == summarise(before, False)
        assert folder.namesakes("A test script") == ["a test script"]
        folder.record("a test script", "test-2:3", WINS)
    after = JudgingFolder(out)
    assert after.verdicts_of("a test script") == {"test-3:5": TIES, "test-2:3": WINS}
    assert (out / "judgements.jsonl").read_bytes().startswith(journal)
    assert after.sample.pairs[0].context[3].cards[1].attributes["colour"] == "green"


def test_judges_may_save_at_the_same_time(opened):
    folder, _ = opened
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: [folder.record(name, pair.id, WINS) for pair in folder.sample.pairs], "abcd"))
    again = JudgingFolder(folder.path)
    assert [len(again.verdicts_of(name)) for name in "abcd"] == [12] * 4


@pytest.mark.parametrize(("lost_bytes", "kept"), [(1, {"test-0:1", "test-1:1"}), (30, {"test-0:1"})])
def test_a_torn_last_line_harms_no_other(opened, lost_bytes, kept):
    folder, _ = opened
    folder.record("Zoë", "test-0:1", WINS)
    folder.record("Zoë", "test-1:1", WINS)
    journal = folder.path / "judgements.jsonl"
    journal.write_bytes(journal.read_bytes()[:-lost_bytes])
    resumed = JudgingFolder(folder.path)
    assert set(resumed.verdicts_of("Zoë")) == kept
    resumed.record("Zoë", "test-2:1", TIES)
    assert set(JudgingFolder(folder.path).verdicts_of("Zoë")) == kept | {"test-2:1"}


@pytest.mark.parametrize(
    ("old", "new", "message"), [('"sample":"', '"sample":"0', "another sample"), ('"win"', '"won"', "Mend or remove")]
)
def test_a_foreign_or_damaged_line_is_named(opened, old, new, message):
    folder, _ = opened
    folder.record("Ann", "test-0:1", WINS)
    journal = folder.path / "judgements.jsonl"
    journal.write_text(journal.read_text() + journal.read_text().replace(old, new))
    with pytest.raises(UserError, match=f"line 2: .*{message}"):
        JudgingFolder(folder.path)


def test_a_folder_takes_only_its_own_sample(runs, rewrite, registry, tmp_path):
    def open_with(runs, size, seed, out=tmp_path / "out"):
        with claim(out, draw_sample(runs, size, seed, registry)[0]) as folder:
            return folder.sample

    first = open_with(runs, 5, 1)
    for size, seed in [(6, 1), (5, 2)]:
        with pytest.raises(UserError, match="another sample: --sample 5 --seed 1"):
            open_with(runs, size, seed)
    assert open_with(runs[::-1], 5, 1) == first
    with pytest.raises(UserError, match="Choose an empty or new folder"):
        open_with(runs, 5, 1, runs[0])
    rewrite(runs[0], lambda line: {"text": "colder"})
    with pytest.raises(UserError, match="other predictions"):
        open_with(runs, 5, 1)
    assert JudgingFolder(tmp_path / "out").sample == first


def test_one_process_writes_a_folder(opened):
    folder, _ = opened
    with pytest.raises(UserError, match="Another process"), claim(folder.path, folder.sample):
        pass


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "sample.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(UserError, match=r"format 3.*Upgrade"):
        JudgingFolder(tmp_path)
