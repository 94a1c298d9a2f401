"""Writes a prepared store: reads a data set once, checks it and counts what is missing."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from mmdialog.core.dialog import Dialog, Item, Split, Turn
from mmdialog.core.errors import UserError
from mmdialog.core.files import file_digest
from mmdialog.core.findings import Findings
from mmdialog.core.progress import progress
from mmdialog.core.reader import Reader
from mmdialog.data.cache import stamp
from mmdialog.data.catalog import Catalog
from mmdialog.data.clip_texts import ClipText
from mmdialog.data.photos import open_photo
from mmdialog.data.records import save_array, write_records
from mmdialog.data.splitting import content_hash
from mmdialog.data.streams import check_stream

INFLATED = "The {split} split is the training data itself, so its scores are inflated."
_WITHOUT_FILE_NAMES: dict[str, Any] = {"streams": True, "clip": True, "turns": {"__all__": {"images"}}}


class SplitSummary(BaseModel):
    dialogs: int = 0
    replies: int = 0
    texts: int = 0
    rankings: int = 0
    shared_with_test: int = 0
    """Dialogs that were left out, as the test split has their subject."""
    sources: dict[str, Counter[str]] = {"text": Counter(), "stream": Counter()}
    """How many dialogs have each named text and stream."""


class Manifest(BaseModel):
    """What a store holds."""

    splits: dict[str, SplitSummary] = {}
    products: int = 0
    products_with_photo: int = 0
    subjects: dict[str, set[str]] = {}
    fingerprints: dict[str, str] = {}
    """Digests of content, photos and streams included, that do not depend on where the files lie."""
    files_stamp: str = ""
    findings: Findings = Findings()


def refuse_shared_subjects(trained_on: set[str], subjects: set[str], split: str) -> None:
    if shared := sorted(trained_on & subjects):
        raise UserError(
            f"{len(shared):,} videos or other subjects of the {split} split are also in the training data "
            f"(such as {', '.join(shared[:3])}), so its scores would be inflated. Use splits that belong together."
        )


def _fingerprinted(product: Item, photo_digest: bytes) -> bytes:
    """Saved runs know their catalog by these very bytes. A new field may join them only where it is not empty."""
    # Not by today's price, or a run would no longer know its catalog once a sale had ended.
    product = product.on(date.max) if product.sale or product.variants else product
    fields = f"id={product.id!r}, title={product.title!r}, taxonomy={product.taxonomy!r}"
    fields += f", attributes={product.attributes!r}, photo='', price={product.price!r}, link={product.link!r}"
    if product.sale or product.variants or product.in_stock is False or product.decimal_mark:
        fields += repr((product.sale, product.variants, product.in_stock, product.decimal_mark))
    return f"Item({fields})".encode() + photo_digest + "".join([*product.tags, product.details]).encode()


class StoreWriter:
    def __init__(self, reader: Reader, folder: Path, clip_texts: Mapping[str, ClipText] = {}) -> None:
        self.reader, self.folder, self.clip_texts = reader, folder, clip_texts
        self.manifest = Manifest()
        self.findings = self.manifest.findings = reader.findings
        self.file_digests: dict[str, bytes] = {}
        self.photos: dict[str, bool] = {}
        """Each photo that exists, and whether it can be read."""
        self.stream_widths: dict[str, int] = {}
        self.named_files: Counter[str] = Counter()
        self.missing_files: dict[str, Counter[str]] = {}
        self.named_items: dict[str, bool] = {}
        """Each item id in the dialogs, and whether a training dialog has it."""
        self.content_hashes: dict[str, list[int]] = {}

    def write(self) -> None:
        # Test comes first, so that validation can give way to it.
        for split in ("test", "valid", "train"):
            write_records(self.folder / split, self._dialog_records(split))
        subjects, trained_on = self.manifest.subjects, set(self.content_hashes["train"])
        for held_out in ("valid", "test"):
            refuse_shared_subjects(subjects["train"], subjects[held_out], held_out)
            hashes = self.content_hashes[held_out]
            if sum(each in trained_on for each in hashes) > len(hashes) / 2:
                self.findings.note(INFLATED.format(split=held_out))
        Catalog.write(self.folder, self._products())
        self._refuse_wrong_folders()
        photos = list(filter(self.photos.get, self.photos))
        for name, files in {"photos": photos, "files": list(self.file_digests)}.items():
            write_records(self.folder / name, ((file, os.fsencode(file)) for file in files))
        keys = b"".join(self.file_digests[file][:8] for file in photos)
        save_array(self.folder / "photo_keys.npy", np.frombuffer(keys, np.uint64))
        self.manifest.files_stamp = stamp(self.file_digests)
        (self.folder / "manifest.json").write_text(self.manifest.model_dump_json(), encoding="utf-8")

    def _dialog_records(self, split: Split) -> Iterator[tuple[str, bytes]]:
        summary = self.manifest.splits[split] = SplitSummary()
        subjects = self.manifest.subjects[split] = set()
        hashes = self.content_hashes[split] = []
        content, reply_counts = hashlib.sha256(), {}
        with progress(f"Reading {split}", None) as advance:
            for dialog in self.reader.read(split):
                if split == "valid" and dialog.subject in self.manifest.subjects["test"]:
                    self.findings.count("validation dialogs left out, as test has their subject", dialog.subject)
                    summary.shared_with_test += 1
                    continue
                if dialog.id in reply_counts:
                    raise UserError(f"Two dialogs of the {split} split have the id '{dialog.id}'. Change one.")
                hashes.append(content_hash(dialog))
                dialog = self._with_existing_files(dialog.within_limits(f"Dialog {dialog.id} of the {split} split"))
                replies = [turn for turn in dialog.turns if turn.is_example]
                reply_counts[dialog.id] = len(replies)
                self._count(dialog, replies, split)
                subjects.update([dialog.subject] if dialog.subject else [])
                content.update(dialog.model_dump_json(exclude_defaults=True, exclude=_WITHOUT_FILE_NAMES).encode())
                photos = (file for turn in dialog.turns for file in turn.images)
                for file in [*dialog.streams.values(), dialog.clip, *photos]:
                    content.update(self.file_digests.get(file, b""))
                yield dialog.id, dialog.model_dump_json(exclude_defaults=True).encode()
                advance(1)
        summary.dialogs = len(reply_counts)
        save_array(self.folder / f"{split}.replies.npy", np.array(list(reply_counts.values()), dtype=np.int64))
        save_array(self.folder / f"{split}.hashes.npy", np.array(hashes, dtype=np.uint64))
        self.manifest.fingerprints[split] = content.hexdigest()[:20]

    def _count(self, dialog: Dialog, replies: list[Turn], split: Split) -> None:
        summary = self.manifest.splits[split]
        summary.replies += len(replies)
        summary.texts += sum(bool(turn.text or turn.references) for turn in replies)
        summary.rankings += sum(bool(turn.candidates()) for turn in replies)
        summary.sources["text"].update(dict.fromkeys(self.clip_texts, 0) | dict.fromkeys(dialog.texts, 1))
        summary.sources["stream"].update(dialog.streams.keys())
        item_ids = [item_id for turn in dialog.turns for item_id in (*turn.items, *turn.negatives, *turn.relevance)]
        # Training is read last, so its mark stays.
        self.named_items.update(dict.fromkeys(item_ids, split == "train"))

    def _with_existing_files(self, dialog: Dialog) -> Dialog:
        """A missing photo keeps its place in the turn, as an item with no picture."""
        turns = tuple(
            turn.model_copy(update={"images": tuple(self._photo(f, "users' photos") for f in turn.images)})
            if turn.images
            else turn
            for turn in dialog.turns
        )
        streams = {k: file for k, file in dialog.streams.items() if self._exists(file, f"'{k}' streams")}
        for name, file in streams.items():
            self.stream_widths[name] = check_stream(file, self.stream_widths.get(name))
        # Where streams stand for a clip, the clip itself need not be kept.
        is_read = dialog.clip and (self.clip_texts or not dialog.streams or os.path.isfile(dialog.clip))
        clip = "" if is_read and not self._exists(dialog.clip, "clips") else dialog.clip
        made = {name: each.of(clip) for name, each in self.clip_texts.items() if clip and name not in dialog.texts}
        texts = dialog.texts | {name: text for name, text in made.items() if text}
        return dialog.model_copy(update={"turns": turns, "streams": streams, "clip": clip, "texts": texts})

    def _products(self) -> Iterable[Item]:
        content, unknown, training_rows = hashlib.sha256(), dict(self.named_items), []
        for row, product in enumerate(self.reader.products()):
            photo = self._photo(product.photo, "product photos") if product.photo else ""
            self.manifest.products += 1
            self.manifest.products_with_photo += bool(photo)
            if unknown.pop(product.id, False):
                training_rows.append(row)
            content.update(_fingerprinted(product, self.file_digests.get(photo, b"")))
            yield product if photo == product.photo else replace(product, photo="")
        if unknown and len(unknown) == len(self.named_items):
            raise UserError(
                f"None of the {len(unknown):,} item ids in the dialogs (such as '{next(iter(unknown))}') is in "
                "the catalog. Check data.catalog and its id column."
            )
        for item_id in unknown:
            self.findings.count("item ids that the catalog lacks", item_id)
        save_array(self.folder / "training_products.npy", np.array(training_rows, dtype=np.int64))
        self.manifest.fingerprints["catalog"] = content.hexdigest()[:20]

    def _photo(self, file: str, what: str) -> str:
        if not self._exists(file, what):
            return ""
        if file not in self.photos:
            try:
                open_photo(file, 8)  # A JPEG decodes at an eighth of its size here, so this costs little.
                self.photos[file] = True
            except UserError:
                self.findings.count(f"{what} that are damaged or too large, and left out", file)
                self.photos[file] = False
        return file if self.photos[file] else ""

    def _exists(self, file: str, what: str) -> bool:
        if file not in self.file_digests:
            self.file_digests[file] = b""
            if os.path.isfile(file):
                self.file_digests[file] = bytes.fromhex(file_digest(file))
        self.named_files[what] += 1
        if not self.file_digests[file]:
            self.findings.count(f"{what} that are missing", file)
            self.missing_files.setdefault(what, Counter())[file] += 1
        return bool(self.file_digests[file])

    def _refuse_wrong_folders(self) -> None:
        if self.photos and not any(self.photos.values()):
            open_photo(next(iter(self.photos)), 8)  # None can be read, and this raises the first one's error.
        for what, missing in self.missing_files.items():
            if missing.total() == (named := self.named_files[what]):
                raise UserError(
                    f"None of the {named:,} {what} was found; the first is {next(iter(missing))}. "
                    "Correct the folder or the file names."
                )
