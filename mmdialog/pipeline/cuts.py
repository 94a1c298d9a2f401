"""Counts the contexts that `model.words.max_length` cuts, as the model reads them: with turns joined."""

from collections.abc import Iterable, Iterator

from mmdialog.core.dialog import Example
from mmdialog.core.findings import Findings
from mmdialog.core.setup import Corpus
from mmdialog.data.history import history_of
from mmdialog.data.store import Store
from mmdialog.data.vocabulary import split_words
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.words import WordRnnEncoder

_MOST_COUNTED = 100_000


def count_cuts(model: DialogModel, examples: Iterable[Example], what: str, findings: Findings) -> None:
    """`what` is a plural name for the examples."""
    words = model.options.words
    tally = f"{what} whose context has a text cut at {words.max_length} words (model.words.max_length)"
    for example in examples:
        long_texts = (text for text in _read_as_words(model, example) if len(text) > words.max_length)
        if any(len(split_words(text, words.split)) > words.max_length for text in long_texts):
            findings.count(tally, example.id)


def count_cuts_in_store(model: DialogModel, store: Store) -> None:
    """Over the whole test split, and a sample of a large training or validation split."""

    def count(corpus: Corpus) -> None:
        for name, examples in {"training": store.examples("train"), "validation": store.examples("valid")}.items():
            sampled = f", of {_MOST_COUNTED:,} sampled," if len(examples) > _MOST_COUNTED else ""
            count_cuts(model, examples.at_most(_MOST_COUNTED), f"{name} replies{sampled}", corpus.findings)
        count_cuts(model, store.examples("test"), "test replies", corpus.findings)

    if any(isinstance(module, WordRnnEncoder) for module in model.modules()):
        store.cache_fit(["cuts", model.options.as_data()], count)


def _read_as_words(model: DialogModel, example: Example) -> Iterator[str]:
    if model.context and model.utterance and any(isinstance(s.encoder, WordRnnEncoder) for s in model.utterance.slots):
        yield from (utterance.text for utterance in history_of(example, model.options.history))
    if grounding := model.grounding:
        slots = [slot for slot in grounding.slots if isinstance(slot.encoder, WordRnnEncoder)]
        yield from (str(grounding.value(example, slot) or "") for slot in slots)
