"""The parser that understands nothing, for a model that reads the dialog by itself."""

from typing import Literal

from mmdialog import Example, Parser, Request
from mmdialog.data import last_user_turns, question_of


class LastTurnParser(Parser):
    """Takes the user's last words and photos as a search."""

    class Options(Parser.Options):
        type: Literal["last_turn"] = "last_turn"

    def parse(self, example: Example) -> Request:
        photos = tuple(file for turn in last_user_turns(example) for file in turn.images)
        return Request(text=question_of(example), photos=photos)
