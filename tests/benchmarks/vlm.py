"""The recipe `vlm` on real clips beside plain transformers, and fine-tuned on generated ones.

    python -m tests.benchmarks.vlm ask RUN QUESTIONS.jsonl
    python -m tests.benchmarks.vlm tune FOLDER

A line of QUESTIONS.jsonl has a `clip`, a `question`, and the words that are `right`, of which one is enough.
"""

import json
import re
import statistics
import time
from itertools import groupby
from pathlib import Path

import click
import numpy as np
import torch
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.video_utils import VideoMetadata

import mmdialog
from mmdialog_plugins.video.stills import StillFrames
from tests.video.clips import write_clip

_ANSWER_TOKENS = 40
_COLOURS = {"red": (220, 30, 30), "green": (30, 170, 50), "blue": (40, 60, 230), "yellow": (240, 220, 30)}
_WAYS = {"right": (1, 0), "down": (0, 1), "left": (-1, 0), "up": (0, -1)}


class PlainTransformers:
    """As the model's card shows it, given frames that are already decoded."""

    def __init__(self, name):
        self.processor = AutoProcessor.from_pretrained(name)
        self.model = AutoModelForImageTextToText.from_pretrained(name, dtype=torch.float32)

    def answer(self, stills, texts, tokens):
        """`texts` are the user's and the assistant's in turn."""
        messages = [
            {"role": ("user", "assistant")[row % 2], "content": [{"type": "text", "text": text}]}
            for row, text in enumerate(texts)
        ]
        messages[0]["content"].insert(0, {"type": "video"})
        numbers = [round(100 * each) for each in stills.times]
        inputs = self.processor(
            text=self.processor.apply_chat_template(messages, add_generation_prompt=True),
            videos=[stills.pixels],
            video_metadata=[VideoMetadata(max(numbers) + 1, fps=100, duration=stills.seconds, frames_indices=numbers)],
            do_sample_frames=False,
            return_tensors="pt",
        )
        ids = self.model.generate(**inputs, do_sample=False, use_cache=True, max_new_tokens=tokens)
        return self.processor.decode(ids[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).strip()


def timed_reply(assistant, clip, texts):
    """The reply's text, and the seconds until its first word."""
    turns = [{"speaker": ("user", "system")[row % 2], "text": text} for row, text in enumerate(texts)]
    started, moments = time.perf_counter(), []
    reply = assistant.reply(turns, clip=clip, on_text=lambda _: moments.append(time.perf_counter()))
    return reply.text, (moments or [time.perf_counter()])[0] - started


def says(answer, word):
    return bool(re.search(rf"\b{re.escape(word)}\b", answer, re.IGNORECASE))


@click.group()
def main():
    pass


@main.command()
@click.argument("run", type=Path)
@click.argument("questions", type=Path)
@click.option("--timed", default=3, help="On so many clips, plain transformers also answers a follow-up.")
def ask(run, questions, timed):
    assistant = mmdialog.load(run, [f"decode.max_length={_ANSWER_TOKENS}"])
    options = assistant.model.text.options
    plain, extractor = (
        PlainTransformers(options.model),
        StillFrames(StillFrames.Options(most=options.frames), None, "cpu"),
    )
    lines = [json.loads(line) for line in questions.read_text().splitlines()]
    right, same, seconds = [], [], []
    for name, own in groupby(lines, key=lambda line: line["clip"]):
        clip, asked = questions.parent / name, list(own)
        replies = [timed_reply(assistant, clip, [line["question"]]) for line in asked]
        for line, (answer, _) in zip(asked, replies, strict=True):
            right.append(any(says(answer, word) for word in line["right"]))
            print("right" if right[-1] else "WRONG", name, line["question"], repr(answer), line["right"], flush=True)
        stills, talk = extractor.extract(clip), [asked[0]["question"], replies[0][0], asked[-1]["question"]]
        same.append(plain.answer(stills, talk[:1], _ANSWER_TOKENS) == talk[1])
        if len(seconds) < timed:
            timed_reply(assistant, clip, talk[:1])  # So that it comes just before its follow-up.
            started = time.perf_counter()
            plain.answer(stills, talk, 1)
            seconds.append((replies[0][1], time.perf_counter() - started, timed_reply(assistant, clip, talk)[1]))
    first, theirs, ours = map(statistics.median, zip(*seconds, strict=True))
    print(f"{sum(right)} of {len(right)} right; first answers as from plain transformers: {sum(same)} of {len(same)}")
    print(
        f"first word: {first:.2f} s; of a follow-up: {ours:.2f} s, against {theirs:.2f} s ({theirs / ours:.0f} times)"
    )


def write_generated_dialogs(folder, counts):
    """One-second clips of a few coloured shapes that move together."""
    random, (rows, columns) = np.random.default_rng(0), np.mgrid[:128, :128]
    for split, count in counts.items():
        lines = []
        for number in range(count):
            colour, way, shape = (str(random.choice(list(each))) for each in (_COLOURS, _WAYS, ("circle", "square")))
            places = random.permutation(9)[: random.integers(1, 5)]
            frames = np.full((10, 128, 128, 3), random.integers(90, 170), np.uint8)
            for step, frame in enumerate(frames):
                for place in places:
                    x, y = 36 + 28 * np.array(divmod(place, 3)) + 5 * (step - 4.5) * np.array(_WAYS[way])
                    offsets = np.abs([columns - x, rows - y])
                    frame[(np.hypot(*offsets) if shape == "circle" else offsets.max(axis=0)) < 10] = _COLOURS[colour]
            facts = [
                ("colour", "What colour are the shapes?", colour),
                ("shape", "Are they circles or squares?", f"{shape}s"),
                ("count", "How many are there?", ("one", "two", "three", "four")[len(places) - 1]),
                ("way", "Do they move left, right, up or down?", way),
            ]
            turns = []
            for tag, question, answer in facts:
                turns += [{"speaker": "user", "text": question}, {"speaker": "system", "text": answer, "tag": tag}]
            clip = write_clip(folder / "clips" / f"{split}-{number}.mp4", frames)
            lines.append(json.dumps({"clip": str(clip), "turns": turns}))
        (folder / f"{split}.jsonl").write_text("\n".join(lines))
    return [f"data.{split}={folder / split}.jsonl" for split in counts]


def lenient_accuracy(outcome):
    """By tag. An answer is right if it names the right value and no other, in any wording."""
    rows = [json.loads(line) for line in (outcome.folder / "predictions.jsonl").read_text().splitlines()]
    spellings = {"one": "1", "two": "2", "three": "3", "four": "4", "circles": "circle", "squares": "square"}
    values = {"colour": _COLOURS, "way": _WAYS, "shape": list(spellings)[4:], "count": list(spellings)[:4]}
    right = {tag: [] for tag in (*values, "all")}
    for row in rows:
        named = [
            each for each in values[row["tag"]] if any(says(row["text"], s) for s in (each, spellings.get(each, each)))
        ]
        for tag in row["tag"], "all":
            right[tag].append(named == row["references"])
    return ", ".join(f"{tag} {np.mean(each):.3f}" for tag, each in right.items())


@main.command()
@click.argument("folder", type=Path)
@click.argument("overrides", nargs=-1)
@click.option("--clips", default=80, help="For training. Testing takes half as many, and validation a tenth.")
def tune(folder, overrides, clips):
    data = write_generated_dialogs(folder.resolve(), {"train": clips, "valid": max(clips // 10, 1), "test": clips // 2})
    overrides = [*data, "decode.max_length=16", *overrides]
    print("untrained:", lenient_accuracy(mmdialog.run("vlm", [*overrides, "train.epochs=0"], folder / "untrained")))
    print("fine-tuned:", lenient_accuracy(tuned := mmdialog.run("vlm", overrides, folder / "tuned")))
    print("fine-tuned, clips shuffled:", lenient_accuracy(mmdialog.evaluate(tuned.folder, ["test.shuffle=clips"])))


if __name__ == "__main__":
    main()
