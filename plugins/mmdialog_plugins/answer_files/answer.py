"""One answer, in whichever format it was written."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Answer:
    """One reply in a file, which may stand on either side."""

    text: str | None
    """None in the formats that hold only references."""
    references: tuple[str, ...]
    """Empty for a turn that only shows items."""
    dialog: str | None = None
    position: int | None = None
    """Among the dialog's turns. None means its last reply."""
    answers_last_question: bool = True
    withheld: str = ""
    """The mark that a test file has in place of this answer."""

    @property
    def id(self) -> str:
        return f"{self.dialog}" if self.position is None else f"{self.dialog}:{self.position}"
