import json
import math
import re

import numpy as np
import pytest
from PIL import Image

import mmdialog
from mmdialog.assistant.attention import Attention
from mmdialog.assistant.reply import Reply, ScoredItem
from mmdialog.core.dialog import Example, Utterance
from mmdialog.reports.cases import Case, Verdicts, ranking_cases, text_cases
from mmdialog.reports.charts import Axis, learning_curves
from mmdialog.reports.html import Report, render_report
from mmdialog.runs.checkpoint import EpochRecord
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.shown_photos import ShownPhotos
from mmdialog.scoring.results import Results
from mmdialog.scoring.scorer import Scoring
from tests.tiny import system, user

MARKUP = '"><img src=x onerror=alert(1)><script>alert(1)</script>{{ 7 * 7 }}'


def sections(page):
    return set(re.findall(r' id="([\w-]+)"', page))


def case(name, tag="", reply="", references=(), ranked="", turns=()):
    example = Example(tuple(turns), system(items=["r"], tag=tag))
    return Case(name, example, Reply(reply, [ScoredItem(each, 0.0) for each in ranked]), references)


def page_of(**parts):
    nothing = Verdicts([], [])
    empty = {"name": "run", "results": Results(protocol="default"), "history": [], "attention": [], "recipe": ""}
    empty |= {"texts": nothing, "rankings": nothing, "examples": 0, "sampled": 0}
    return render_report(Report(**empty | parts), ShownPhotos(of_own_data=True))


def words_of(page):
    return " ".join(re.sub("<[^>]+>", "", page).split())


def epoch(number, loss, phase="", is_trained=True):
    record = EpochRecord(epoch=number, step=500 * number, train={"loss": 9.0}, valid={"loss": loss}, phase=phase)
    return record if is_trained else record.model_copy(update={"train": {}})


def test_each_model_gets_only_the_sections_that_apply(umd_run, avsd_run):
    umd, avsd = ((run.folder / "report.html").read_text("utf-8") for run in (umd_run, avsd_run))
    both = {"tested", "scores", "by-tag", "learning", "attention", "cases", "recipe"}
    assert sections(umd) == both | {"words", "attributes"}
    assert sections(avsd) == both | {"time", "modalities", "reranking"}
    assert "data:image/jpeg" in umd
    assert sections(page_of()) == {"tested", "scores", "recipe"}


@pytest.mark.parametrize(
    ("history", "said", "marked"),
    [
        ([], "trains no model", []),
        ([epoch(0, 7.0, is_trained=False)], "epoch 0: the model was not trained in this run", []),
        ([epoch(1, 3.0), epoch(2, 1.0), epoch(3, 1.0)], "epoch 2 of 3, at step 1,000. It had the lowest", [2]),
        ([epoch(1, 1.0), epoch(2, 5.0, "a"), epoch(3, 6.0, "a")], "5.000, among the 2 epochs of the phase “a”", [2]),
        ([epoch(0, 1.0, is_trained=False), epoch(1, 2.0, "a")], "epoch 1 of 1, at step 500. It is the only", [1]),
        ([epoch(1, 1.0), epoch(2, 2.0), epoch(2, 0.5, "a", is_trained=False)], "epoch 1 of 2", [1]),
    ],
)
def test_the_tested_epoch_is_named_and_marked(history, said, marked):
    assert said in words_of(page_of(history=history))
    assert [chart.chosen for chart in learning_curves(history)] == marked


def test_the_epoch_is_the_one_that_training_kept_in_the_last_of_two_phases_of_one_name(tiny_shop, tmp_path):
    phases = [{"name": "on", "overrides": {"train.learning_rate": rate}} for rate in (0.01, 1.0)]
    run = mmdialog.run("umd", [*tiny_shop, "train.epochs=1", f"train.phases={json.dumps(phases)}"], tmp_path / "run")
    losses = [record.valid["loss"] for record in RunFolder(run.folder).history()]
    assert losses[2] > losses[1]
    for folder in (run.folder, mmdialog.evaluate(run.folder).folder):
        assert "epoch 3 of 3" in words_of((folder / "report.html").read_text("utf-8"))


def test_the_sample_behind_the_cases_is_described(umd_run):
    assert "the worst of all 12 test examples." in words_of((umd_run.folder / "report.html").read_text("utf-8"))
    page = page_of(texts=Verdicts([case("d", references=["yes"])], []), examples=6236, sampled=500)
    assert "a random sample of 500 of the 6,236 test examples, drawn with a fixed seed" in words_of(page)


def test_each_loss_term_is_drawn_over_its_own_epochs():
    history = [
        {"epoch": 1, "train": {"loss": 3.0, "text": 2.0}, "valid": {"loss": math.nan, "text": 2.5}},
        {"epoch": 2, "train": {"loss": 2.0, "text": 1.0}, "valid": {"loss": 2.5, "text": 1.5}},
        {"epoch": 3, "phase": "policy", "train": {"loss": -1.0, "policy": -0.5}, "valid": {"loss": -0.5}},
    ]
    drawn = {
        chart.title: [(line.name, [epoch for epoch, _ in line.points]) for line in chart.lines]
        for chart in learning_curves([EpochRecord(step=0, **record) for record in history])
    }
    assert drawn == {
        "total loss": [("training", [1, 2]), ("training", [3]), ("validation", [2]), ("validation", [3])],
        "text": [("training", [1, 2]), ("validation", [1, 2])],
        "policy": [("training", [3])],
    }


@pytest.mark.parametrize("values", [[0.0], [7.3], [-2.5, 0.01], [0.3, 0.1 + 0.2], [1e-7, 3e-7], [0, 1], [5, 90_000]])
def test_an_axis_covers_its_values_with_a_few_ticks(values):
    axis = Axis(values)
    assert 2 <= len({f"{tick:g}" for tick in axis.ticks}) == len(axis.ticks) <= 7
    assert all(-1e-6 <= axis.share(value) <= 1 + 1e-6 for value in values)


def test_replies_are_judged_by_their_nearest_reference_and_spread_over_tags(registry):
    cases = [case(f"same-{number}", "a", "it is red .", ["No.", "It is red."]) for number in range(4)]
    cases += [case("near", "b", "it is blue", ["It is red"]), case("far", "a", "", ["Yes"]), case("unscored")]
    good, bad = text_cases(cases, Scoring("default", registry).protocol)
    assert [each.id[:4] for each in good] == ["same", "near", "same"]
    assert [each.id for each in bad] == ["far"]


def test_a_ranking_shows_the_chosen_product_and_the_right_one_however_low():
    good, bad = ranking_cases([case("second", ranked="ar"), case("last", ranked="abcdefr"), case("top", ranked="ra")])
    assert ([each.id for each in good], [each.id for each in bad]) == (["top"], ["last", "second"])
    shown = [(each.rank, each.item.id, each.right) for each in bad[0].candidates()]
    assert shown == [(1, "a", False), (2, "b", False), (3, "c", False), (4, "d", False), (7, "r", True)]


def test_weights_without_labels_are_drawn_by_position():
    page = page_of(attention=[[Attention("tips", "text", Utterance("With what?"), (0.1, 0.7, 0.2), None)]])
    assert "other" in sections(page)
    assert re.search(r"3 members,\s+peak 0.700", page)


def test_a_photo_that_is_gone_costs_only_its_thumbnail(tmp_path, caplog):
    Image.new("RGB", (9, 9), "red").save(tmp_path / "good.png")
    (tmp_path / "damaged.png").write_bytes(b"not a photo")
    turn = user(images=[tmp_path / name for name in ("gone.png", "damaged.png", "good.png")])
    page = page_of(texts=Verdicts([case("d", references=["yes"], turns=[turn])], []))
    assert (page.count("<img"), page.count("photo missing")) == (1, 2)
    assert "damaged.png" in caplog.text


def test_the_page_stays_small_whatever_it_is_given(tmp_path):
    noise = np.random.default_rng(0).integers(2, size=(128, 128, 3), dtype=np.uint8) * 255
    Image.fromarray(noise).save(tmp_path / "noise.png")
    cases = [
        case("d", "", "word " * 9999, ["yes"], "ar", [user("word " * 9999, images=[tmp_path / "noise.png"] * 9)] * 9)
    ]
    frames = Attention("video", "stream", Utterance(), tuple(np.linspace(0, 1, 100_000)), None)
    verdicts = Verdicts(cases * 3, cases * 3)
    assert len(page_of(texts=verdicts, rankings=verdicts, attention=[[frames]])) < 1_300_000


@pytest.fixture(scope="module")
def markup_run(umd_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("markup")
    turns = [
        {"speaker": "user", "text": f"{MARKUP} {'long' * 60}", "items": ["coat-red"]},
        {"speaker": "system", "text": MARKUP, "tag": MARKUP, "items": ["boot-red"], "negatives": ["shirt-red"]},
    ]
    (folder / "test.jsonl").write_text(json.dumps({"id": MARKUP, "turns": turns}))
    return mmdialog.evaluate(umd_run.folder, {"data.test": folder / "test.jsonl"}, folder / "out")


@pytest.mark.slow
@pytest.mark.parametrize("width", [390, 1200])
@pytest.mark.parametrize("run", ["umd_run", "avsd_run", "markup_run"])
def test_the_page_in_a_browser(browser, request, run, width):
    url = (request.getfixturevalue(run).folder / "report.html").as_uri()
    complaints, requests = [], []
    with browser.new_page(viewport={"width": width, "height": 800}) as page:
        for event in ("console", "pageerror"):
            page.on(event, lambda complaint: complaints.append(str(complaint)))
        page.on("request", lambda sent: requests.append(sent.url))
        page.goto(url)
        page.click("summary")
        assert complaints == []
        assert [each for each in requests if not each.startswith("data:")] == [url]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.locator("script, [onerror]").count() == 0
        if run == "markup_run":
            assert all(MARKUP in page.inner_text(place) for place in (".turn", ".case dl", "#attributes"))
            assert MARKUP[:20] in page.inner_text("#by-tag")
