import numpy as np
import pytest

from mmdialog import UserError
from mmdialog.data.streams import check_stream


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_any_float_width_is_read(tmp_path, dtype):
    np.save(tmp_path / "a.npy", np.ones((3, 4), dtype=dtype))
    assert check_stream(str(tmp_path / "a.npy")) == 4


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones((0, 4)), r"shape \(0, 4\)"),
        (np.ones(4), r"shape \(4,\)"),
        (np.ones((3, 5)), "5 wide, but the stream's others are 4"),
        (np.array([[0, 0, 0, 0], [0, np.nan, 0, 0]]), "frame 1 holds a NaN"),
        (np.array([[{}]], dtype=object), "not a whole .npy array of numbers"),
    ],
)
def test_bad_features_are_named(tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(UserError, match=rf"a\.npy: .*{message}"):
        check_stream(str(tmp_path / "a.npy"), 4)
