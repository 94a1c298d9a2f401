from datetime import date

import pytest

from mmdialog_plugins.catalogs.cells import read_day


@pytest.mark.parametrize(
    "text",
    ["2027-01-05", "2027-01-05 0:00:00", "2027-01-05T23:59-0800", "2027/1/5", "5.1.2027", "Jan 5, 2027", "5 Jan 2027"],
)
def test_a_day_is_read_as_the_shop_wrote_it(text):
    assert read_day(text) == date(2027, 1, 5)


def test_slashes_are_read_only_if_they_can_mean_one_day():
    assert read_day("13/01/2027") == read_day("1/13/2027 0:00") == date(2027, 1, 13)
    assert [read_day(text) for text in ["01/02/2027", "", "soon", "2027", "May 2027", "0000-00-00"]] == [None] * 6
