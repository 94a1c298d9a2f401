"""Counts the contexts of which a text encoder reads only a part, as the model sees them: with turns joined."""

from collections.abc import Iterable, Iterator

from mmdialog.core.dialog import Example
from mmdialog.core.findings import Findings
from mmdialog.core.setup import Corpus
from mmdialog.data.history import history_of
from mmdialog.data.store import Store
from mmdialog.model.skeleton import DialogModel

_MOST_COUNTED = 100_000


def count_cuts(model: DialogModel | None, examples: Iterable[Example], what: str, findings: Findings) -> None:
    """`what` is a plural name for the examples."""
    for example in examples:
        if model and (cut := next(filter(None, _cuts(model, example)), None)):
            findings.count(f"{what} whose context has {cut}", example.id)


def count_cuts_in_store(model: DialogModel | None, store: Store) -> None:
    """Over the whole test split, and a sample of a large training or validation split."""

    def count(corpus: Corpus) -> None:
        for name, examples in {"training": store.examples("train"), "validation": store.examples("valid")}.items():
            sampled = f", of {_MOST_COUNTED:,} sampled," if len(examples) > _MOST_COUNTED else ""
            count_cuts(model, examples.at_most(_MOST_COUNTED), f"{name} replies{sampled}", corpus.findings)
        count_cuts(model, store.examples("test"), "test replies", corpus.findings)

    if model and (model.context or model.grounding):
        store.cache_fit(["cuts", model.options.as_data()], count)


def _cuts(model: DialogModel, example: Example) -> Iterator[str | None]:
    if model.context and model.utterance:
        texts = [utterance.text for utterance in history_of(example, model.options.history)]
        for slot in model.utterance.slots:
            yield from map(slot.encoder.cut, texts) if slot.encoder.reads == "text" else ()
    for slot in model.grounding.slots if model.grounding else ():
        if model.grounding and slot.encoder.reads == "text":
            yield slot.encoder.cut(model.grounding.value(example, slot) or "")
