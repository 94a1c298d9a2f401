"""Answers dialogs with a trained model. Tests, `predict` and Python all come through here."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from pydantic import ValidationError

from mmdialog.core.decoders import DecodeOptions, Hypothesis, Reranker
from mmdialog.core.dialog import Dialog, Example, Item, Turn, next_reply
from mmdialog.core.encoded import Memory
from mmdialog.core.errors import UserError, describe
from mmdialog.data.catalog import Catalog
from mmdialog.data.examples import batched
from mmdialog.data.history import question_of
from mmdialog.data.streams import check_stream
from mmdialog.inference.search import ProductSearch
from mmdialog.model.devices import DTYPES, memory_advice, pick_precision
from mmdialog.model.skeleton import DialogModel
from mmdialog.nn.precision import evaluating, inference
from mmdialog.video import ClipReader

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ScoredItem:
    id: str
    score: float
    title: str = ""
    price: str = ""
    link: str = ""


@dataclass(frozen=True)
class Reply:
    text: str
    items: list[ScoredItem]
    """Best first."""
    hypotheses: list[Hypothesis] = field(default_factory=list, repr=False)
    """The decoder's own list, best first, before any reranking."""

    def as_data(self) -> dict[str, Any]:
        items = [{key: value for key, value in asdict(item).items() if value != ""} for item in self.items]
        return {"text": self.text, "items": items}


@dataclass(frozen=True)
class Accepts:
    """What a dialog may bring, besides the words of its turns."""

    photos: bool
    clips: bool
    texts: tuple[str, ...]
    streams: tuple[str, ...]


class Assistant:
    def __init__(
        self,
        model: DialogModel,
        catalog: Catalog,
        options: DecodeOptions,
        reranker: Reranker | None = None,
        clips: ClipReader | None = None,
    ) -> None:
        self.model, self.catalog, self.options, self.reranker = model, catalog, options, reranker
        self._dtype = DTYPES[pick_precision(options.precision, model.device, model)]
        self._clips = clips
        self.search = ProductSearch(model, catalog, options)

    @property
    def accepts(self) -> Accepts:
        section, sources = self.model.utterance, list(self.model.sources())
        return Accepts(
            photos=bool(section and any(slot.encoder.reads == "item" for slot in section.slots)),
            clips=bool(self._clips and self._clips.available),
            texts=tuple(dict.fromkeys(each.name for each in sources if each.kind == "text")),
            streams=tuple(dict.fromkeys(each.name for each in sources if each.kind == "stream")),
        )

    def reply(
        self,
        turns: Sequence[Turn | Mapping[str, Any]],
        *,
        texts: Mapping[str, str] | None = None,
        streams: Mapping[str, str | os.PathLike[str]] | None = None,
        clip: str | os.PathLike[str] | None = None,
    ) -> Reply:
        """Answer the last user turn. `texts`, `streams` and a video `clip` ground the dialog, as in a JSONL file."""
        try:
            dialog = Dialog.model_validate({"turns": turns, "texts": texts, "streams": streams, "clip": clip})
        except ValidationError as error:
            raise UserError(describe(error)) from None
        return self.reply_to([dialog.relative_to(".")])[0]

    def reply_to(self, dialogs: Sequence[Dialog]) -> list[Reply]:
        """Answer the last user turn of each dialog."""
        return self.answer([self.example_for(dialog) for dialog in dialogs])

    def example_for(self, dialog: Dialog) -> Example:
        """The checked example that answers the dialog's last user turn, with any clip turned into streams."""
        if dialog.clip:
            if not self._clips or not self.accepts.streams:
                raise UserError("This model was not trained on video, so it cannot use a clip.")
            dialog = dialog.model_copy(update={"streams": self._clips.streams(dialog.clip) | dialog.streams})
        example = next_reply(dialog, self.catalog)
        self._check(example)
        return example

    def answer(self, examples: Sequence[Example], candidates: Sequence[Sequence[str]] | None = None) -> list[Reply]:
        """A reply for each example, in one batch. With `candidates`, those ids are ranked instead of the catalog."""
        examples = [example.without_target() for example in examples]
        with self._computing():
            memory = self.model.remember(examples)
            hypotheses = self._generate(examples, memory)
            if self.model.items is None:
                items: list[list[ScoredItem]] = [[] for _ in examples]
            else:
                items = (
                    self._search(examples, memory) if candidates is None else self._rank(examples, memory, candidates)
                )
        best = self.reranker.rerank(examples, hypotheses) if self.reranker else hypotheses
        return list(map(Reply, [each[0].text if each else "" for each in best], items, hypotheses))

    def log_probs(self, examples: Sequence[Example]) -> list[float]:
        """The log-probability of each example's target text."""
        assert self.model.text
        scores: list[float] = []
        with self._computing():
            for batch in batched(examples, self.options.batch_size):
                collated = self.model.on_device(self.model.text.collate(batch))
                scores += self.model.text.log_prob(self.model.remember(batch), collated).tolist()
        return scores

    @contextmanager
    def _computing(self) -> Iterator[None]:
        with (
            memory_advice("Lower decode.batch_size."),
            evaluating(self.model),
            inference(self.model.device, self._dtype),
        ):
            yield

    def _check(self, example: Example) -> None:
        name = f"Dialog {example.dialog_id}" if example.dialog_id else "The dialog"
        if not any(turn.text or turn.images or turn.items for turn in example.turns):
            raise UserError(f"{name} has nothing to answer. Give it a user turn with a text, a photo or an item.")
        if unknown := [each for turn in example.turns for each in turn.items if each not in self.catalog]:
            logger.warning("%s names items that the catalog lacks: %s.", name, ", ".join(unknown[:3]))
        given = {"text": example.texts, "stream": example.streams}
        for kind, source, _ in self.model.sources():
            if source not in given[kind]:
                logger.warning("%s has no '%s' %s, which the model was trained with.", name, source, kind)
            elif kind == "stream":
                check_stream(example.streams[source])

    def _generate(self, examples: Sequence[Example], memory: Memory) -> list[list[Hypothesis]]:
        if self.model.text is None:
            return [[] for _ in examples]
        reranking = self.model.options.reranker
        collated = self.model.on_device(self.model.text.collate(examples))
        return self.model.text.generate(memory, collated, self.options, reranking.n_best if reranking else 1)

    def _rank(
        self, examples: Sequence[Example], memory: Memory, candidates: Sequence[Sequence[str]]
    ) -> list[list[ScoredItem]]:
        assert self.model.items
        products = {id_: each.product(id_) for each, ids in zip(examples, candidates, strict=True) for id_ in ids}
        if not products:
            return [[] for _ in examples]
        queries = self.model.items.embed_query(memory).double()
        scores = (queries @ self.model.embed_products(list(products.values())).double().T).tolist()
        columns = {item_id: column for column, item_id in enumerate(products)}
        return [
            _best_first((products[item_id], row[columns[item_id]]) for item_id in ids)
            for ids, row in zip(candidates, scores, strict=True)
        ]

    def _search(self, examples: Sequence[Example], memory: Memory) -> list[list[ScoredItem]]:
        assert self.model.items
        if not len(self.catalog):
            return [[] for _ in examples]
        # With no text decoder, products are the only reply that there is.
        gates = ((self.model.items.gate(memory) > 0) | (self.model.text is None)).tolist()
        found = []
        self.search.follow_weights()
        for example, query, wanted in zip(examples, self.model.items.embed_query(memory).float(), gates, strict=True):
            shown = {each for turn in example.turns for each in turn.items}
            found.append(
                _best_first(self.search.find(query, question_of(example), wanted, shown))[: self.options.items]
            )
        return found


def _best_first(scored: Iterable[tuple[Item, float]]) -> list[ScoredItem]:
    # Ties go by id, never by the order given, which may have the right product first.
    ordered = sorted(scored, key=lambda pair: (-pair[1], pair[0].id))
    return [ScoredItem(item.id, score, item.title, item.price, item.link) for item, score in ordered]
