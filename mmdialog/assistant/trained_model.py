"""A trained model as the steps use it. It encodes and decodes each dialog of a batch once, whichever steps ask."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import torch

from mmdialog.assistant.selecting import SearchResult
from mmdialog.core.decoders import DecodeOptions, Hypothesis, OnText, Reranker
from mmdialog.core.dialog import Example, Turn
from mmdialog.core.encoded import Memory
from mmdialog.core.request import Request
from mmdialog.data.examples import batched
from mmdialog.data.history import question_of
from mmdialog.model.devices import memory_advice, pick_precision
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.precision import DTYPES, evaluating, inference


@dataclass(frozen=True)
class Query:
    """One reply in the making."""

    example: Example
    """The dialog so far. It never has the true reply."""
    request: Request
    row: int = 0
    """Its place in the batch."""
    result: SearchResult = field(default_factory=SearchResult)
    """Empty until the search is done."""
    on_text: OnText | None = None
    """Set if the user is watching. A slow writer should pass it the reply's text so far."""


class Decoded(NamedTuple):
    text: str
    hypotheses: list[Hypothesis]
    """Best first, before any reranking."""


class TrainedModel:
    def __init__(self, module: DialogModel, options: DecodeOptions, reranker: Reranker | None) -> None:
        self.module, self._options, self._reranker = module, options, reranker
        self._dtype = DTYPES[pick_precision(options.precision, module.device, module)]
        self._modules = list(module.modules())  # Listed once, and not for every reply.
        self._examples: Sequence[Example] = ()
        self._memory: Memory | None = None
        self._decoded: dict[int, Decoded] = {}

    @contextmanager
    def computing(self) -> Iterator[None]:
        """Without gradients, in evaluation mode, and in `decode.precision`."""
        advice = memory_advice("Lower decode.batch_size.")
        with advice, evaluating(self._modules), inference(self.module.device, self._dtype):
            yield

    def begin(self, examples: Sequence[Example]) -> None:
        """Forget the last batch."""
        self._examples, self._memory, self._decoded = examples, None, {}

    def memory(self, queries: Sequence[Query]) -> Memory:
        """What the decoders read, with a row for each query. Call it within `computing`."""
        if self._memory is None:
            self._memory = self.module.remember(self._examples)
        if (rows := [query.row for query in queries]) == list(range(len(self._examples))):
            return self._memory
        index = torch.tensor(rows, device=self.module.device)
        return {name: encoded.select(index) for name, encoded in self._memory.items()}

    def preload(self, example: Example) -> None:
        if (decoder := self.module.text) and (decoder.reads_photos or decoder.reads_clips):
            with self.computing():
                decoder.preload(example)

    def decode(self, queries: Sequence[Query], streaming: bool = False) -> list[Decoded]:
        """The text decoder's own words, after any reranking. With `streaming`, a lone query's `on_text` gets them."""
        if (decoder := self.module.text) and (new := [each for each in queries if each.row not in self._decoded]):
            examples, reranking = [query.example for query in new], self.module.options.reranker
            with self.computing():
                collated = self.module.on_device(decoder.collate(examples))
                given = self.memory(new), collated, self._options
                if streaming and not reranking and len(new) == 1 and new[0].on_text:
                    lists = [decoder.stream(*given, _on_change(new[0].on_text))]
                else:
                    lists = decoder.generate(*given, reranking.n_best if reranking else 1)
            best = self._reranker.rerank(examples, lists) if self._reranker else lists
            for query, ranked, hypotheses in zip(new, best, lists, strict=True):
                self._decoded[query.row] = Decoded(ranked[0].text if ranked else "", hypotheses)
        return [self._decoded.get(query.row, Decoded("", [])) for query in queries]

    def score_replies(self, queries: Sequence[Query], candidates: Sequence[Sequence[str]]) -> list[list[float]]:
        """A score for each candidate reply. However many there are, the dialog is encoded once."""
        if not (decoder := self.module.text) or not any(candidates):
            return [[] for _ in queries]
        with self.computing():
            if own := decoder.score_replies(self.memory(queries), [query.example for query in queries], candidates):
                return own
            pairs = {(each.row, text): each for each, texts in zip(queries, candidates, strict=True) for text in texts}
            scores: dict[tuple[int, str], float] = {}
            # Replies of like length share a batch, so that little padding is computed.
            for batch in batched(sorted(pairs, key=lambda pair: len(pair[1])), self._options.batch_size):
                examples = [replace(pairs[each].example, target=Turn(speaker="system", text=each[1])) for each in batch]
                collated = self.module.on_device(decoder.collate(examples))
                memory = self.memory([pairs[each] for each in batch])
                scores.update(zip(batch, decoder.log_prob(memory, collated).tolist(), strict=True))
        return [[scores[each.row, text] for text in texts] for each, texts in zip(queries, candidates, strict=True)]

    def texts_cut(self, example: Example) -> dict[str, int]:
        """The user's "message" and the named texts that were read only in part, with the words read or else 0."""
        cut, utterance, grounding = {}, self.module.utterance, self.module.grounding
        slots = [(slot, "question") for slot in utterance.slots] if utterance else []
        slots += [(slot, slot.source) for slot in grounding.slots] if grounding else []
        for slot, source in slots if self._memory is not None else ():
            text = question_of(example) if source == "question" else example.texts.get(source, "")
            if slot.encoder.reads == "text" and slot.encoder.cut(text):
                cut["message" if source == "question" else source] = len(slot.encoder.labels(text) or ())
        if self.module.text and self._decoded:
            cut = dict.fromkeys(self.module.text.cuts(example), 0) | cut
        return cut

    def hypotheses(self, query: Query) -> list[Hypothesis]:
        """Empty unless a step has asked for the decoder's words."""
        return self._decoded[query.row].hypotheses if query.row in self._decoded else []


def _on_change(on_text: OnText) -> OnText:
    latest = ""

    def if_changed(text: str) -> None:
        nonlocal latest
        if text != latest:
            on_text(latest := text)

    return if_changed
