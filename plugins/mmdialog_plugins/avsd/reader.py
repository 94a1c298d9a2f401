"""Turns the challenge's files into dialogs, and replies into a submission."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from pydantic import ValidationInfo, field_validator

from mmdialog import Dialog, Findings, Reader, RecipePath, Split, Turn, UserError
from mmdialog.data import read_json, write_json
from mmdialog_plugins.avsd.dialog_file import UNDISCLOSED, VideoDialog, read_dialog_file
from mmdialog_plugins.avsd.features import feature_file, feature_folders, stream_places
from mmdialog_plugins.avsd.references import read_references

_EVERY_ANSWER_PROTOCOLS = ("dstc7-prototype", "default", "mmd")


def _wrong_protocol(protocol: str) -> str:
    return (
        f"the protocol '{protocol}' would also score the answers that the test file gives as context. "
        "Set data.protocol=dstc7 (or dstc8, dstc10) to score each dialog's last answer only."
    )


class AvsdReader(Reader):
    """The AVSD dialogs of DSTC7, DSTC8 and DSTC10, with their video and audio features."""

    class Options(Reader.Options):
        type: Literal["avsd"] = "avsd"
        protocol: str = "dstc7-prototype"
        """How replies are scored. The official test files need dstc7, dstc8 or dstc10."""
        train: RecipePath | None = None
        valid: RecipePath | None = None
        test: RecipePath | None = None
        references: RecipePath | None = None
        """The multiref file that holds the test file's undisclosed answers."""
        features: RecipePath | None = None
        """The folder of `<type>/<image_id>.npy` and `<type>_testset/<image_id>.npy`. Each type is a stream."""
        clips: RecipePath | None = None
        """The folder of `<image_id>.mp4`, for a model that reads raw clips or `data.clip_texts`."""

        @field_validator("references")
        @classmethod
        def _can_be_scored(cls, file: Path | None, info: ValidationInfo) -> Path | None:
            if file and not info.data.get("test"):
                raise ValueError("references need the test file that they answer. Set data.test too.")
            if file and info.data.get("protocol") in _EVERY_ANSWER_PROTOCOLS:
                raise ValueError(_wrong_protocol(info.data["protocol"]))
            return file

    def __init__(self, options: Options, findings: Findings) -> None:
        super().__init__(options, findings)
        self.splits = {"train": options.train, "valid": options.valid, "test": options.test}
        self.references, self.features, self.clips = options.references, options.features, options.clips
        # Not left to `read`, which a cached store skips even when the protocol has changed.
        if (
            options.test
            and options.protocol in _EVERY_ANSWER_PROTOCOLS
            and any(dialog.undisclosed for dialog in read_dialog_file(options.test).values())
        ):
            raise UserError(f"{options.test}: this has undisclosed answers, and {_wrong_protocol(options.protocol)}")

    def files(self) -> Iterable[Path]:
        folders = feature_folders(self.features) if self.features else []
        return [*filter(None, [*self.splits.values(), self.references]), *folders]

    def read(self, split: Split) -> Iterator[Dialog]:
        if (file := self.splits[split]) is None:
            return
        dialogs = read_dialog_file(file)
        references = self._test_references(dialogs) if split == "test" else {}
        streams = stream_places(self.features, split) if self.features else {}
        for dialog_id, dialog in dialogs.items():
            if dialog.undisclosed and split != "test":
                self.findings.count(f"undisclosed answers in the {split} split, which go unused", dialog_id)
            texts = {"caption": dialog.caption, "summary": dialog.summary}
            yield Dialog(
                id=dialog_id,
                subject=dialog.image_id,
                turns=tuple(_turns(dialog, references.get(dialog_id, ()))),
                texts={name: text for name, text in texts.items() if text},
                streams={name: feature_file(places, dialog.image_id) for name, places in streams.items()},
                clip=str(self.clips / f"{dialog.image_id}.mp4") if self.clips else "",
            ).within_limits(f"{file}, dialog {dialog_id}")

    def write(self, replies: Mapping[str, str], folder: Path) -> None:
        """Write `submission.json`: the test file, with the replies in place of its answers."""
        if (file := self.splits["test"]) is None:
            return
        submission = read_json(file)
        for dialog_id, dialog in zip(read_dialog_file(file), submission["dialogs"], strict=True):
            for number, exchange in enumerate(dialog["dialog"]):
                exchange["answer"] = replies.get(f"{dialog_id}:{2 * number + 1}", exchange["answer"])
        write_json(folder / "submission.json", submission)

    def _test_references(self, dialogs: Mapping[str, VideoDialog]) -> dict[str, tuple[str, ...]]:
        if self.references:
            return read_references(self.references, dialogs, self.findings)
        if any(dialog.undisclosed for dialog in dialogs.values()):
            self.findings.note(
                "The test file's answers are undisclosed, so a run only writes submission.json. "
                "Set data.references to its multiref file to get scores too."
            )
        return {}


def _turns(dialog: VideoDialog, references: tuple[str, ...]) -> Iterator[Turn]:
    """Two turns an exchange, even empty ones, so that a reply's position leads back to its place in the file."""
    for exchange in dialog.dialog:
        yield Turn(speaker="user", text=exchange.question)
        if exchange.answer == UNDISCLOSED:
            yield Turn(speaker="system", references=references)
        else:
            yield Turn(speaker="system", text=exchange.answer)
