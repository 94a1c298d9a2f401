"""What the terminal chat reads and draws. Other people's words are only ever `Text`, without control characters."""

import io
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress

from rich.console import Console
from rich.live import Live
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from mmdialog.assistant.matches import Explanation
from mmdialog.assistant.reply import Reply
from mmdialog.core.decoders import OnText
from mmdialog.core.printing import CONTROLS
from mmdialog.reports.explanation import Reading, Weighing

_UNDRAWN = re.compile(rf"(?:{CONTROLS.pattern}|[\t\n])+")
_BLOCKS = "▁▂▃▄▅▆▇█"
_BAR = 20


def _plain(words: str, style: str = "") -> Text:
    return Text(_UNDRAWN.sub(" ", words), style)


class Screen:
    """Replies go to standard output, and all else to standard error."""

    def __init__(self) -> None:
        self.interactive = sys.stdin.isatty()
        if isinstance(sys.stdin, io.TextIOWrapper):
            sys.stdin.reconfigure(errors="replace")
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")
        self._out, self._aside = Console(), Console(stderr=True)
        if self.interactive:
            with suppress(ImportError):
                import readline  # noqa: F401  (gives `input` a history and line editing)

    def lines(self) -> Iterator[str]:
        """Until Ctrl-D, or Ctrl-C at the prompt."""
        if not self.interactive:
            yield from sys.stdin
            return
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                self._aside.print()
                print("" if self._out.is_terminal else "> ", end="", file=sys.stderr, flush=True)
                yield input("> " if self._out.is_terminal else "")
        self._aside.print()

    def working(self, what: str) -> AbstractContextManager[object]:
        return self._aside.status(_plain(what, "dim")) if self.interactive else nullcontext()

    @contextmanager
    def writing(self) -> Iterator[OnText | None]:
        """A spinner, and from the first word on the reply so far. Both are wiped at the end. A pipe gets neither."""
        with ExitStack() as drawn:
            drawn.enter_context(self.working("Thinking"))
            live = Live(console=self._out, transient=True, auto_refresh=False)

            def show(text: str) -> None:
                if not live.is_started:
                    drawn.close()
                    drawn.enter_context(live)
                live.update(_plain(text, "bold"), refresh=True)

            yield show if self._out.is_terminal else None

    @contextmanager
    def showing_warnings(self) -> Iterator[None]:
        """Each once, since what a dialog lacks at one turn it lacks at the next."""
        logger, seen, note = logging.getLogger("mmdialog"), set[str](), self.note

        class Once(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                if (message := record.getMessage()) not in seen:
                    seen.add(message)
                    note(message, "yellow")

        before, logger.handlers = logger.handlers, [Once()]
        try:
            yield
        finally:
            logger.handlers = before

    def note(self, message: str, style: str = "dim") -> None:
        for line in message.splitlines():
            self._aside.print(_plain(line, style), soft_wrap=True)

    def list_pairs(self, pairs: Sequence[tuple[str, str]]) -> None:
        table = Table.grid(padding=(0, 2))
        for name, meaning in pairs:
            table.add_row(_plain(name, "cyan"), _plain(meaning))
        self._aside.print(Padding.indent(table, 2))

    def reply(self, reply: Reply) -> None:
        if reply.text:
            self._say(_plain(reply.text, "bold"))
        for number, item in enumerate(reply.items, 1):
            parts = [
                (item.title, "cyan"),
                (item.variant, ""),
                (item.price, "green"),
                (f"[{item.id}]", "dim"),
                (item.link, "dim"),
            ]
            self._say(Text(f"  {number}. ") + Text("  ").join(_plain(*part) for part in parts if part[0]))
        for note in reply.notes:
            self.note(note, "yellow")
        if reply.suggestions:
            self.note(f"You could say: {' | '.join(reply.suggestions)}")
        if not reply.text and not reply.items:
            self.note("The model has no reply to that. Try other words.")

    def why(self, explanation: Explanation, readings: Sequence[Reading]) -> None:
        for line in explanation.understood:
            self._say(_plain(line))
        for number, match in enumerate(explanation.matches, 1):
            self._say(_plain(f"  {number}. {match.title or match.id}: ", "cyan") + _plain("; ".join(match.reasons)))
        for reading in readings:
            self._say(_plain(" · ".join(filter(None, [reading.text, reading.item])) or "(no text)", "bold"))
            table = Table.grid(padding=(0, 2))
            table.add_column(style="dim")
            table.add_column(overflow="fold")
            for weighing in reading.weighings:
                table.add_row(_plain(weighing.title), _drawn(weighing))
            self._out.print(Padding.indent(table, 2))

    def _say(self, text: Text) -> None:
        self._out.print(text, soft_wrap=True)


def _drawn(weighing: Weighing) -> Text | Table:
    if weighing.shape == "strip":
        return Text("".join(_BLOCKS[round(height * (len(_BLOCKS) - 1))] for height in weighing.weights), "cyan")
    members = list(zip(weighing.labels, weighing.weights, strict=True))
    if weighing.shape == "words":
        even = 1 / len(members)
        return Text(" ").join(
            _plain(f"{word} ({weight:.0%})", "bold cyan") if weight > even else _plain(word) for word, weight in members
        )
    bars = Table.grid(padding=(0, 1))
    for label, weight in members:
        bars.add_row(_plain(label), Text(f"{weight:4.0%}"), Text("█" * round(weight * _BAR), "cyan"))
    return bars
