"""The conversation of `mmdialog chat`, and its commands."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mmdialog.assistant.assistant import Assistant
from mmdialog.assistant.matches import explain_reply
from mmdialog.core.dialog import Dialog, Turn
from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.data.photos import PHOTO_SUFFIXES, open_photo
from mmdialog.data.streams import check_stream
from mmdialog.reports.explanation import explain
from mmdialog.terminal.paths import file_named, split_files
from mmdialog.terminal.screen import Screen

_COMMAND = re.compile(r"/([\w?-]*)(?:\s+(.*))?")
_LEAVING = ("/quit", "/exit")


class Chat:
    def __init__(self, assistant: Assistant, prompts: Sequence[Dialog], screen: Screen) -> None:
        self._assistant, self._accepts, self._prompts, self._screen = assistant, assistant.accepts, prompts, screen
        self._dialog = Dialog(turns=())
        self._photos: list[str] = []
        """Attached to the next message."""
        self._answered: Dialog | None = None
        """The dialog as it was for the last reply."""
        self._commands: dict[str, Callable[[str], None]] = {
            **{name: self._text_setter(name) for name in self._accepts.texts},
            "photo": lambda path: self._attach_photo(_file_for("/photo", path)),
            "clip": lambda path: self._attach_clip(_file_for("/clip", path)),
            "stream": self._stream,
            "example": self._example,
            "why": self._why,
            "new": self._new,
            "help": self._help,
        }

    def run(self, name: str) -> None:
        if self._screen.interactive:
            self._greet(name)
        with self._screen.showing_warnings():
            for line in map(str.strip, self._screen.lines()):
                if line.lower() in _LEAVING:
                    break
                self._take(line)

    def _take(self, line: str) -> None:
        """A line that fails leaves the conversation as it was."""
        before = self._dialog, list(self._photos)
        try:
            if not (command := _COMMAND.fullmatch(line)):
                self._message(line)
            elif action := self._commands.get(command[1]):
                action(command[2] or "")
            else:
                known = [*(f"/{name}" for name in self._commands), _LEAVING[0]]
                raise UserError(f"There is no command /{command[1]}. {did_you_mean(f'/{command[1]}', known)}")
            return
        except UserError as error:
            self._screen.note(str(error), "red")
        except (FileNotFoundError, PermissionError) as error:
            self._screen.note(f"{error.filename}: {error.strerror}.", "red")
        except KeyboardInterrupt:
            if not self._screen.interactive:
                raise
            self._screen.note("Stopped.")
        self._dialog, self._photos = before

    def _message(self, line: str) -> None:
        text, files = split_files(line)
        for file in files:
            self._attach(file)
        if text or self._photos:
            self._send(text)
        elif not files:
            self._screen.note("There is nothing to answer. Write a message, or /help.")

    def _send(self, text: str) -> None:
        self._add(Turn(speaker="user", text=text, images=tuple(self._photos)))
        self._photos = []
        with self._screen.writing() as on_text:
            [reply] = self._assistant.reply_to([self._dialog], on_text)
        self._answered = self._dialog
        self._add(Turn(speaker="system", text=reply.text, items=tuple(item.id for item in reply.items)))
        self._screen.reply(reply)

    def _attach(self, file: Path) -> None:
        streams = self._accepts.streams
        if file.suffix.lower() in PHOTO_SUFFIXES:
            self._attach_photo(file)
        elif not (streams or self._accepts.clips):
            takes = f"photos ({', '.join(sorted(PHOTO_SUFFIXES))})" if self._accepts.photos else "no files"
            raise UserError(f"{file}: this run takes {takes}.")
        elif file.suffix.lower() != ".npy" or not streams:
            self._attach_clip(file)
        elif names := [name for name in streams if len(streams) == 1 or name in (file.parent.name, file.stem)]:
            self._attach_stream(names[0], file)
        else:
            raise UserError(f"{file}: say which stream this is, with /stream NAME PATH. It reads {', '.join(streams)}.")

    def _attach_photo(self, file: Path) -> None:
        if not self._accepts.photos:
            raise UserError(f"{file}: this run was trained without photos, so it cannot use one.")
        open_photo(file, 8)
        self._photos.append(str(file))
        self._screen.note(f"Attached the photo {file.name}.")

    def _attach_clip(self, file: Path) -> None:
        # Reading it now reports a bad clip at once, and leaves its features in the cache for the questions.
        trial = {"clip": str(file), "streams": {}, "turns": (Turn(speaker="user", text="?"),)}
        texts = dict.fromkeys(self._accepts.texts, "")
        with self._screen.working(f"Watching {file.name}"):
            self._assistant.example_for(self._dialog.model_copy(update=trial | {"texts": texts}))
        self._change(clip=str(file), streams={})
        self._screen.note(f"Attached the clip {file.name}.")

    def _attach_stream(self, name: str, file: Path) -> None:
        check_stream(str(file))
        self._change(streams=self._dialog.streams | {name: str(file)})
        self._screen.note(f"Attached {file.name} as the {name} stream.")

    def _stream(self, arguments: str) -> None:
        name, _, path = arguments.partition(" ")
        if name not in self._accepts.streams:
            raise UserError(f"This run reads no stream '{name}'. {did_you_mean(name, self._accepts.streams)}")
        self._attach_stream(name, _file_for(f"/stream {name}", path.strip()))

    def _text_setter(self, name: str) -> Callable[[str], None]:
        def set_text(words: str) -> None:
            texts = self._dialog.texts | {name: words}
            self._change(texts={key: text for key, text in texts.items() if text})
            self._screen.note(f"{'Set' if words else 'Removed'} the {name}.")

        return set_text

    def _example(self, number: str) -> None:
        numbered = {str(row): prompt for row, prompt in enumerate(self._prompts, 1)}
        if not (prompt := numbered.get(number or "1")):
            raise UserError(f"There is no such example. This run has {len(numbered)}.")
        self._dialog, self._photos = prompt.model_copy(update={"turns": ()}), []
        for name in self._accepts.texts:
            if name in prompt.texts:
                self._screen.note(f"{name}: {prompt.texts[name]}")
        self._screen.note(f"> {prompt.turns[0].text}", "")
        self._send(prompt.turns[0].text)

    def _why(self, _: str) -> None:
        if self._answered is None:
            raise UserError("There is no reply to explain yet.")
        self._screen.why(explain_reply(self._assistant, self._answered), explain(self._assistant, self._answered))

    def _new(self, _: str) -> None:
        self._dialog, self._photos, self._answered = Dialog(turns=()), [], None
        self._screen.note("A new conversation.")

    def _greet(self, name: str) -> None:
        products = len(self._assistant.catalog)
        self._screen.note(f"Talking to {name}" + f", with {products:,} products" * bool(products), "bold")
        self._screen.note(self._assistant.steps.greeting, "")
        self._help("")

    def _help(self, _: str) -> None:
        accepts = self._accepts
        photo = ("/photo PATH", "Attach a photo to the next message, or write its path in the message")
        clip = ("/clip PATH", "Talk about a video, or write its path in a message")
        stream = ("/stream NAME PATH", f"Give features as a .npy file: {', '.join(accepts.streams)}")
        self._screen.list_pairs(
            [
                *[photo] * accepts.photos,
                *[clip] * accepts.clips,
                *[stream] * bool(accepts.streams),
                *((f"/{name} WORDS", f"Set the {name}") for name in accepts.texts),
                *((f"/example {row}", f'"{each.turns[0].text}"') for row, each in enumerate(self._prompts, 1)),
                ("/why", "Show what was understood and matched, and what a trained model attended to"),
                ("/new", "Start again"),
                ("/help", "Show this list"),
                ("/quit", "Leave; so do Ctrl-D and Ctrl-C"),
            ]
        )

    def _add(self, turn: Turn) -> None:
        self._change(turns=(*self._dialog.turns, turn))

    def _change(self, **fields: Any) -> None:
        self._dialog = self._dialog.model_copy(update=fields)


def _file_for(command: str, written: str) -> Path:
    if not written:
        raise UserError(f"Write {command} and a file's path, or drag the file in after it.")
    return file_named(written)
