"""Fills a folder of features, `<stream>/<video>.npy`, and takes up where an earlier try stopped."""

import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from pydantic import BaseModel

from mmdialog import Extractor, ExtractorFile, Registry, UserError, extract_streams, save_extracted
from mmdialog.data import file_digest, progress, read_versioned, sole_writer, stamp, write_text
from mmdialog_plugins.video.appearance import Appearance, save_network

logger = logging.getLogger("mmdialog")
_FORMAT = 1
_SUFFIXES = ".3g2 .3gp .asf .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .ts .webm .wmv"


@dataclass
class Tally:
    extracted: int = 0
    kept: int = 0
    silent: list[Path] = field(default_factory=list)
    failed: list[Path] = field(default_factory=list)


class _Receipt(BaseModel):
    """Written after a clip's features, so it marks them as whole."""

    format: int = _FORMAT
    video: Path
    stamp: str
    digest: str
    streams: list[str]
    extractors: list[str] = ["appearance", "motion", "audio"]
    """Those that were asked. A clip may lack a stream."""


def find_videos(place: Path) -> list[Path]:
    """The file itself, or the videos in a folder and below it. Hidden ones, such as macOS's `._` files, are not."""
    if place.is_file():
        return [place]
    if not place.is_dir():
        raise UserError(f"{place}: there is no such video or folder.")
    by_stem: dict[str, Path] = {}
    for file in sorted(place.rglob("*")):
        hidden = any(part.startswith(".") for part in file.relative_to(place).parts)
        if hidden or file.suffix.lower() not in _SUFFIXES.split() or file.is_dir():
            continue
        # Many file systems ignore case.
        if (other := by_stem.setdefault(file.stem.casefold(), file)) != file:
            raise _same_name(file, other)
    if not by_stem:
        raise UserError(f"{place}: this folder holds no videos. Their names must end in one of: {_SUFFIXES}")
    return list(by_stem.values())


def _same_name(video: Path, other: Path) -> UserError:
    return UserError(f"{video}: its features would replace those of {other}, as both are {video.stem}.npy. Rename one.")


class FeatureFolder:
    def __init__(self, path: Path, streams: Sequence[Extractor.Options], registry: Registry) -> None:
        self.path, self.registry = path, registry
        self.settings = {each.type: each for each in streams}
        self.files = {name: ExtractorFile.of_features(path / name) for name in self.settings}
        # Hidden, since readers take every other subfolder for a stream.
        self.receipts = path / ".done"

    def fill(self, videos: Sequence[Path], weights: Path | None = None, device: str = "cpu") -> Tally:
        """Extract what is missing or out of date. A bad clip is logged, and the rest go on."""
        with self._locked():
            self._require_same_settings()
            self._save_extractors(weights)
            waiting = [video for video in videos if not self._is_untouched(video)]
            tally = Tally(kept=len(videos) - len(waiting))
            extractors = {name: file.load(self.registry, device) for name, file in self.files.items()}
            with progress("Extracting features", len(videos), tally.kept) as advance:
                for video in waiting:
                    try:
                        extracted = self._update(video, extractors)
                        tally.extracted += extracted
                        tally.kept += not extracted
                    except UserError as error:
                        logger.warning("%s", error)
                        tally.failed.append(video)
                    advance(1)
            whole = sorted(set(videos) - set(tally.failed))
            tally.silent = [video for video in whole if not self._features_file("audio", video).exists()]
        return tally

    def _locked(self) -> AbstractContextManager[None]:
        self.receipts.mkdir(parents=True, exist_ok=True)
        return sole_writer(self.receipts / ".lock", f"Another process is writing features to {self.path}. Wait for it.")

    def _require_same_settings(self) -> None:
        for name, file in self.files.items():
            # Until there are features, there is nothing that new ones could disagree with.
            if not any(each.suffix in (".npy", ".txt") for each in (self.path / name).glob("*")):
                continue
            if not file.path.exists():
                raise UserError(
                    f"{self.path / name} holds features that this command did not make. Choose another OUT."
                )
            old, new = file.read(self.registry).as_data(), self.settings[name].as_data()
            if changes := [f"{key} was {old.get(key)}, now {new[key]}" for key in new if old.get(key) != new[key]]:
                raise UserError(
                    f"{self.path} holds features with other settings: {'; '.join(changes)}.\n"
                    "Repeat those settings, or choose another OUT."
                )

    def _save_extractors(self, weights: Path | None) -> None:
        for name, file in self.files.items():
            settings = self.settings[name]
            if file.path.exists() and file.read(self.registry) == settings:
                continue
            file.path.parent.mkdir(exist_ok=True)
            file.path.unlink(missing_ok=True)
            if weights and isinstance(settings, Appearance.Options):
                save_network(settings, weights, file.weights)
            else:
                cast(type[Extractor], self.registry.find("extractor", name)).save_weights(settings, file.weights)
            file.write(settings)

    def _features_file(self, stream: str, video: Path) -> Path:
        """A stream's array, or a text."""
        text = self.path / stream / f"{video.stem}.txt"
        return text if text.exists() else text.with_suffix(".npy")

    def _receipt_file(self, video: Path) -> Path:
        return self.receipts / f"{video.stem}.json"

    def _receipt(self, video: Path) -> _Receipt | None:
        """What the features of this name were made from, if they are all still there."""
        if not self._receipt_file(video).exists():
            return None
        receipt = read_versioned(self._receipt_file(video), _Receipt, _FORMAT)
        is_whole = all(self._features_file(name, video).exists() for name in receipt.streams)
        return receipt if is_whole and self.settings.keys() <= set(receipt.extractors) else None

    def _is_untouched(self, video: Path) -> bool:
        receipt = self._receipt(video)
        return receipt is not None and receipt.stamp == stamp([video.resolve()])

    def _update(self, video: Path, extractors: Mapping[str, Extractor]) -> bool:
        """Whether the clip had to be extracted. One that was only moved, copied or touched does not."""
        place, old = video.resolve(), self._receipt(video)
        stamped, digest = stamp([place]), file_digest(video, "sha256")
        if old and old.digest == digest:
            streams, asked, extracted = old.streams, old.extractors, False
        elif old and old.video != place and old.video.exists():
            raise _same_name(video, old.video)
        else:
            streams, asked, extracted = self._extract(video, extractors), list(extractors), True
        receipt = _Receipt(video=place, stamp=stamped, digest=digest, streams=streams, extractors=asked)
        # Escaped, since a file's name need not be Unicode.
        write_text(self._receipt_file(video), json.dumps(dict(receipt), default=str))
        return extracted

    def _extract(self, video: Path, extractors: Mapping[str, Extractor]) -> list[str]:
        # An older version's features must not outlive it, even if this one is silent or fails.
        names = [each.name for each in self.path.iterdir() if ExtractorFile.of_features(each).path.is_file()]
        for file in (self._receipt_file(video), *(self._features_file(name, video) for name in names)):
            file.unlink(missing_ok=True)
        features = extract_streams(extractors, video)
        for name, extracted in features.items():
            save_extracted(self.path / name / video.stem, extracted)
        return list(features)
