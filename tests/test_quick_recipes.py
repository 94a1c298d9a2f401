"""The built-in recipes, at their real size, learn what they should."""

import pytest
import torch

import mmdialog
from mmdialog.data.store import open_store

pytestmark = pytest.mark.slow
STREAMS = ["appearance", "motion", "audio"]
shares_avsd = pytest.mark.xdist_group("avsd")


def test_umd_ranks_unseen_products_and_needs_the_users_photo(tmp_path):
    outcome = mmdialog.run("umd", out=tmp_path / "umd")
    assert outcome.metrics.test["recall@1"] >= 0.75
    assert outcome.metrics.floors["recall@1"] < 0.25
    assert outcome.metrics.intervals["search_recall@5"][0] > 5 * outcome.metrics.floors["search_recall@5"]
    assert mmdialog.evaluate(outcome.folder, ["test.shuffle=photos"]).metrics.by_tag["photo"]["recall@1"] < 0.3


@pytest.mark.parametrize("name", ["seq2seq", "hred", "mhred", "kmd"])
def test_each_baseline_beats_its_floors(tmp_path, name):
    metrics = mmdialog.run(name, ["train.epochs=2"], tmp_path / name).metrics
    assert all(metrics.intervals[score][0] > metrics.floors[score] for score in ("bleu4", "recall@1"))


@pytest.mark.parametrize("name", ["dstc7/baseline", "dstc7/fusion"])
def test_the_full_size_avsd_recipes_learn_from_their_two_streams(tmp_path, name):
    sources = "model.grounding.encoders={i3d_rgb: {source: appearance}, i3d_flow: {source: motion}}"
    by_tag = mmdialog.run(name, ["data.type=scenes", sources], tmp_path).metrics.by_tag
    assert min(by_tag[stream]["exact_match"] for stream in ("appearance", "motion")) > 0.9


@pytest.fixture(scope="module")
def avsd(tmp_path_factory):
    return mmdialog.run("avsd", out=tmp_path_factory.mktemp("runs") / "avsd")


@shares_avsd
def test_avsd_answers_exactly(avsd):
    assert avsd.metrics.test["exact_match"] >= 0.9


@shares_avsd
@pytest.mark.parametrize("stream", STREAMS)
def test_shuffling_a_stream_drops_its_own_questions_to_chance(avsd, stream):
    by_tag = mmdialog.evaluate(avsd.folder, [f"test.shuffle={stream}"]).metrics.by_tag
    assert by_tag.pop(stream)["exact_match"] < 0.2
    assert all(scores["exact_match"] > 0.8 for scores in by_tag.values())


@shares_avsd
def test_the_fusion_favours_the_stream_that_a_question_is_about(avsd, registry):
    examples = list(open_store(mmdialog.load_recipe("avsd", [], registry).data, registry).examples("test"))
    with torch.no_grad():
        weights = mmdialog.load(avsd.folder).model.remember(examples)["grounding"].weights.cpu()
    for position, stream in enumerate(STREAMS):
        asked = torch.tensor([example.target.tag == stream for example in examples])
        assert weights[asked].mean(dim=0)[position] > 0.5
