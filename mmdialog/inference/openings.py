"""Ways to start a conversation with a run."""

from pathlib import Path

from mmdialog.core.dialog import Dialog
from mmdialog.data.dialog_files import read_dialogs
from mmdialog.runs.folder import RunFolder


def openings_of(run: Path) -> list[Dialog]:
    """The run's sample dialogs that are one message in words alone, without the files that have since gone."""
    file = RunFolder(run).sample_file
    found: dict[str, Dialog] = {}
    for dialog in read_dialogs(file) if file.exists() else ():
        last = dialog.turns[-1:]
        if last and last[0].speaker == "user" and last[0].text and not (last[0].images or last[0].items):
            streams = {name: stream for name, stream in dialog.streams.items() if Path(stream).is_file()}
            found.setdefault(last[0].text, Dialog(turns=last, texts=dialog.texts, streams=streams))
    return list(found.values())
