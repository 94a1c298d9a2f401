"""Ways to start a conversation with a run."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from mmdialog.core.dialog import Dialog
from mmdialog.core.files import write_text
from mmdialog.data.dialog_files import read_dialogs
from mmdialog.runs.folder import RunFolder


def save_example_prompts(dialogs: Iterable[Dialog], run: RunFolder) -> None:
    """The first three dialogs, each up to the user's first words."""
    lines = []
    for dialog in islice(dialogs, 3):
        if "user" in (speakers := [turn.speaker for turn in dialog.turns]):
            prompt = dialog.model_copy(update={"turns": dialog.turns[: speakers.index("user") + 1]})
            lines.append(prompt.model_dump_json(exclude_defaults=True) + "\n")
    write_text(run.sample_file, "".join(lines))


def example_prompts(run: Path) -> list[Dialog]:
    """The run's sample dialogs that are one message in words alone, without the files that have since gone."""
    file = RunFolder(run).sample_file
    found: dict[str, Dialog] = {}
    for dialog in read_dialogs(file) if file.exists() else ():
        last = dialog.turns[-1:]
        if last and last[0].speaker == "user" and last[0].text and not (last[0].images or last[0].items):
            streams = {name: stream for name, stream in dialog.streams.items() if Path(stream).is_file()}
            found.setdefault(last[0].text, Dialog(turns=last, texts=dialog.texts, streams=streams))
    return list(found.values())
