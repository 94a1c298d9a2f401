"""`pack`: a copy of a finished run for someone else. It starts empty, and takes only what is named here."""

import logging
import shutil
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

import yaml

from mmdialog.assistant.loading import load
from mmdialog.assistant.search import retriever_digest
from mmdialog.core.errors import UserError
from mmdialog.core.files import read_json, write_json, write_text
from mmdialog.core.findings import Findings
from mmdialog.core.overrides import Tree
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.data.cache import cache_root
from mmdialog.data.catalog import Catalog
from mmdialog.nn.tensors import load_tensors, save_tensors
from mmdialog.publishing.local_paths import paths_in, refuse_paths_in, without_paths
from mmdialog.publishing.model_card import Contents, Extras, model_card
from mmdialog.publishing.packed_dialogs import pack_dialogs
from mmdialog.publishing.portable_recipe import own_dialogs, portable_recipe
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.layout import RunInfo
from mmdialog.runs.staging import staged_results

logger = logging.getLogger(__name__)
_REPLIES = "training_replies"
"""The asset in which a decoder keeps the training replies that it answers with."""
_FREE_TEXT = {"notes", "unavailable"}
"""These parts of metrics.json quote files and dialogs."""
_MODEL_FILES = [
    *("*config.json", "*/config.json", "modules.json", "model*.safetensors*", "LICENSE*"),
    *("tokenizer.json", "*_tokens*.json", "vocab.txt", "vocab.json", "merges.txt", "*.model"),
]
"""Of a pretrained model's folder, which may also hold its logs, its training data or its code."""


def pack(
    run: str | PathLike[str],
    out: str | Path,
    *,
    with_replies: bool = False,
    with_dialogs: bool = False,
    registry: Registry | None = None,
) -> Path:
    """Write a new folder that opens as the run does, on any machine. It names no path of this one.

    `with_replies` keeps the training replies that a decoder picks from. `with_dialogs` adds every split's dialogs too.
    """
    registry, source, out = registry or load_registry(), RunFolder(Path(run)), Path(out)
    if out.suffix in (".zip", ".tar", ".gz", ".tgz"):
        raise UserError(f"{out}: a pack is a folder. Give a folder's name, and make an archive of it afterwards.")
    recipe, results = source.recipe(registry), source.results()
    catalog, findings = Catalog(source.require(source.catalog_folder)), Findings()
    tree, needed = portable_recipe(source, recipe, registry, bool(len(catalog)))
    paths = [*paths_in(recipe).values(), source.path.resolve(), cache_root()]
    asked = Extras(replies=with_replies or with_dialogs, dialogs=with_dialogs)
    with staged_results(out, may_replace=False) as packed:
        if with_dialogs:
            files = pack_dialogs(source, packed, recipe, registry)
            tree["data"] = own_dialogs(tree["data"], bool(len(catalog))) | files
        _pack_model(source, packed, tree, paths, asked)
        for name in _models_of_reranker(source) if recipe.reranker else ():
            plain = tree | {"model": tree["model"] | {"reranker": None}}
            _pack_model(RunFolder(source.entry(name)), RunFolder(packed.path / name), plain, paths, asked)
        write_json(packed.metrics_file, results.model_dump(exclude=_FREE_TEXT))
        packed.catalog_folder.mkdir()
        Catalog.keep(packed.catalog_folder, catalog.products(), True, findings)
        for path, name in needed.items():
            _copy_needed(path, packed.path / name)
        for entry in (source.history_file, source.reranker_file, source.extractors_folder):
            _copy_all(entry, packed.path / entry.name)
        _pack_index(source, packed, packed.recipe(registry))
        assistant = load(packed.path, ["train.device=cpu"], registry=registry)
        replies = len(source.assets().get(_REPLIES, ()))
        contents = Contents(recipe, [*needed.values()], replies, asked)
        write_text(packed.path / "README.md", model_card(out.resolve().name, packed, assistant, contents, registry))
        del assistant  # Windows renames no folder with a mapped file.
        refuse_paths_in(packed.path, paths)
    for line in findings.lines():
        logger.warning("%s", line)
    return out


def _info(run: RunFolder, with_dialogs: bool) -> RunInfo:
    info = run.info()
    # After a swap, the index is no longer that of the catalog which this digest stands for.
    outdated = {"catalog"} if run.latest_swap() else set()
    return RunInfo(
        versions=info.versions,
        fingerprints={part: each for part, each in info.fingerprints.items() if part not in outdated},
        training_subjects=info.training_subjects if with_dialogs else [],
        plugins=info.plugins,
    )


def _models_of_reranker(run: RunFolder) -> list[str]:
    """The subfolders with a model that is no run of the user's own."""
    inner = [RunFolder(each) for each in sorted(run.path.iterdir()) if each != run.continuation_folder]
    return [each.path.name for each in inner if each.weights_file.exists() and not each.metrics_file.exists()]


def _pack_model(model: RunFolder, copy: RunFolder, tree: Tree, paths: Sequence[str | Path], asked: Extras) -> None:
    copy.path.mkdir(exist_ok=True)
    write_text(copy.recipe_file, yaml.safe_dump(tree, sort_keys=False, allow_unicode=True))
    write_json(copy.info_file, _info(model, asked.dialogs).model_dump())
    # An asset that is named after a local folder says nothing about the copy of that folder.
    assets = {name: each for name, each in model.assets().items() if not any(str(path) in name for path in paths)}
    if _REPLIES in assets and not asked.replies:
        assets[_REPLIES] = []
    write_json(copy.assets_file, without_paths(assets))
    if model.weights_file.exists():
        shutil.copyfile(model.weights_file, copy.weights_file)


def _pack_index(source: RunFolder, packed: RunFolder, recipe: Recipe) -> None:
    """The index names its retriever by a digest of the options, which change where they named a local folder."""
    if source.index_file.exists():
        tensors, origin = load_tensors(source.index_file)
        if "retriever" in origin and recipe.assistant.retriever:
            origin["retriever"] = retriever_digest(recipe.assistant.retriever, packed.path)
        save_tensors(packed.index_file, tensors, origin)


def _copy_needed(path: Path, target: Path) -> None:
    if not path.exists():
        raise UserError(f"{path} is gone, and the run needs it to reply. Put it back before packing.")
    _copy_all(path, target, _MODEL_FILES if (path / "config.json").exists() else ["**/*"])


def _copy_all(path: Path, target: Path, patterns: Iterable[str] = ("**/*",)) -> None:
    """A file, or those of a folder's files that match and are not hidden."""
    for file in [path] if path.is_file() else (each for pattern in patterns for each in path.glob(pattern)):
        within = file.relative_to(path)
        if file.is_file() and not any(part.startswith(".") for part in within.parts):
            _copy(file, target / within)


def _copy(file: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, target)
    if file.suffix == ".json" and (kept := without_paths(content := read_json(file))) != content:
        write_json(target, kept)
    elif file.suffix == ".safetensors":
        tensors, metadata = load_tensors(file)
        if (kept := without_paths(metadata)) != metadata:
            save_tensors(target, tensors, kept)
