import pytest

from mmdialog import Example
from mmdialog.core.recipe import HistoryOptions
from mmdialog.data.history import history_of, question_of
from tests.tiny import system, user

TURNS = (
    user("hi"),
    system("hello"),
    user("shoes"),
    system("wait"),
    system("here", items=["1", "2"]),
    user("the"),
    user("second"),
)
EXAMPLE = Example(TURNS, system("the target"), texts={"caption": "a shop"})


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"window": 2}, [("wait here", "1"), ("wait here", "2"), ("the second", None)]),
        ({"window": 1, "first": "caption"}, [("a shop", None), ("the second", None)]),
        (
            {"unit": "pair", "include_last": False},
            [("hi hello", None), ("shoes wait here", "1"), ("shoes wait here", "2")],
        ),
        ({"unit": "flat", "window": 3}, [("shoes wait here the second", None)]),
    ],
)
def test_views(options, expected):
    history = history_of(EXAMPLE, HistoryOptions(**options))
    assert [(each.text, each.item and each.item.id) for each in history] == expected


def test_an_empty_history_is_one_empty_utterance():
    (only,) = history_of(Example(TURNS[:1]), HistoryOptions(include_last=False))
    assert (only.text, only.item) == ("", None)


def test_the_question_is_the_users_last_merged_turn():
    assert [question_of(Example(TURNS[:end])) for end in (0, 5, 7)] == ["", "shoes", "the second"]


def test_shown_products_can_stay_in_view_through_a_reply_that_shows_none():
    turns = (system("look", items=["1", "2"]), user("is the first wool?"), system("yes"), user("and the second?"))
    history = history_of(Example(turns), HistoryOptions(window=2, keep_shown=True))
    assert [(each.text, each.item and each.item.id) for each in history] == [
        ("yes", "1"),
        ("yes", "2"),
        ("and the second?", None),
    ]
