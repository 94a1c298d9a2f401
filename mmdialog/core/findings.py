"""What was noticed while reading data, for `check` and `run` to print."""

from pydantic import BaseModel

from mmdialog.core.printing import printable, printable_line

_EXAMPLES_KEPT = 3


class Tally(BaseModel):
    count: int = 0
    examples: list[str] = []


class Findings(BaseModel):
    notes: list[str] = []
    tallies: dict[str, Tally] = {}

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def withdraw(self, sentence: str) -> None:
        self.notes = [each for each in self.notes if each != sentence]

    def count(self, what: str, example: str) -> None:
        """Count one more of `what`, a plural phrase such as "product photos that are missing"."""
        tally = self.tallies.get(what) or self.tallies.setdefault(what, Tally())
        tally.count += 1
        if len(tally.examples) < _EXAMPLES_KEPT and example not in tally.examples:
            tally.examples.append(example)

    def include(self, other: "Findings") -> None:
        for sentence in other.notes:
            self.note(sentence)
        self.tallies.update(other.tallies)

    def lines(self) -> list[str]:
        counted = [
            f"{what[0].upper()}{what[1:]}: {tally.count:,} (such as {', '.join(tally.examples)})"
            for what, tally in self.tallies.items()
        ]
        return [*map(printable, self.notes), *map(printable_line, counted)]
