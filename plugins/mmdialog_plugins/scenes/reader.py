"""Writes the generated scenes into the cache, as JSONL dialogs beside their streams, and reads them back."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, field_validator

from mmdialog import Dialog, Findings, Options, Reader, Split, Turn
from mmdialog.data import generated_folder, progress, read_dialogs, save_array
from mmdialog_plugins.scenes.facts import CAPTIONS, FACTS
from mmdialog_plugins.scenes.streams import FEWEST_FRAMES, draw_stream

_FEWEST_HELD_OUT = 4

FrameCount = Annotated[int, Field(ge=FEWEST_FRAMES)]


class Widths(Options):
    appearance: PositiveInt = 64
    motion: PositiveInt = 64
    audio: PositiveInt = 32


class ScenesReader(Reader):
    """Generated appearance, motion and audio streams, with dialogs in which each answer needs one of them."""

    class Options(Reader.Options):
        type: Literal["scenes"] = "scenes"
        dialogs: PositiveInt = 1500
        """How many training dialogs. Validation gets a tenth as many, and test a fifth."""
        seed: NonNegativeInt = 1
        widths: Widths = Widths()
        """The numbers in one frame of each stream."""
        frames: tuple[FrameCount, FrameCount] = (12, 24)
        """The fewest and the most frames in a stream."""

        @field_validator("frames")
        @classmethod
        def _is_a_range(cls, frames: tuple[int, int]) -> tuple[int, int]:
            if frames[0] > frames[1]:
                raise ValueError(f"put the smaller number first: [{frames[1]}, {frames[0]}].")
            return frames

    def __init__(self, options: Options, findings: Findings) -> None:
        super().__init__(options, findings)
        self.options = options

    def files(self) -> Iterable[Path]:
        return ()

    def read(self, split: Split) -> Iterable[Dialog]:
        self.findings.note(
            "These scenes and dialogs are generated, so scores on them say nothing about real videos. "
            "For real data, use the recipes dstc7/* and see docs/data.md."
        )
        code = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
        settings = [self.options.model_dump(exclude={"protocol"}), hashlib.sha256(code).hexdigest()]
        return read_dialogs(generated_folder("scenes", settings, self._generate) / f"{split}.jsonl")

    def _generate(self, folder: Path) -> None:
        training = self.options.dialogs
        counts = {
            "train": training,
            "valid": max(training // 10, _FEWEST_HELD_OUT),
            "test": max(training // 5, _FEWEST_HELD_OUT),
        }
        for stream in Widths.model_fields:
            (folder / stream).mkdir()
        with progress("Generating scenes", sum(counts.values())) as advance:
            for split_number, (split, count) in enumerate(counts.items()):
                with (folder / f"{split}.jsonl").open("w", encoding="utf-8") as lines:
                    for number in range(1, count + 1):
                        # A generator for each scene, so that asking for more scenes only adds to them.
                        random = np.random.default_rng([self.options.seed, split_number, number])
                        dialog = self._write_scene(f"{split}-{number}", folder, random)
                        print(dialog.model_dump_json(exclude_defaults=True), file=lines)
                        advance(1)

    def _write_scene(self, name: str, folder: Path, random: np.random.Generator) -> Dialog:
        # The last action may equal the first: were they made to differ, one answer would hint at the other.
        truth = {fact: str(random.choice(fact.values)) for fact in FACTS}
        turns = []
        for fact in (FACTS[index] for index in random.permutation(len(FACTS))):
            turns.append(Turn(speaker="user", text=str(random.choice(fact.questions))))
            turns.append(Turn(speaker="system", text=fact.answer.format(truth[fact]), tag=fact.stream))
        caption = str(random.choice(CAPTIONS))
        streams = {}
        for stream, width in self.options.widths:
            shown = {fact: value for fact, value in truth.items() if fact.stream == stream}
            frames = int(random.integers(*self.options.frames, endpoint=True))
            streams[stream] = f"{stream}/{name}.npy"
            save_array(folder / streams[stream], draw_stream(shown, frames, width, random))
        return Dialog(id=name, subject=name, turns=tuple(turns), texts={"caption": caption}, streams=streams)
