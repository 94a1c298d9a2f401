import json
import shutil

import numpy as np
import pytest
import timm
import torch

import mmdialog
from mmdialog import UserError
from mmdialog.experiments.job import prepare_training
from mmdialog.nn.tensors import load_tensors, weights_of
from mmdialog.runs.locking import locked
from tests.tiny import ITEM, user, write_shop

QUICK = ["train.max_steps=1"]


def predictions(outcome):
    return [json.loads(line) for line in (outcome.folder / "predictions.jsonl").read_text().splitlines()]


def test_metrics_json_has_the_documented_shape(umd_run):
    metrics = json.loads((umd_run.folder / "metrics.json").read_text())
    names = {"bleu1", "bleu4", "nist", "cider", "exact_match", "recall@1", "recall@3", "mrr"}
    assert names <= metrics["test"].keys() & metrics["floors"].keys()
    assert metrics["by_tag"].keys() == {"request", "browse", "question"}
    assert "recall@1" in metrics["by_tag"]["request"].keys() - metrics["by_tag"]["browse"].keys()
    assert (metrics["protocol"], metrics["counts"]) == ("default", {"texts": 12, "rankings": 4, "searches": 8})
    assert min(metrics["timing"]["train_examples_per_second"], metrics["timing"]["replies_per_second"]) > 0


def test_every_tree_node_on_a_path_learns_and_is_saved(umd_run, tiny_shop, registry):
    job = prepare_training("umd", tiny_shop, registry, False)
    start, trained = job.new_model(), mmdialog.load(umd_run.folder).model
    before, after = (model.utterance.slots[1].encoder for model in (start, trained))
    for product in job.store.training_products():
        nodes = [*zip(before.levels, after.levels, before.routes.category_nodes(product), strict=True)]
        nodes += [(before.values, after.values, node) for node in before.routes.value_nodes(product)]
        assert not any(torch.equal(old.weight[node], new.weight[node]) for old, new, node in nodes)
    saved = load_tensors(umd_run.folder / "weights.safetensors")[0]
    assert [name for name, tensor in start.named_parameters() if torch.equal(tensor, saved[name])] == []


def test_a_reloaded_run_gives_the_same_answers_in_any_batch(umd_run):
    for size in (1, 5):
        again = mmdialog.evaluate(umd_run.folder, [f"decode.batch_size={size}"])
        assert again.metrics.test == umd_run.metrics.test
        for old, new in zip(predictions(umd_run), predictions(again), strict=True):
            assert (old["text"], [each["id"] for each in old["items"]]) == (
                new["text"],
                [each["id"] for each in new["items"]],
            )
            assert [each["score"] for each in old["items"]] == pytest.approx(
                [each["score"] for each in new["items"]], abs=1e-5
            )


def test_testing_leaves_batch_norm_and_dropout_off(umd_run):
    assistant = mmdialog.load(umd_run.folder)
    before = {name: tensor.clone() for name, tensor in weights_of(assistant.model).items()}
    assistant.reply([user("this", items=["boot-red", "coat-red"])])
    assert not any(module.training for module in assistant.model.modules())
    assert all(torch.equal(tensor, before[name]) for name, tensor in weights_of(assistant.model).items())


def test_references_are_raw_text_so_unknown_words_never_match(umd_run):
    questions = [each for each in predictions(umd_run) if each["tag"] == "question"]
    assert all("zebra" in each["references"][0] and "<unk>" not in each["text"] for each in questions)
    assert umd_run.metrics.by_tag["question"]["exact_match"] == 0


def test_changing_targets_does_not_change_the_predictions(umd_run, tmp_path):
    data = write_shop(tmp_path)[-1]
    dialogs = [json.loads(line) for line in (tmp_path / "test.jsonl").read_text().splitlines()]
    for dialog in dialogs:
        first = dialog["turns"][1]
        first |= {
            "text": "other",
            "tag": "x",
            "items": first["negatives"][:1],
            "negatives": first["items"] + first["negatives"][1:],
        }
        dialog["turns"][2:] = [{"speaker": "user", "text": "blue", "images": ["images/boot-red.png"]}]
    (tmp_path / "test.jsonl").write_text(json.dumps(dialogs))
    changed = predictions(mmdialog.evaluate(umd_run.folder, [data], tmp_path / "out"))
    for old, new in zip(predictions(umd_run)[::3], changed, strict=True):
        assert (old["text"], [each["id"] for each in old["items"]]) == (
            new["text"],
            [each["id"] for each in new["items"]],
        )


def test_loading_fetches_no_pretrained_weights(tiny_shop, tmp_path, monkeypatch):
    asked, create = [], timm.create_model
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(
        timm, "create_model", lambda name, pretrained, **more: asked.append(pretrained) or create(name, **more)
    )
    folder = mmdialog.run("umd", [*tiny_shop, *QUICK, f"{ITEM}.pretrained=true"], tmp_path / "run").folder
    mmdialog.load(folder)
    assert asked == [True, False, False]


def test_other_settings_get_a_new_folder_and_the_same_ones_their_own(tiny_shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seeds = [mmdialog.run("umd", [*tiny_shop, *QUICK, f"train.seed={seed}"]) for seed in (1, 2, 1)]
    assert [each.folder.as_posix() for each in seeds] == ["runs/umd", "runs/umd-2", "runs/umd"]
    assert seeds[2].metrics == seeds[0].metrics


def test_out_refuses_other_settings_and_continues_a_longer_training(umd_run, tiny_shop, tmp_path):
    folder = shutil.copytree(umd_run.folder, tmp_path / "run")
    with pytest.raises(UserError, match=r"train\.seed was 1, now 2"):
        mmdialog.run("umd", [*tiny_shop, "train.seed=2"], folder)
    assert (folder / "metrics.json").read_bytes() == (umd_run.folder / "metrics.json").read_bytes()
    mmdialog.run("umd", [*tiny_shop, "train.epochs=3"], folder)
    history = json.loads((folder / "history.json").read_text())
    assert history[:-1] == json.loads((umd_run.folder / "history.json").read_text())


def test_old_scores_are_never_reported_for_new_settings(umd_run, tiny_shop, tmp_path):
    folder = shutil.copytree(umd_run.folder, tmp_path / "run", ignore=shutil.ignore_patterns("*.safetensors"))
    with pytest.raises(UserError, match="other settings"):
        mmdialog.run("umd", [*tiny_shop, "train.seed=2"], folder)


def test_out_refuses_a_folder_of_other_files_or_one_in_use(tiny_shop, tmp_path):
    (tmp_path / "recipe.yaml").write_text("mine")
    with pytest.raises(UserError, match="not a run's"):
        mmdialog.run("umd", tiny_shop, tmp_path)
    with locked(tmp_path / "busy"), pytest.raises(UserError, match="Another process is writing"):
        mmdialog.run("umd", tiny_shop, tmp_path / "busy")
    assert (tmp_path / "recipe.yaml").read_text() == "mine"


def test_a_newer_format_and_changes_to_the_model_are_refused(umd_run, tmp_path):
    with pytest.raises(UserError, match="'model' cannot be changed here"):
        mmdialog.evaluate(umd_run.folder, ["model.history.window=3"])
    (tmp_path / "run.json").write_text('{"format": 3}')
    with pytest.raises(UserError, match="has format 3"):
        mmdialog.load(tmp_path)


def test_markup_in_a_dialog_stays_text_in_the_report(umd_run, tmp_path):
    turns = [
        {"speaker": "user", "text": "<script>alert(1)</script>"},
        {"speaker": "system", "text": "<b>", "tag": "<i>"},
    ]
    (tmp_path / "test.jsonl").write_text(json.dumps({"turns": turns}))
    page = (mmdialog.evaluate(umd_run.folder, {"data.test": tmp_path / "test.jsonl"}).folder / "report.html").read_text(
        "utf-8"
    )
    assert "&lt;script&gt;" in page
    assert not any(markup in page for markup in ("<script", "<b>", "<i>"))


@pytest.mark.parametrize("without", ["model.decoders.text", "model.decoders.items"])
def test_either_decoder_works_alone(tiny_shop, tmp_path, without):
    scores = mmdialog.run("umd", [*tiny_shop, *QUICK, f"{without}=null"], tmp_path / "run").metrics.test
    assert ("bleu4" in scores, "mrr" in scores) == (without.endswith("items"), without.endswith("text"))


@pytest.mark.slow
def test_the_papers_umd_runs_on_real_mmd_files_and_reports_what_they_lack(real_data, tmp_path):
    metrics = mmdialog.run("mmd/umd", {"data.path": real_data / "mmd", "train.max_steps": 2}, tmp_path / "run").metrics
    assert metrics.protocol == "mmd"
    assert all(word in " ".join(metrics.notes) for word in ("negatives", "photo", "record"))


def write_videos(folder, split, ids):
    for stream, width in {"i3d_rgb": 2048, "i3d_flow": 2048, "vggish": 128}.items():
        (folder / "features" / stream).mkdir(parents=True, exist_ok=True)
        for number, video in enumerate(ids):
            frames = np.random.default_rng(number).random((120 + 60 * number, width), dtype=np.float32)
            np.save(folder / "features" / stream / f"{video}.npy", frames)
    pairs = [
        {"question": "who is there ?", "answer": "a man is there"},
        {"question": "and then ?", "answer": "he sits"},
    ]
    dialogs = [{"image_id": video, "caption": "a man sits", "summary": "", "dialog": pairs} for video in ids]
    (folder / f"{split}.json").write_text(json.dumps({"dialogs": dialogs}))
    return {f"data.{split}": folder / f"{split}.json"}


@pytest.fixture
def videos(tmp_path):
    data = {"data.features": tmp_path / "features", "train.max_steps": 1, "decode.max_length": 4}
    for split, ids in {"train": "ABC", "valid": "D", "test": "EF"}.items():
        data |= write_videos(tmp_path, split, ids)
    return data


VARIANTS = {
    "model.history.first": "caption",
    "model.grounding.encoders": {"i3d_rgb": {"lstm": 512}, "vggish": {"type": "temporal_attention", "projection": 64}},
}


@pytest.mark.parametrize(("name", "variant"), [("baseline", {}), ("fusion", VARIANTS), ("mmi", {}), ("text-only", {})])
def test_the_full_size_avsd_recipes_run_on_features_of_the_real_shapes(videos, tmp_path, name, variant):
    outcome = mmdialog.run(f"dstc7/{name}", videos | variant, tmp_path / "run")
    submission = json.loads((outcome.folder / "submission.json").read_text())
    answers = [pair["answer"] for dialog in submission["dialogs"] for pair in dialog["dialog"]]
    assert answers == [each["text"] for each in predictions(outcome)]
    assert outcome.metrics.counts["texts"] == 4


def test_a_later_evaluation_on_training_videos_is_refused(videos, tmp_path):
    folder = mmdialog.run("dstc7/text-only", videos, tmp_path / "run").folder
    with pytest.raises(UserError, match=r"3 videos .* also in the training data"):
        mmdialog.evaluate(folder, {"data.train": None, "data.test": tmp_path / "train.json"})
