import io

import numpy as np
import pytest
from PIL import Image

from mmdialog import UserError
from mmdialog.data import open_photo
from mmdialog.data.photos import save_small_copy
from tests.photos import HEIC, SECRET, is_upright, sideways_photo


def test_a_photo_is_resized_whole_not_cropped(tmp_path):
    photo = Image.new("RGB", (400, 200), "blue")
    photo.paste("red", (0, 0, 40, 200))
    photo.paste("lime", (360, 0, 400, 200))
    photo.save(tmp_path / "wide.png")
    square = open_photo(tmp_path / "wide.png", 64)
    assert [square.getpixel((x, 32)) for x in (1, 32, 62)] == [(255, 0, 0), (0, 0, 255), (0, 255, 0)]
    assert square.getpixel((32, 2)) == (255, 255, 255)


def test_a_rotated_photo_is_upright(tmp_path):
    upright = Image.linear_gradient("L").resize((32, 16)).convert("RGB")
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.save(tmp_path / "a.png")
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "b.png", exif=exif)
    assert open_photo(tmp_path / "a.png", 32).tobytes() == open_photo(tmp_path / "b.png", 32).tobytes()


@pytest.mark.parametrize(
    ("photo", "expected"),
    [(Image.new("RGBA", (4, 4), (9, 9, 9, 0)), 255), (Image.fromarray(np.full((4, 4), 0x4000, dtype=np.uint16)), 0x40)],
)
def test_transparency_is_white_and_16_bits_are_scaled(tmp_path, photo, expected):
    photo.save(tmp_path / "a.png")
    assert open_photo(tmp_path / "a.png", 8).getpixel((4, 4)) == (expected,) * 3


def test_a_truncated_photo_is_named(tmp_path):
    Image.effect_noise((64, 64), 50).save(tmp_path / "cut.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "cut.jpg").read_bytes()[:900])
    with pytest.raises(UserError, match=r"cut\.jpg: this photo cannot be read"):
        open_photo(tmp_path / "cut.jpg", 64)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}], ids=str)
def test_a_jpeg_may_lack_its_end_marker_and_nothing_more(tmp_path, options):
    noise = np.random.default_rng(0).integers(256, size=(17, 20, 3), dtype=np.uint8)
    Image.fromarray(noise).save(whole := io.BytesIO(), "JPEG", **options)

    def pixels(length):
        (tmp_path / "a.jpg").write_bytes(whole.getvalue()[:length])
        return open_photo(tmp_path / "a.jpg", 8).tobytes()

    assert pixels(-2) == pixels(-1) == pixels(None)
    for length in range(whole.tell() - 3):
        with pytest.raises(UserError, match="cannot be read"):
            pixels(length)


def test_a_heic_is_upright_and_a_cut_one_is_refused(tmp_path):
    assert is_upright(open_photo(HEIC, 64))
    (tmp_path / "cut.heic").write_bytes(HEIC.read_bytes()[:600])
    with pytest.raises(UserError, match="cannot be read"):
        open_photo(tmp_path / "cut.heic", 64)


@pytest.mark.parametrize(("suffix", "kind"), [(".jpg", "JPEG"), (".png", "PNG"), (".webp", "JPEG"), (".heic", "JPEG")])
def test_a_runs_copy_is_upright_fit_for_a_browser_and_without_metadata(tmp_path, suffix, kind):
    copy = save_small_copy(str(sideways_photo(tmp_path, suffix)), tmp_path / "copy")
    with Image.open(copy) as photo:
        assert (photo.format, is_upright(photo), dict(photo.getexif())) == (kind, True, {})
    assert SECRET not in copy.read_bytes()


@pytest.mark.parametrize(("comment", "tail"), [(b"", b""), (SECRET, b""), (b"", SECRET + b"\xff\xd9")])
def test_a_small_jpeg_is_copied_exactly_unless_it_holds_more_than_pixels(tmp_path, comment, tail):
    Image.new("RGB", (96, 64), "red").save(file := tmp_path / "a.jpg", comment=comment)
    file.write_bytes(file.read_bytes() + tail)
    copied = save_small_copy(str(file), tmp_path / "copy").read_bytes()
    assert SECRET not in copied
    assert (copied == file.read_bytes()) == (not comment and not tail)


def test_real_awkward_photos_all_show_a_picture(real_data):
    files = [file for file in (real_data / "media/images").iterdir() if not file.name.startswith("LICENSE")]
    pixels = {file.name: np.asarray(open_photo(file, 64), dtype=float) for file in files}
    assert all(each.std() > 10 for each in pixels.values())
    assert np.abs(pixels["Landscape_1.jpg"] - pixels["Landscape_6.jpg"]).mean() < 5


@pytest.mark.parametrize(
    ("mode", "suffix"), [("RGBA", ".png"), ("P", ".png"), ("I;16", ".png"), ("RGB", ".tiff"), ("RGBA", ".webp")]
)
def test_a_photo_that_is_reduced_in_bands_looks_as_if_decoded_whole(tmp_path, monkeypatch, mode, suffix):
    ramp = Image.linear_gradient("L").resize((2101, 301))
    photo = Image.merge("RGBA", [ramp, ramp.rotate(180), Image.radial_gradient("L").resize(ramp.size), ramp])
    photo = Image.fromarray(np.asarray(ramp, np.uint16) * 257) if mode == "I;16" else photo.convert(mode)
    (exif := Image.Exif())[0x0112] = 6
    photo.save(file := tmp_path / f"a{suffix}", exif=exif)
    whole = np.asarray(open_photo(file, 64, stretched=True), dtype=int)
    monkeypatch.setattr("mmdialog.core.pixels._PIXELS_AT_ONCE", 200_000)
    assert np.abs(np.asarray(open_photo(file, 64, stretched=True)) - whole).max() <= 8
