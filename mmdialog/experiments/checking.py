"""`check`: prepares all that a run needs, and says what it found."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from textwrap import shorten
from typing import Any

from mmdialog.core.dialog import Dialog
from mmdialog.core.overrides import Overrides
from mmdialog.core.recipe import Recipe
from mmdialog.core.registry import Registry
from mmdialog.data.catalog import Catalog
from mmdialog.data.store import Store
from mmdialog.experiments.job import prepare_training

_LABELS_SHOWN, _DIALOGS_SHOWN, _TURNS_SHOWN, _LINE = 6, 3, 6, 116


def check(
    source: str | Path | Recipe, overrides: Overrides, registry: Registry, trust_metric_code: bool
) -> tuple[list[str], dict[str, Any]]:
    """What a run would work with: as lines to print, and as JSON values."""
    job = prepare_training(source, overrides, registry, trust_metric_code)
    model = job.checked_model()
    parameters = model.trainable_parameters() if model else 0
    lines = [*job.summary(), *overview_lines(job.store), f"model: {parameters:,} trainable parameters"]
    lines += job.store.findings.lines()
    found = job.store.manifest.model_dump(mode="json", exclude={"subjects", "files_stamp"})
    return lines, {
        **found,
        "catalog": catalog_overview(job.store),
        "parameters": parameters,
        "protocol": job.scoring.name,
    }


def catalog_overview(store: Store) -> dict[str, dict[str, Any]]:
    """For each level of the taxonomy and each attribute: how many products and labels it has, and the commonest."""

    def count(_: object) -> dict[str, dict[str, Any]]:
        labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
        holders: Counter[str] = Counter()
        for product in store.catalog.products():
            fields = {f"taxonomy level {depth}": [name] for depth, name in enumerate(product.taxonomy, 1)}
            fields |= {f"attribute '{key}'": product.values_of(key) for key in product.attributes}
            holders.update(fields.keys())
            for field, own in fields.items():
                labels[field].update(own)
        return {
            field: {"products": holders[field], "labels": len(found), "commonest": found.most_common(_LABELS_SHOWN)}
            for field, found in sorted(labels.items(), key=lambda pair: not pair[0].startswith("taxonomy"))
        }

    overview: dict[str, dict[str, Any]] = store.cache_fit("overview", count)
    return overview


def overview_lines(store: Store) -> Iterator[str]:
    for field, found in catalog_overview(store).items():
        commonest = "; ".join(f"{label} ({count:,})" for label, count in found["commonest"])
        yield "  " + _one_line(f"{field}: {found['labels']:,} values over {found['products']:,} products: {commonest}")
    for dialog in islice(store.dialogs("train"), _DIALOGS_SHOWN):
        yield from _dialog_lines(dialog, store.catalog)


def _dialog_lines(dialog: Dialog, catalog: Catalog) -> Iterator[str]:
    yield _one_line(f"training dialog {dialog.id}:")
    for turn in dialog.turns[:_TURNS_SHOWN]:
        titles = [(each in catalog and catalog[each].title) or each for each in turn.items]
        shown = "".join(f" [{each}]" for each in ["photo"] * len(turn.images) + titles)
        yield "  " + _one_line(f"{turn.speaker}: {turn.text}{shown}")


def _one_line(text: str) -> str:
    return shorten("".join(each if each.isprintable() else " " for each in text), _LINE, placeholder=" ...")
