"""Ways to start a conversation with a run."""

import shutil
from collections.abc import Collection, Iterable
from itertools import chain, islice
from pathlib import Path
from urllib.parse import quote

from mmdialog.assistant.assistant import Assistant
from mmdialog.assistant.catalog_requests import catalog_requests
from mmdialog.core.dialog import Dialog, Turn, next_reply
from mmdialog.core.files import replacing, write_text
from mmdialog.data.dialog_files import read_saved_dialogs
from mmdialog.runs.folder import RunFolder

_EXAMPLES = 3


def save_example_prompts(dialogs: Iterable[Dialog], run: RunFolder) -> None:
    """The first three dialogs, each up to the user's first words. A server needs their streams inside the run."""
    lines = []
    for number, dialog in enumerate(islice(dialogs, _EXAMPLES)):
        if "user" in (speakers := [turn.speaker for turn in dialog.turns]):
            streams = {name: _copied(file, run, number, name) for name, file in dialog.streams.items()}
            prompt = dialog.model_copy(update={"turns": dialog.turns[: speakers.index("user") + 1], "streams": streams})
            lines.append(prompt.model_dump_json(exclude_defaults=True) + "\n")
    write_text(run.sample_file, "".join(lines))


def _copied(file: str, run: RunFolder, number: int, stream: str) -> str:
    """The copy's name within the run."""
    copy = run.sample_streams_folder / str(number) / f"{quote(stream, safe='')}.npy"
    copy.parent.mkdir(parents=True, exist_ok=True)
    with replacing(copy) as partial:
        shutil.copyfile(file, partial)
    return copy.relative_to(run.path).as_posix()


def example_prompts(run: Path, assistant: Assistant) -> list[Dialog]:
    """The recipe's `assistant.examples`, or else a few first messages that the assistant can answer."""
    if assistant.steps.examples is not None:
        return list(map(_opening_with, assistant.steps.examples))
    # With no model, the samples are customers' test queries, which a shop would not show on its site.
    samples = _samples(run, assistant.accepts.texts) if assistant.model else []
    if not (assistant.search and len(assistant.catalog)):
        return samples
    requests = map(_opening_with, catalog_requests(assistant.catalog))
    return list(islice((each for each in chain(samples, requests) if _finds_products(assistant, each)), _EXAMPLES))


def _opening_with(text: str) -> Dialog:
    return Dialog(turns=(Turn(speaker="user", text=text),))


def _finds_products(assistant: Assistant, dialog: Dialog) -> bool:
    [query] = assistant.find([next_reply(dialog, assistant.catalog)], 1)
    ignores_a_limit = " under " in dialog.turns[0].text and query.request.filters.max_price is None
    return bool(query.result.found) and not ignores_a_limit


def _samples(run: Path, texts_read: Collection[str]) -> list[Dialog]:
    """The run's sample dialogs that are one message in words alone, without the files that have since gone."""
    file = RunFolder(run).sample_file
    found: dict[str, Dialog] = {}
    for dialog in read_saved_dialogs(file) if file.exists() else ():
        last = dialog.turns[-1:]
        if last and last[0].speaker == "user" and last[0].text and not (last[0].images or last[0].items):
            streams = {name: stream for name, stream in dialog.streams.items() if Path(stream).is_file()}
            # A page publishes these, and a text that the model does not read may be a private system prompt.
            texts = {name: text for name, text in dialog.texts.items() if name in texts_read}
            found.setdefault(last[0].text, Dialog(turns=last, texts=texts, streams=streams))
    return list(found.values())
