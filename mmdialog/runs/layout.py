"""Where the files of one run lie."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from mmdialog.core.errors import UserError
from mmdialog.core.files import read_versioned
from mmdialog.core.findings import Findings

FORMAT = 2
CATALOG, INDEX, METRICS = "catalog", "product_vectors.safetensors", "metrics.json"


class RunInfo(BaseModel):
    format: int = FORMAT
    versions: dict[str, str]
    fingerprints: dict[str, str]
    """Digests of the catalog, of each split, and of the files that the model names."""
    training_subjects: list[str]
    findings: Findings = Findings()
    """A resumed run fits nothing again, so it takes from here what fitting found."""
    plugins: list[tuple[str, str, str]] = []
    """The kind, name and origin of each component in the recipe."""


class _Entry:
    """A file or folder of a run, which is looked for anew on each use."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, run: "RunLayout", owner: type) -> Path:
        return run.entry(self.name)


class RunLayout:
    info_file = _Entry("run.json")
    recipe_file = _Entry("recipe.yaml")
    assets_file = _Entry("assets.json")
    weights_file = _Entry("weights.safetensors")
    checkpoint_file = _Entry("checkpoint.safetensors")
    phases_folder = _Entry("phases")
    history_file = _Entry("history.json")
    catalog_folder = _Entry(CATALOG)
    """The products on offer."""
    index_file = _Entry(INDEX)
    extractors_folder = _Entry("extractors")
    reranker_file = _Entry("reranker.json")
    predictions_file = _Entry("predictions.jsonl")
    report_file = _Entry("report.html")
    metrics_file = _Entry(METRICS)
    """Written last, so it marks a finished run."""
    sample_file = _Entry("sample.jsonl")
    training_hashes_file = _Entry("training_hashes.npy")
    sample_streams_folder = _Entry("sample_streams")

    def __init__(self, path: Path, home: Path | None = None) -> None:
        self.path = path
        self.home = home or path
        """For a continuation, the folder of the finished run that it will replace."""
        self.swaps_folder = self.home / "swapped_catalogs"
        self.indexing_folder = self.home / "indexing"
        """The work done so far on an index that is not yet whole."""
        self.log_file = self.home / "log.txt"
        self.continuation_folder = path / "continuation"

    def entry(self, name: str) -> Path:
        """A finished continuation counts at once, though its files are moved up one by one."""
        newer = self.continuation_folder
        return newer / name if (newer / METRICS).exists() and (newer / name).exists() else self.place_of(name)

    def place_of(self, name: str) -> Path:
        """After `catalog index`, the catalog and its index lie with the latest swap."""
        is_swappable = name in (CATALOG, INDEX) and self.path == self.home
        return ((is_swappable and self.latest_swap()) or self.path) / name

    def info(self) -> RunInfo:
        if not self.info_file.is_file():
            raise UserError(f"{self.path} is not a run folder: it has no run.json. `mmdialog run` makes one.")
        return read_versioned(self.info_file, RunInfo, FORMAT)

    def latest_swap(self) -> Path | None:
        """What `catalog index` last wrote: a catalog and an index, named as the run's first were."""
        swaps = (each for each in self.swaps_folder.glob("*") if each.name.isdecimal())
        return max(swaps, key=lambda each: int(each.name), default=None)

    def require(self, file: Path) -> Path:
        if not file.exists():
            raise UserError(f"{self.path} has no {file.name} yet. Repeat its `mmdialog run` command to finish it.")
        return file


def short_names(folders: Sequence[Path]) -> list[str]:
    """The shortest ends of the paths that tell different ones apart."""
    parts = 1
    while len({folder.parts[-parts:] for folder in folders}) < len(set(folders)):
        parts += 1
    return [Path(*folder.parts[-parts:]).as_posix() for folder in folders]
