"""Generated inputs of the shapes on which the papers' own code was timed. Their content means nothing."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

VOCABULARY = 26_422
VALUES_OF_EACH_ATTRIBUTE = (20, 16, 14, 10, 9, 8)
STREAMS = ("i3d_rgb", "i3d_flow")
NARROW_UMD = [
    "model={words: {embedding: 8}, context: {width: 8}, decoders: {text: {hidden: 8}}}",
    "model.utterance={fusion: {width: 8}, encoders: {text: {hidden: 8}, item: {pretrained: false, grid: 1}}}",
]


def mmd_shaped(folder: Path, dialogs: int = 512) -> list[str]:
    """Overrides for `mmd/umd`. A dialog's last reply has two turns before it and five candidates, each with a photo.

    No product or text occurs twice, so nothing is gained by encoding a value once.
    """
    columns = [f"attribute{number}" for number in range(len(VALUES_OF_EACH_ATTRIBUTE))]
    if not (folder / "train.jsonl").exists():
        _write_mmd_shaped(folder, dialogs, columns)
    catalog = {"path": str(folder / "catalog.csv"), "images": str(folder / "images"), "title": "title"}
    catalog |= {"taxonomy": ["group", "leaf"], "attributes": columns}
    files = {split: str(folder / f"{split}.jsonl") for split in ("train", "valid", "test")}
    return [f"data={json.dumps({'type': 'jsonl', 'catalog': catalog, **files})}", "model.words.min_count=1"]


def _write_mmd_shaped(folder, dialogs, columns):
    random = np.random.default_rng(0)
    zipf = np.cumsum(1 / np.arange(1, VOCABULARY + 1))

    def words(count):
        return " ".join(f"w{rank}" for rank in np.searchsorted(zipf, random.random(count) * zipf[-1]))

    def turn(speaker, first, negatives=0):
        ids = [str(first + offset) for offset in range(1 + negatives)]
        return {"speaker": speaker, "text": words(random.integers(6, 21)), "items": ids[:1], "negatives": ids[1:]}

    (folder / "images").mkdir(parents=True, exist_ok=True)
    rows = [",".join(["id", "title", "group", "leaf", *columns])]
    for product in range(7 * dialogs):
        leaf = random.integers(83)
        values = [f"v{random.integers(count)}" for count in VALUES_OF_EACH_ATTRIBUTE]
        # With a key and a value for each attribute, a candidate has 20 words.
        rows.append(",".join([str(product), words(8), f"g{leaf % 9}", f"l{leaf}", *values]))
        Image.fromarray(random.integers(256, size=(64, 64, 3), dtype=np.uint8)).save(folder / f"images/{product}.jpg")
    (folder / "catalog.csv").write_text("\n".join(rows), encoding="utf-8")
    lines = [
        {"turns": [turn("system", 7 * n), turn("user", 7 * n + 1), turn("system", 7 * n + 2, 4)]}
        for n in range(dialogs)
    ]
    # Texts that no encoder reads bring the vocabulary to its full size. Each stays within the limit on one text.
    lines[0]["texts"] = {
        f"glossary{part}": " ".join(f"w{rank}" for rank in range(part, VOCABULARY, 4)) for part in range(4)
    }
    held_out = max(1, dialogs // 16)
    for split, part in {"valid": lines[1 : 1 + held_out], "test": lines[-held_out:], "train": lines}.items():
        (folder / f"{split}.jsonl").write_text("\n".join(map(json.dumps, part)), encoding="utf-8")


def avsd_with_streams(folder: Path, splits: Path) -> list[str]:
    """Overrides for `dstc7/baseline`: the first dialogs of each real split, with two generated I3D-sized streams."""
    random = np.random.default_rng(0)
    for split, count in {"train": 400, "valid": 100, "test": 100}.items():
        if (folder / f"{split}.json").exists():
            continue
        dialogs = json.loads((splits / f"{split}.json").read_bytes())["dialogs"][:count]
        for dialog, length in zip(dialogs, random.integers(120, 241, size=len(dialogs)), strict=True):
            for stream in STREAMS:
                (folder / "features" / stream).mkdir(parents=True, exist_ok=True)
                frames = random.random((length, 2048), dtype=np.float32)
                np.save(folder / "features" / stream / f"{dialog['image_id']}.npy", frames)
        (folder / f"{split}.json").write_text(json.dumps({"dialogs": dialogs}), encoding="utf-8")
    files = [f"data.{split}={folder / split}.json" for split in ("train", "valid", "test")]
    return [*files, f"data.features={folder / 'features'}"]


def avsd_shaped(folder: Path, dialogs: int = 130) -> list[str]:
    """Overrides for the `dstc7` recipes that need no AVSD download: random words, and I3D-sized streams."""
    return avsd_with_streams(folder, avsd_shaped_splits(folder, dialogs))


def avsd_shaped_splits(folder: Path, dialogs: int) -> Path:
    random = np.random.default_rng(0)

    def words(most):
        return " ".join(f"w{rank}" for rank in random.zipf(1.3, random.integers(3, most)) % 3000)

    (splits := folder / "splits").mkdir(parents=True, exist_ok=True)
    for split, count in {"train": dialogs, "valid": min(dialogs, 10), "test": min(dialogs, 10)}.items():
        videos = [
            {"image_id": f"{split}{number}", "caption": words(40), "summary": words(40)}
            | {"dialog": [{"question": words(14), "answer": words(18)} for _ in range(10)]}
            for number in range(count)
        ]
        (splits / f"{split}.json").write_text(json.dumps({"dialogs": videos}), encoding="utf-8")
    return splits
