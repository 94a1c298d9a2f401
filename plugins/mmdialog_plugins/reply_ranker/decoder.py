"""The decoder: a dual encoder (Lowe et al. 2015; Henderson et al. 2017) with exact matches beside it."""

import logging
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

import torch
from accelerate.utils import send_to_device
from pydantic import NonNegativeInt, PositiveFloat
from torch import Tensor, nn
from torch.nn.functional import normalize

from mmdialog import Corpus, DecodeOptions, Encoder, Example, Hypothesis, Loss, Memory, Setup, TextDecoder, UserError
from mmdialog.data import batched
from mmdialog.nn import weights_stamp
from mmdialog_plugins.reply_ranker.matching import Matcher, fit_matcher

logger = logging.getLogger("mmdialog")
_MOST_REPLIES = 20_000
_TEXTS_IN_A_BATCH = 256
_SHORTLIST = 200
_REMEMBERED = 200_000
_WIDTH_OF_THE_GATE = 64


class Candidates(NamedTuple):
    """The distinct texts of a batch. Each reply is ranked among all of them."""

    table: Any
    counts: Tensor
    """(replies, texts, features)"""
    true: Tensor
    """(replies,): the column of each one's own text."""


class ReplyRanker(TextDecoder):
    """Scores whole replies. It learns to pick the true one among those of its batch, and answers with a training reply.

    score(c, r) = cos(W c, encoder(r)) / temperature + gate(c) . matches(c, r);  loss = -log softmax_r(score)[true]
    """

    class Options(TextDecoder.Options):
        type: Literal["reply_ranker"] = "reply_ranker"
        encoder: Encoder.Options
        """Any text encoder, for the candidate replies."""
        temperature: PositiveFloat = 0.05
        negatives: NonNegativeInt = 2
        """How many of a turn's `negative_texts` join the batch's replies in training. Each epoch draws them anew."""
        matches: bool = True
        """Also count the words, numbers and values that a reply shares with the dialog and its products."""

    def __init__(self, options: Options, setup: Setup, widths: Mapping[str, int]) -> None:
        super().__init__(options, setup, widths)
        self.options, self.place = options, setup.place
        self.encoder: Encoder = setup.build("encoder", options.encoder, None)
        if self.encoder.reads != "text" or self.encoder.takes_query == "always":
            raise UserError(f"{setup.place}.encoder: '{options.encoder.type}' cannot read a reply. Use a text encoder.")
        # If the first input comes from the same pretrained model, training starts from that model's own cosines.
        self.adds_first_input = widths[self.inputs[0]] == self.encoder.width
        self.project = nn.Linear(self.input_width, self.encoder.width)
        if self.adds_first_input:
            _zeroed(self.project)
        self.replies: list[str] = setup.fitted("training_replies", _distinct_replies, _MOST_REPLIES)
        self.matcher = Matcher(setup.asset(setup.place, fit_matcher, "matcher"))
        self.gate = _gate(self.input_width, self.matcher.features) if options.matches else None
        self._vectors: dict[str, Tensor] = {}
        self._vectors_stamp: object = None

    def collate(self, examples: Sequence[Example]) -> Candidates | Sequence[Example]:
        targets = [example.target for example in examples if example.target]
        if not targets:
            return examples
        wrong = (each for target in targets for each in target.negative_texts[: self.options.negatives] if each)
        columns = {
            text: column for column, text in enumerate(dict.fromkeys(chain((each.text for each in targets), wrong)))
        }
        true = torch.tensor([columns[each.text] for each in targets])
        return Candidates(self.encoder.collate(list(columns)), self.matcher.counts(examples, list(columns)), true)

    def loss(self, memory: Memory, collated: Candidates) -> dict[str, Loss]:
        scores = self._scores(memory, self._embed(collated.table, collated.counts.shape[1]), collated.counts)
        total = nn.functional.cross_entropy(scores, collated.true, reduction="sum")
        return {"reply_ranking": Loss(total, len(scores))}

    def log_prob(self, memory: Memory, collated: Candidates) -> Tensor:
        """The score, which is a log-probability up to a constant for each dialog."""
        scores = self._scores(memory, self._embed(collated.table, collated.counts.shape[1]), collated.counts)
        return scores.gather(1, collated.true[:, None])[:, 0]

    def score_replies(
        self, memory: Memory, examples: Sequence[Example], candidates: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        self._forget_stale_vectors()
        self._vectors_of(list(chain(*candidates)))  # In large batches, and not turn by turn.
        pairs = enumerate(zip(examples, candidates, strict=True))
        return [self._scores_of(memory, row, *pair)[0].tolist() if pair[1] else [] for row, pair in pairs]

    def generate(
        self, memory: Memory, collated: Sequence[Example], options: DecodeOptions, n_best: int
    ) -> list[list[Hypothesis]]:
        """The best training replies. Those that state what the dialog gives no ground for come last."""
        if not self.replies:
            _say_that_it_cannot_write()
            return [[Hypothesis("", 0.0)] for _ in collated]
        self._forget_stale_vectors()
        cosines = self._queries(memory) @ self._vectors_of(self.replies).T
        shortlists, lists = cosines.topk(min(_SHORTLIST, len(self.replies))).indices.tolist(), []
        for row, (example, shortlist) in enumerate(zip(collated, shortlists, strict=True)):
            texts = [self.replies[each] for each in shortlist]
            scores, unfounded = self._scores_of(memory, row, example, texts)
            ranked = sorted(zip(unfounded.tolist(), (-scores).tolist(), texts, strict=True))
            lists.append([Hypothesis(text, -cost) for _, cost, text in ranked[:n_best]])
        return lists

    def _scores_of(self, memory: Memory, row: int, example: Example, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Each text's score for one of the dialogs, and whether it is unfounded."""
        vectors = self._vectors_of(texts)
        own = {name: memory[name].select(torch.tensor([row], device=vectors.device)) for name in self.inputs}
        counts = self.matcher.counts([example], texts).to(vectors.device)
        return self._scores(own, vectors, counts)[0], self.matcher.unfounded(counts)[0]

    def _scores(self, memory: Memory, vectors: Tensor, counts: Tensor) -> Tensor:
        """(replies, texts)"""
        queries, weights = self._queries(memory), self.gate(self.joined_inputs(memory)) if self.gate else None
        with torch.autocast(vectors.device.type, enabled=False):  # bf16 cannot tell near cosines apart.
            scores = queries @ vectors.T / self.options.temperature
            return scores if weights is None else scores + (counts @ weights.float()[..., None])[..., 0]

    def _queries(self, memory: Memory) -> Tensor:
        projected = self.project(self.joined_inputs(memory)).float()
        return normalize(projected + memory[self.inputs[0]].vector if self.adds_first_input else projected)

    def _embed(self, table: Any, count: int) -> Tensor:
        rows = torch.arange(count, device=self.project.weight.device)
        return normalize(self.encoder.read(self.encoder.encode(table), rows, None).vector.float())

    def _vectors_of(self, texts: Sequence[str]) -> Tensor:
        """Outside training, each distinct text is encoded once for as long as the weights stay as they are."""
        for batch in batched(
            sorted({*texts} - self._vectors.keys(), key=lambda text: (len(text), text)), _TEXTS_IN_A_BATCH
        ):
            table = send_to_device(self.encoder.collate(batch), self.project.weight.device)
            self._vectors.update(zip(batch, self._embed(table, len(batch)), strict=True))
        return torch.stack([self._vectors[text] for text in texts])

    def _forget_stale_vectors(self) -> None:
        stamp = weights_stamp(self.encoder.parameters()), torch.is_autocast_enabled(self.project.weight.device.type)
        if stamp != self._vectors_stamp or len(self._vectors) > _REMEMBERED:
            self._vectors, self._vectors_stamp = {}, stamp


@cache
def _say_that_it_cannot_write() -> None:
    logger.warning("This run has no training replies to answer with, as after `pack`. It can still rank given ones.")


def _gate(input_width: int, features: int) -> nn.Module:
    """From the dialog, a weight for each kind of match. They start at 0."""
    return nn.Sequential(
        nn.LayerNorm(input_width, elementwise_affine=False),
        nn.Linear(input_width, _WIDTH_OF_THE_GATE),
        nn.Tanh(),
        _zeroed(nn.Linear(_WIDTH_OF_THE_GATE, features)),
    )


def _zeroed(layer: nn.Linear) -> nn.Linear:
    for weight in layer.parameters():
        nn.init.zeros_(weight)
    return layer


def _distinct_replies(corpus: Corpus) -> list[str]:
    texts = (turn.text for dialog in corpus.dialogs("train") for turn in dialog.turns if turn.speaker == "system")
    return list(islice(dict.fromkeys(filter(None, texts)), _MOST_REPLIES))
