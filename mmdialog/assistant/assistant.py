"""Answers dialogs: understand, find, then write. Testing, every command and Python all come through here."""

import logging
import os
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from pydantic import ValidationError

from mmdialog.assistant.clips import ClipReader
from mmdialog.assistant.reply import Reply, ShownFilter, scored_items
from mmdialog.assistant.search import CatalogSearch
from mmdialog.assistant.selecting import Found
from mmdialog.assistant.steps import Parser, Resources, Writer
from mmdialog.assistant.trained_model import Query, TrainedModel
from mmdialog.core.decoders import DecodeOptions, OnText, Reranker
from mmdialog.core.dialog import Dialog, Example, Turn, next_reply
from mmdialog.core.errors import UserError, describe
from mmdialog.core.options import Block
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.recipe import AssistantOptions, ModelOptions
from mmdialog.core.registry import Registry
from mmdialog.core.request import Filters, Request
from mmdialog.data.catalog import Catalog
from mmdialog.data.examples import batched
from mmdialog.data.history import question_of
from mmdialog.data.phrases import REMOVAL, filter_labels
from mmdialog.data.streams import check_stream
from mmdialog.model.skeleton import DialogModel

logger = logging.getLogger(__name__)


class TestReply(NamedTuple):
    served: Reply
    found: list[str]
    """The ids that the search found: those served, and then the next best."""
    scored: Reply
    """What the papers' protocols score: the decoder's own words, and the given candidates in order."""
    reply_scores: list[float]
    """Of the true reply, and then of its negative texts."""


@dataclass(frozen=True)
class Accepts:
    """What a dialog may bring, besides the words of its turns."""

    photos: bool
    clips: bool
    texts: tuple[str, ...]
    streams: tuple[str, ...]


class _Assets(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        raise UserError(f"The run has no asset '{name}'. Name the retriever that fits it in the recipe, and run that.")


def with_default_steps(steps: AssistantOptions, model: ModelOptions | None, registry: Registry) -> AssistantOptions:
    def default(kind: str, name: str) -> Block:
        return registry.find(kind, name).Options(type=name)

    defaults = {"parser": default("parser", "last_turn"), "writer": default("writer", "decoder" if model else "facts")}
    if model and model.decoders.items:
        defaults["retriever"] = default("retriever", "ranker")
    return steps.model_copy(update={key: each for key, each in defaults.items() if not getattr(steps, key)})


class Assistant:
    def __init__(
        self,
        model: DialogModel | None,
        catalog: Catalog,
        options: DecodeOptions,
        reranker: Reranker | None = None,
        clips: ClipReader | None = None,
        *,
        steps: AssistantOptions | None = None,
        registry: Registry | None = None,
        assets: Mapping[str, Any] | None = None,
        device: str | torch.device = "cpu",
    ) -> None:
        """`steps` is a recipe's `assistant`. The registry and the assets default to the model's.

        `device` is where the steps put pretrained models of their own.
        """
        self.model, self.catalog, self.options, self.reranker, self._clips = model, catalog, options, reranker, clips
        self._trained = TrainedModel(model, options, reranker) if model else None
        self._sources = list(model.sources()) if model else []
        registry = registry or (model.registry if model else load_registry())
        assets = _Assets(assets or (model.assets if model else {}))
        self.steps = steps = with_default_steps(steps or AssistantOptions(), model.options if model else None, registry)
        assert steps.parser and steps.writer
        faq = {each.question: each.answer for each in steps.faq}
        resources = Resources(registry, catalog, options, assets, self._trained, faq, torch.device(device))
        self.parser: Parser = resources.build(steps.parser)
        self.search = CatalogSearch(resources.build(steps.retriever)) if steps.retriever else None
        self.writer: Writer = resources.build(steps.writer)

    @property
    def accepts(self) -> Accepts:
        slots = self.model.utterance.slots if self.model and self.model.utterance else []
        decoder = self.model.text if self.model else None
        return Accepts(
            photos=any(slot.encoder.reads == "item" for slot in slots)
            or bool(self.search and self.search.retriever.reads_photos)
            or bool(decoder and decoder.reads_photos),
            clips=bool(self._clips and self._clips.available) or bool(decoder and decoder.reads_clips),
            texts=tuple(dict.fromkeys(each.name for each in self._sources if each.kind == "text")),
            streams=tuple(dict.fromkeys(each.name for each in self._sources if each.kind == "stream")),
        )

    def reply(
        self,
        turns: Sequence[Turn | Mapping[str, Any]],
        *,
        texts: Mapping[str, str] | None = None,
        streams: Mapping[str, str | os.PathLike[str]] | None = None,
        clip: str | os.PathLike[str] | None = None,
        on_text: OnText | None = None,
    ) -> Reply:
        """Answer the last user turn. `texts`, `streams` and a video `clip` ground the dialog, as in a JSONL file.

        While a language model writes, `on_text` gets the text so far. What it raises stops the writing.
        """
        try:
            dialog = Dialog.model_validate({"turns": turns, "texts": texts, "streams": streams, "clip": clip})
        except ValidationError as error:
            raise UserError(describe(error)) from None
        return self.reply_to([dialog.relative_to(".")], on_text)[0]

    def reply_to(self, dialogs: Sequence[Dialog], on_text: OnText | None = None) -> list[Reply]:
        """Answer the last user turn of each dialog. `on_text` is for a list of one."""
        queries = self._searched(self._understand(list(map(self.example_for, dialogs))), self.options.items)
        return self._write([replace(queries[0], on_text=on_text)] if len(queries) == 1 else queries)

    def example_for(self, dialog: Dialog) -> Example:
        """The checked example that answers the dialog's last user turn, with any clip turned into streams and texts."""
        if dialog.clip:
            if not (self.accepts.clips or (self._clips and self.accepts.streams)):
                raise UserError("This model was not trained on video, so it cannot use a clip.")
            dialog = self._clips.grounded(dialog) if self._clips else dialog
        example = next_reply(dialog, self.catalog)
        self._check(example)
        if self._trained:
            self._trained.preload(example)
        return example

    def answer(self, examples: Sequence[Example], candidates: Sequence[Sequence[str]] | None = None) -> list[Reply]:
        """A reply for each example, in one batch. With `candidates`, those are ranked, and the decoder writes."""
        queries = self._understand(examples)
        if candidates is not None:
            return self._by_protocol(queries, candidates)
        return self._write(self._searched(queries, self.options.items))

    def test(self, examples: Sequence[Example], candidates: Sequence[Sequence[str]], depth: int) -> list[TestReply]:
        """Both kinds of answer, and the first `depth` products of the search, from one reading of each dialog."""
        queries = self._understand(examples)
        scored, queries = self._by_protocol(queries, candidates), self._searched(queries, depth)
        served, found = self._write(queries), [query.result.found for query in queries]
        if not self.model:
            scored = [Reply(words.text, ranked.items) for words, ranked in zip(served, scored, strict=True)]
        ids = ([product.id for product, _ in each] for each in found)
        replies = [example.target.reply_candidates() if example.target else () for example in examples]
        return list(map(TestReply, served, ids, scored, self._reply_scores(queries, replies)))

    def find(self, examples: Sequence[Example], count: int) -> list[Query]:
        """What is understood and found for each example. Nothing is written."""
        return self._searched(self._understand(examples), count)

    def log_probs(self, examples: Sequence[Example]) -> list[float]:
        """The log-probability of each example's target text."""
        assert self._trained and self.model and self.model.text
        scores: list[float] = []
        with self._trained.computing():
            for batch in batched(examples, self.options.batch_size):
                collated = self.model.on_device(self.model.text.collate(batch))
                scores += self.model.text.log_prob(self.model.remember(batch), collated).tolist()
        return scores

    def _understand(self, examples: Sequence[Example]) -> list[Query]:
        examples = [example.without_target() for example in examples]
        if self._trained:
            self._trained.begin(examples)
        return [Query(example, self.parser.parse(example), row) for row, example in enumerate(examples)]

    def _searched(self, queries: list[Query], count: int) -> list[Query]:
        if not self.search:
            return queries
        results = self.search.find(queries, count)
        return [replace(query, result=result) for query, result in zip(queries, results, strict=True)]

    def _write(self, queries: Sequence[Query]) -> list[Reply]:
        found = [query.result.found[: self.options.items] for query in queries]
        products = [[product for product, _ in each] for each in found]
        texts = self.writer.write(queries, products)
        if isinstance(texts, str) or len(texts) != len(queries):
            raise UserError("assistant.writer: `write` must return a list, with a text for each query.")
        return [
            replace(
                self._reply(query, text, scored),
                suggestions=list(self.writer.suggest(query, shown)),
                filters=self._filters_in_force(query.request),
                notes=self._notes(query.example),
            )
            for query, text, scored, shown in zip(queries, texts, found, products, strict=True)
        ]

    def _by_protocol(self, queries: Sequence[Query], candidates: Sequence[Sequence[str]]) -> list[Reply]:
        texts = [each.text for each in self._trained.decode(queries)] if self._trained else [""] * len(queries)
        ranked = self.search.rank(queries, candidates) if self.search else [[] for _ in queries]
        return list(map(self._reply, queries, texts, ranked))

    def _reply_scores(self, queries: Sequence[Query], candidates: Sequence[Sequence[str]]) -> list[list[float]]:
        if not self._trained:
            return [[] for _ in queries]
        # Sorted, so that a decoder cannot tell the true reply by its place.
        distinct = [sorted(set(texts)) for texts in candidates]
        scores = map(dict, map(zip, distinct, self._trained.score_replies(queries, distinct)))
        return [[own[text] for text in texts if own] for own, texts in zip(scores, candidates, strict=True)]

    def _reply(self, query: Query, text: str, found: Found) -> Reply:
        hypotheses = self._trained.hypotheses(query) if self._trained else []
        return Reply(text, scored_items(found), hypotheses, query.request)

    def _filters_in_force(self, request: Request) -> list[ShownFilter]:
        if not self.search or (filters := request.filters_in_force) == Filters():
            return []
        facets = self.parser.resources.facets
        labels = filter_labels(filters.without({*filters.fields()} - facets.fields), facets.currency)
        return [ShownFilter(each, REMOVAL + each if self.parser.reads_removals else "") for each in labels]

    def _notes(self, example: Example) -> list[str]:
        cut = self._trained.texts_cut(example) if self._trained else {}
        if (most := self.parser.most_characters) and len(question := question_of(example)) > most:
            cut = {"message": len(question[:most].split())} | cut
        notes = [
            f"Your {name} is long, so only {f'{words} words' if words else 'a part'} of it could be read."
            for name, words in cut.items()
        ]
        has_photos = any(turn.images for turn in example.turns)
        if self.accepts.streams and not example.streams:
            notes.append("No video was given, so this answer is not based on one.")
        elif self.model and self.model.text and self.model.text.reads_clips and not (example.clip or has_photos):
            notes.append("No clip or photo was given, so this answer is not based on one.")
        return notes

    def _check(self, example: Example) -> None:
        name = f"Dialog {example.dialog_id}" if example.dialog_id else "The dialog"
        if not any(turn.text or turn.images or turn.items for turn in example.turns):
            raise UserError(f"{name} has nothing to answer. Give it a user turn with a text, a photo or an item.")
        if unknown := [each for turn in example.turns for each in turn.items if each not in self.catalog]:
            logger.warning("%s names items that the catalog lacks: %s.", name, ", ".join(unknown[:3]))
        # A clip in which nobody speaks rightly has no transcript.
        given: dict[str, Container[str]] = {
            "text": [*example.texts, *(self._clips.texts if self._clips else ())],
            "stream": example.streams,
        }
        for kind, source, _ in self._sources:
            if source not in given[kind]:
                logger.warning("%s has no '%s' %s, which the model was trained with.", name, source, kind)
            elif kind == "stream":
                check_stream(example.streams[source])
