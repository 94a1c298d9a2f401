"""Pretrained encoders of texts and photos, on tiny random models of the common families."""

import shutil

import pytest
import timm
import torch
import transformers
from PIL import Image

import mmdialog
from mmdialog import Item, UserError
from mmdialog.data import Transcript
from mmdialog.testing import check_component
from mmdialog_plugins.pretrained_encoders import PretrainedPhoto, PretrainedText
from mmdialog_plugins.pretrained_encoders.text import TextTower
from tests.tiny import setup_for, user
from tests.tiny_encoders import SIZES, write_model, write_photo_model, write_text_model

TEXT_FAMILIES = {
    "bert": write_text_model,
    "siglip": write_photo_model,
    "gpt2": lambda folder: write_model(
        folder, transformers.GPT2Model, transformers.GPT2Config(vocab_size=12, n_embd=32, n_layer=1, n_head=2)
    ),
    "t5": lambda folder: write_model(
        folder,
        transformers.T5Model,
        transformers.T5Config(vocab_size=12, d_model=32, d_ff=32, d_kv=16, num_layers=1, num_heads=2),
    ),
}
PHOTO = SIZES | {"image_size": 32, "patch_size": 16}


def write_timm_model(folder):
    timm.models.save_for_hf(timm.create_model("test_resnet"), folder, safe_serialization=True)
    return folder


PHOTO_FAMILIES = {
    "siglip": write_photo_model,
    "timm": write_timm_model,
    "dinov2": lambda folder: write_model(folder, transformers.Dinov2Model, transformers.Dinov2Config(**PHOTO)),
    "vit classifier": lambda folder: write_model(
        folder, transformers.ViTForImageClassification, transformers.ViTConfig(**PHOTO)
    ),
}


def built(component, **options):
    setup = setup_for()
    setup.registry.add(component)
    return setup.build("encoder", component.Options(**options), None).eval()


@pytest.mark.parametrize("family", TEXT_FAMILIES)
def test_each_family_of_text_models_keeps_the_contracts(family, tmp_path):
    check_component(PretrainedText, model=TEXT_FAMILIES[family](tmp_path))


@pytest.mark.parametrize("family", PHOTO_FAMILIES)
def test_each_family_of_photo_models_keeps_the_contracts(family, tmp_path):
    check_component(PretrainedPhoto, model=PHOTO_FAMILIES[family](tmp_path))


@pytest.mark.parametrize("frozen", [False, True])
def test_a_texts_vector_is_the_mean_of_the_states_that_transformers_gives(frozen, tmp_path):
    encoder, texts = built(PretrainedText, model=write_text_model(tmp_path), frozen=frozen), ["a red coat", "hat"]
    model, tokenizer = (
        each.from_pretrained(tmp_path) for each in (transformers.AutoModel, transformers.PreTrainedTokenizerFast)
    )
    expected = [model(torch.tensor([tokenizer.encode(each)])).last_hidden_state[0].mean(dim=0) for each in texts]
    assert torch.allclose(encoder.encode(encoder.collate(texts)).vector, torch.stack(expected), atol=1e-5)


def test_a_transcript_is_cut_at_its_start_and_a_text_at_its_end(tmp_path):
    encoder, text = (
        built(PretrainedText, model=write_text_model(tmp_path), max_tokens=4),
        "red red red red a blue hat bag",
    )
    vectors = encoder.encode(encoder.collate([text, "red red red red", Transcript(text), "a blue hat bag"])).vector
    assert torch.allclose(vectors[0::2], vectors[1::2], atol=1e-6)
    assert "4 tokens" in encoder.cut(text)
    assert not encoder.cut("a blue hat bag")


@pytest.mark.parametrize("frozen", [False, True])
def test_a_photos_vector_is_timms_own(frozen, tmp_path):
    encoder = built(PretrainedPhoto, model=write_timm_model(tmp_path), frozen=frozen)
    (photo := Image.effect_noise((encoder.size,) * 2, 60).convert("RGB")).save(tmp_path / "noise.png")
    model = timm.create_model(f"local-dir:{tmp_path}", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model) | {"crop_pct": 1.0})
    vectors = encoder.encode(encoder.collate([Item(), Item(photo=str(tmp_path / "noise.png"))])).vector
    assert not vectors[0].any()
    assert torch.allclose(vectors[1], model(transform(photo)[None])[0], atol=1e-4)


def test_a_model_of_the_wrong_kind_is_refused(tmp_path):
    with pytest.raises(UserError, match="does not read photos"):
        built(PretrainedPhoto, model=write_text_model(tmp_path))


def test_a_run_encodes_each_text_once_while_frozen_and_needs_no_model_files_later(tiny_shop, tmp_path, monkeypatch):
    read, forward = [], TextTower.forward

    def counted(tower, ids, mask):
        read.extend([] if any(each.requires_grad for each in tower.parameters()) else map(tuple, ids.tolist()))
        return forward(tower, ids, mask)

    monkeypatch.setattr(TextTower, "forward", counted)
    text, photo = write_text_model(tmp_path / "text"), write_photo_model(tmp_path / "photo")
    overrides = [
        *(each for each in tiny_shop if ".encoders." not in each),
        f"model.utterance.encoders.text={{type: pretrained_text, model: '{text}', frozen_epochs: 2}}",
        f"model.utterance.encoders.item={{type: pretrained_photo, model: '{photo}', frozen: true}}",
        "train={epochs: 3, learning_rate: 0.0001}",
    ]
    outcome = mmdialog.run("umd", overrides, tmp_path / "run")
    assert len(read) == len(set(read)) > 0
    shutil.rmtree(text), shutil.rmtree(photo)
    assert mmdialog.load(outcome.folder).reply([user("a red coat")]).text
    overrides = ["train.epochs=0", f"train.init_from={outcome.folder}"]
    assert (
        mmdialog.run(outcome.folder / "recipe.yaml", overrides, tmp_path / "again").metrics.test == outcome.metrics.test
    )


def test_both_names_of_a_timm_model_are_one_setting():
    assert PretrainedPhoto.Options(model="resnet18") == PretrainedPhoto.Options(model="timm/resnet18.a1_in1k")
