"""Each stream measures what it says."""

import numpy as np
import pytest
import timm
import torch
from numpy.testing import assert_allclose
from PIL import Image
from safetensors.torch import save_file
from torch.nn.functional import interpolate

from mmdialog_plugins.video.audio import SAMPLE_RATE, audio_rows
from mmdialog_plugins.video.motion import optical_flow
from tests.video.clips import WAYS, sliding_square, write_clip


def test_appearance_is_the_models_features_after_timms_own_preprocessing(features, tmp_path):
    model = timm.create_model("test_vit", num_classes=0).eval()
    save_file(model.state_dict(), tmp_path / "vit.safetensors")
    frames = sliding_square(count=6, width=96, height=64)
    options = ["--model", "test_vit", "--weights", tmp_path / "vit.safetensors", "--size", 160]
    features(write_clip(tmp_path / "a.mp4", frames), tmp_path / "out", *options)
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    with torch.no_grad():
        expected = model(torch.stack([transform(Image.fromarray(frame)) for frame in frames[::5]]))
    assert_allclose(np.load(tmp_path / "out/appearance/a.npy"), expected, atol=0.05)


def test_only_whole_frames_show_what_is_at_the_edge(features, tmp_path):
    frames = sliding_square(count=6, width=128)[[0] * 6]
    frames[5, :, :10] = 255
    for out, options in {"cropped": [], "whole": ["--whole-frame"]}.items():
        features(write_clip(tmp_path / "a.mp4", frames), tmp_path / out, *options)
        assert np.allclose(*np.load(tmp_path / out / "appearance/a.npy"), atol=1e-6) == (out == "cropped")


@pytest.mark.parametrize(("right", "down"), [(1, 0), (-2, 3), (5, -4)])
def test_the_flow_of_a_shifted_texture_is_its_shift(right, down):
    texture = interpolate(torch.rand(1, 1, 8, 8, generator=torch.Generator().manual_seed(0)), size=64, mode="bicubic")
    flow = optical_flow(texture, texture.roll((down, right), dims=(2, 3)))
    assert_allclose(flow[0, :, 16:48, 16:48].mean(dim=(1, 2)), [right, down], atol=0.25)


@pytest.mark.parametrize("way", WAYS)
def test_motion_is_strongest_in_the_way_that_the_square_moves(extract, tmp_path, way):
    rows = extract(write_clip(tmp_path / "a.mp4", sliding_square(way=way)))["motion"]
    assert {list(WAYS)[each] for each in rows.reshape(-1, 5, 16)[:, :4].sum(axis=2).argmax(axis=1)} == {way}


@pytest.mark.parametrize("sample_rate", [8000, 44_100, 48_000])
def test_a_tone_is_loudest_in_its_mel_band_at_any_sample_rate(extract, tmp_path, sample_rate):
    rows = extract(write_clip(tmp_path / "a.mp4", hertz=1000, sample_rate=sample_rate))["audio"]
    # 1000 Hz is 1000 mel, and the 64 bands' centres part 93 to 2840 mel evenly.
    assert rows.shape == (2, 128)
    assert_allclose(rows[:, :64].argmax(axis=1), (1000 - 93) / (2840 - 93) * 65 - 1, atol=0.6)


def test_silence_is_zero_and_a_full_tone_is_two():
    tone = 32_767 * np.sin(2 * np.pi * 1000 * np.arange(SAMPLE_RATE) / SAMPLE_RATE)
    rows = audio_rows(np.concatenate([0 * tone, tone]).astype(np.int16), 2)
    assert not rows[0].any()
    assert rows[3, :64].max() == pytest.approx(2, abs=0.05)
