"""Removes from a run what a swapped-in catalog no longer has."""

import logging
import re
from dataclasses import replace
from pathlib import Path

from mmdialog.core.files import PARTIAL, write_text
from mmdialog.data.cache import discard
from mmdialog.data.catalog import Catalog
from mmdialog.data.dialog_files import read_saved_dialogs
from mmdialog.runs.folder import RunFolder
from mmdialog.runs.layout import CATALOG, INDEX

logger = logging.getLogger(__name__)


def remove_earlier_catalogs(run: RunFolder) -> None:
    """All but the latest swap, with their photos and indexes, and whatever a killed swap left."""
    try:
        for swap in set(run.swaps_folder.iterdir()) - {run.latest_swap()}:
            discard(swap)
        _remove_first_catalog(run.path)
    except OSError as error:  # Windows keeps a file that another process has open.
        logger.warning("%s still holds earlier products (%s). Repeat the command later.", run.path, error.strerror)


def _remove_first_catalog(folder: Path) -> None:
    for name in (INDEX, INDEX + PARTIAL):
        (folder / name).unlink(missing_ok=True)
    discard(folder / CATALOG)
    # A reranker's model and a stopped continuation are runs too. One with scores is the user's own.
    for inner in map(RunFolder, folder.iterdir()):
        if inner.info_file.exists() and not inner.metrics_file.exists():
            _remove_first_catalog(inner.path)


def drop_outdated_prompts(run: RunFolder, before: Catalog, now: Catalog) -> None:
    """Shoppers are shown the sample's messages, so one goes if it has a word that only the earlier products had."""
    prompts = list(read_saved_dialogs(run.sample_file)) if run.sample_file.exists() else []
    words = [_words(" ".join(part for turn in each.turns for part in (turn.text, *turn.items))) for each in prompts]
    if withdrawn := _among(before, (used := set[str]().union(*words)) - _among(now, used)):
        kept = (prompt for prompt, own in zip(prompts, words, strict=True) if not own & withdrawn)
        write_text(run.sample_file, "".join(each.model_dump_json(exclude_defaults=True) + "\n" for each in kept))


def _among(catalog: Catalog, words: set[str]) -> set[str]:
    """Those of the words that a product has."""
    products = catalog.products() if words else ()
    return {word for product in products for word in words & _words(repr(replace(product, photo="")))}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
