"""A folder of judgements: the sample, the judges' names, and a journal that only grows."""

import json
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path

from pydantic import ValidationError

from mmdialog.core.errors import UserError, describe
from mmdialog.core.files import holds_other_files, read_versioned, write_json
from mmdialog.judging.identity import run_names
from mmdialog.judging.records import FORMAT, Judgement, Roster, Sample, Verdicts, numbered_names
from mmdialog.runs.locking import locked

_SAMPLE = "sample.json"
_ROSTER = "judges.json"
_JOURNAL = "judgements.jsonl"


def default_folder(runs: Sequence[Path]) -> Path:
    return Path("judgements") / "-vs-".join(sorted(re.sub(r"[^\w.-]+", "-", name) for name in run_names(runs)))


class JudgingFolder:
    """The saved sample, and each judge's latest verdicts. Only a folder from `claim` may be written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sample = _read_sample(path)
        self._journal = path / _JOURNAL
        self._lock = threading.Lock()
        self._latest: dict[str, dict[str, Judgement]] = {}
        signed_in = read_versioned(path / _ROSTER, Roster, FORMAT).judges if (path / _ROSTER).exists() else []
        self._names = {name.casefold(): name for name in signed_in}
        for judgement in self._read_journal():
            self._keep(judgement)

    def judgements_of(self, judge: str) -> dict[str, Judgement]:
        """By pair id."""
        with self._lock:
            return dict(self._latest.get(judge.casefold(), {}))

    def verdicts_of(self, judge: str) -> dict[str, Verdicts]:
        """By pair id."""
        return {pair_id: judgement.verdicts for pair_id, judgement in self.judgements_of(judge).items()}

    def judges(self) -> list[str]:
        """Those who have judged a pair, each by their name as first written. Case does not matter in a name."""
        with self._lock:
            return [self._names[judge] for judge in self._latest]

    def namesakes(self, name: str) -> list[str]:
        """The judges who gave this name."""
        with self._lock:
            taken = takewhile(lambda each: each in self._names, map(str.casefold, numbered_names(name)))
            return [self._names[each] for each in taken]

    def enrol(self, name: str) -> str:
        """Adds a judge, and returns a name that is theirs alone."""
        with self._lock:
            judge = next(each for each in numbered_names(name) if each.casefold() not in self._names)
            write_json(self.path / _ROSTER, Roster(judges=[*self._names.values(), judge]).model_dump())
            self._names[judge.casefold()] = judge
            return judge

    def record(self, judge: str, pair_id: str, verdicts: Verdicts, revision: int = 0) -> Judgement:
        """Returns, once it is on disk, the judgement that now counts: this one, unless a later revision overtook it."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        judgement = Judgement(
            sample=self.sample.id, pair=pair_id, judge=judge, verdicts=verdicts, time=time, revision=revision
        )
        with self._lock:
            saved = self._latest.get(judgement.judge.casefold(), {}).get(pair_id)
            if saved and (saved.revision > revision or (saved.revision, saved.verdicts) == (revision, verdicts)):
                return saved
            self._append(judgement)
            self._keep(judgement)
            return judgement

    def _append(self, judgement: Judgement) -> None:
        with self._journal.open("ab+") as journal:
            journal.seek(0)
            whole = _without_torn_line(journal.read())
            journal.truncate(len(whole))
            start = b"\n" if whole and not whole.endswith(b"\n") else b""
            journal.write(start + judgement.model_dump_json().encode() + b"\n")
            journal.flush()
            os.fsync(journal.fileno())

    def _keep(self, judgement: Judgement) -> None:
        judge = judgement.judge.casefold()
        self._names.setdefault(judge, judgement.judge)
        self._latest.setdefault(judge, {})[judgement.pair] = judgement

    def _read_journal(self) -> Iterator[Judgement]:
        content = self._journal.read_bytes() if self._journal.exists() else b""
        pair_ids = {pair.id for pair in self.sample.pairs}
        for number, line in enumerate(_without_torn_line(content).splitlines(), 1):
            if not line.strip():
                continue
            place = f"{self._journal}, line {number}"
            try:
                judgement = Judgement.model_validate_json(line)
            except ValidationError as error:
                raise UserError(f"{place}: {describe(error)} Mend or remove the line.") from None
            if judgement.sample != self.sample.id or judgement.pair not in pair_ids:
                raise UserError(f"{place}: this judgement was made for another sample. Move it out of the file.")
            yield judgement


@contextmanager
def claim(path: Path, sample: Sample) -> Iterator[JudgingFolder]:
    """The folder at `path`, for this process alone, if it is new or holds this very sample."""
    if holds_other_files(path, _SAMPLE):
        raise UserError(f"{path} holds files but no {_SAMPLE}. Choose an empty or new folder for --out.")
    with locked(path):
        if not (path / _SAMPLE).exists():
            write_json(path / _SAMPLE, sample.model_dump())
        folder = JudgingFolder(path)
        if folder.sample.id != sample.id:
            raise UserError(
                f"{path} holds judgements of {_difference(folder.sample, sample)}.\n"
                "Repeat the command that made it, or choose another folder with --out."
            )
        if folder.sample.format < FORMAT:
            # The id vouches for the same pairs on the same sides, so only their cards gain anything.
            folder.sample = sample.model_copy(update={"runs": folder.sample.runs})
            write_json(path / _SAMPLE, folder.sample.model_dump())
        yield folder


def _difference(saved: Sample, asked: Sample) -> str:
    if [run.predictions for run in saved.runs] != [run.predictions for run in asked.runs]:
        return f"other predictions, which came from {saved.runs[0].name} and {saved.runs[1].name}"
    if saved.fingerprints != asked.fingerprints:
        return "other test data"
    return f"another sample: --sample {len(saved.pairs)} --seed {saved.seed}"


def _read_sample(path: Path) -> Sample:
    file = path / _SAMPLE
    if not file.is_file():
        raise UserError(f"{path} holds no judgements. `mmdialog judge RUN RUN` collects them; --out names the folder.")
    return read_versioned(file, Sample, FORMAT)


def _without_torn_line(content: bytes) -> bytes:
    """A crash in mid-write leaves part of a line, which the page never showed as saved."""
    last_line_start = content.rfind(b"\n") + 1
    try:
        json.loads(content[last_line_start:])
    except ValueError:
        return content[:last_line_start]
    return content
