"""Reads the chat formats of OpenAI and ShareGPT, which data sets mix freely."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Literal

from mmdialog import DialogFormat, Findings, UserError
from mmdialog.data import Row, is_url
from mmdialog_plugins.dialog_formats.photos import photo_name
from mmdialog_plugins.dialog_formats.roles import role_of

_MESSAGES = ("messages", "conversations", "conversation", "dialog", "dialogue", "chat")
_ROLE, _CONTENT = ("role", "from"), ("content", "value", "text", "refusal")
_INSTRUCTIONS = ("system", "system_prompt", "instructions")
_IDS = ("id", "conversation_id", "dialog_id", "dialogue_id")
_OWN_OF_DIALOG: dict[str, list[type]] = {"subject": [str, int], "clip": [str], "streams": [dict], "texts": [dict]}
"""Another data set's column of the same name and another type is passed over."""
_OWN_OF_TURN = ("items", "negatives", "negative_texts", "relevance", "references", "tag")
_WEIGHTS, _NONE_AT_ALL = ("weight", "train", "loss"), ("0", "0.0", "false")
_TOOL_CALLS = ("tool_calls", "function_call")
_TEXT_PARTS, _PHOTO_PARTS = ("text", "input_text", "output_text", "refusal"), ("image", "image_url", "input_image")
_PHOTO_MARK = re.compile(r"\s*<image>\s*")

Json = dict[str, Any]


class ChatFormat(DialogFormat):
    """A list of messages with roles: OpenAI's `messages`, and the `conversations` of ShareGPT and LLaVA."""

    class Options(DialogFormat.Options):
        type: Literal["chat"] = "chat"

    def recognises(self, record: Any) -> bool:
        messages = _messages(record)
        return messages is not None and all(isinstance(each, dict) and _first(each, _ROLE) for each in messages[:1])

    def translate(self, rows: Iterable[Row]) -> Iterator[Row]:
        uses: Counter[str] = Counter()
        for row in rows:
            dialog = _Conversation(row, self.findings).as_dialog()
            if uses[dialog["id"]]:
                self.findings.count("dialogs with a repeated id, which got a number", dialog["id"])
            while uses[name := dialog["id"]]:
                uses[name] += 1
                dialog["id"] = f"{name}#{uses[name]}"
            uses[name] = 1
            yield row._replace(value=dialog)


def _first(record: Json, keys: Iterable[str]) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _listed(value: Any) -> list[Any]:
    return [each for each in (value if isinstance(value, list | tuple) else [value]) if each not in (None, "")]


def _messages(record: Any) -> list[Any] | None:
    if isinstance(record, list):
        return record
    for key in _MESSAGES if isinstance(record, dict) and "turns" not in record else ():
        messages = record.get(key)
        with suppress(ValueError, RecursionError):  # A table's cell holds them as JSON.
            if isinstance(messages := json.loads(messages) if isinstance(messages, str) else messages, list):
                return messages
    return None


class _Conversation:
    """One record on its way to the toolkit's own shape."""

    def __init__(self, row: Row, findings: Findings) -> None:
        self.row, self.findings = row, findings
        self.record: Json = row.value if isinstance(row.value, dict) else {}
        stated = _first(self.record, _IDS)
        self.id = ("" if stated is None else str(stated).strip()) or str(row.number)
        self.unplaced_photos = _listed(self.record.get("images") or self.record.get("image"))
        """The record's own photos, which the messages take in order."""
        self.has_photo_marks = bool(self.unplaced_photos)
        self.instructions = [each for key in _INSTRUCTIONS if isinstance(each := self.record.get(key), str)]

    def as_dialog(self) -> Json:
        if (messages := _messages(self.row.value)) is None:
            raise UserError(f"{self.row.place}: this has no list of `messages` or `conversations`, as the first has.")
        places = (f"{self.row.place}, message {number}" for number in range(1, len(messages) + 1))
        turns = [*filter(None, map(self._turn, messages, places))]
        if asking := next((turn for turn in turns if turn["speaker"] == "user"), None):
            asking["images"] += self._files(self.unplaced_photos, self.row.place)
        own = {key: self.record[key] for key, kinds in _OWN_OF_DIALOG.items() if type(self.record.get(key)) in kinds}
        if instructions := "\n\n".join(dict.fromkeys(filter(None, map(str.strip, self.instructions)))):
            own["texts"] = {"instructions": instructions, **own.get("texts", {})}
        return {**own, "id": self.id, "turns": turns}

    def _turn(self, message: Any, place: str) -> Json | None:
        if not isinstance(message, dict):
            raise UserError(f"{place}: this should be an object with a `role` and `content`, or `from` and `value`.")
        role = role_of(_first(message, _ROLE), place)
        calls_a_tool = role == "tool" or any(map(message.get, _TOOL_CALLS))
        if calls_a_tool:
            self.findings.count("tool calls and results, which are left out", self.id)
        if role == "tool":
            return None
        text, photos = self._content(_first(message, _CONTENT), place)
        if role == "system":
            self.instructions.append(text)
            return None
        photos += _listed(message.get("images") or message.get("image"))
        own = {key: message[key] for key in _OWN_OF_TURN if message.get(key)}
        if not (text or photos or own):
            if not calls_a_tool:
                self._leave_out_empty(message, place)
            return None
        is_unwanted = any(str(message.get(key)).strip().lower() in _NONE_AT_ALL for key in _WEIGHTS)
        speaker = "user" if role == "user" else "system"
        turn = {"speaker": speaker, "text": text, "images": self._files(photos, place), **own}
        return turn | {"context_only": is_unwanted and speaker == "system"}

    def _leave_out_empty(self, message: Json, place: str) -> None:
        """Text under a key that is not known here would otherwise be lost."""
        others = [key for key, value in message.items() if value and key not in (*_ROLE, "name", "weight", "id")]
        if others and not message.keys() & {*_CONTENT}:
            raise UserError(f"{place}: this has no `content` or `value`. If `{others[0]}` holds its text, rename that.")
        self.findings.count("empty messages, which are left out", self.id)

    def _content(self, content: Any, place: str) -> tuple[str, list[Any]]:
        texts, photos = [], []
        for part in _listed(content):
            if not isinstance(part, dict):
                part = {"text": part}
            kind = part.get("type") or ("image" if _first(part, _PHOTO_PARTS) else "text")
            if kind in _PHOTO_PARTS:
                given = _first(part, (*_PHOTO_PARTS, "url", "path", "source", "file_id"))
                photos += [given] if given else self._next_photos(1, place)
            elif kind in _TEXT_PARTS:
                if not isinstance(text := _first(part, ("text", *_CONTENT)) or "", str | int | float):
                    raise UserError(f"{place}: a text should be a string, not {text!r:.40}.")
                # Without photos, "<image>" is a word like any other, as in a question about SVG.
                pieces = _PHOTO_MARK.split(str(text)) if self.has_photo_marks else [str(text)]
                photos += self._next_photos(min(len(pieces) - 1, len(self.unplaced_photos)), place)
                texts.append(" ".join(pieces).strip())
            else:
                self.findings.count(f"parts of the type '{kind!s:.30}', which are left out", self.id)
        return "\n".join(filter(None, texts)), photos

    def _next_photos(self, count: int, place: str) -> list[Any]:
        if count > len(self.unplaced_photos):
            raise UserError(f"{place}: an image part names no photo, and the record's `images` has none left for it.")
        taken, self.unplaced_photos = self.unplaced_photos[:count], self.unplaced_photos[count:]
        return taken

    def _files(self, photos: list[Any], place: str) -> list[str]:
        names = [photo_name(each, place) for each in photos]
        for url in filter(is_url, names):
            self.findings.count("photos at a URL, which are left out until you download them and name the files", url)
        return [name for name in names if name and not is_url(name)]
