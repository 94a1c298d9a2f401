"""The shared word embedding, and the base of encoders that run an RNN over it."""

from collections.abc import Sequence
from typing import Self

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from mmdialog.core.encoded import Encoded
from mmdialog.core.layers import Encoder
from mmdialog.core.options import Dropout
from mmdialog.core.setup import Setup
from mmdialog.data.vocabulary import END, PAD, START, UNKNOWN, Vocabulary, frequent_words, split_words
from mmdialog.data.word_vectors import read_word_vectors
from mmdialog.nn.padding import STEPS_MULTIPLE, Padded, groups_by_length, pad_ids, stacked
from mmdialog.nn.recurrent import Cell, Recurrent

__all__ = ["END", "PAD", "START", "UNKNOWN", "WordRnnEncoder", "Words"]

VOCABULARY = "vocabulary"
"""The asset's name."""


class Words(nn.Embedding):
    """An embedding with its vocabulary."""

    def __init__(self, vocabulary: Vocabulary, setup: Setup) -> None:
        super().__init__(len(vocabulary), setup.words.embedding, padding_idx=PAD)
        self.vocabulary = vocabulary
        if setup.words.vectors and setup.corpus:
            vectors = read_word_vectors(setup.words.vectors, vocabulary.words, self.embedding_dim)
            # Words that the file lacks start at the size of those that it has.
            self.weight.data *= torch.tensor(list(vectors.values())).square().mean().sqrt()
            self.weight.data[list(vectors)] = torch.tensor(list(vectors.values()))
            setup.corpus.findings.note(f"{setup.words.vectors.name} has vectors for {len(vectors):,} of the words.")

    @classmethod
    def of(cls, setup: Setup) -> Self:
        """The model's one embedding, over the words of the training data."""
        settings = setup.words.model_dump(exclude={"embedding", "vectors"})
        words = setup.asset(VOCABULARY, lambda corpus: frequent_words(corpus, setup.words), settings)
        return setup.shared("words", lambda: cls(Vocabulary(words, setup.words), setup))


class WordRnnEncoder(Encoder):
    """Runs an RNN over each text's words. `encode` returns its states, and its last state as the vector."""

    class Options(Encoder.Options):
        cell: Cell = "lstm"
        hidden: PositiveInt = 128
        """Cells in each direction."""
        layers: PositiveInt = 1
        bidirectional: bool = True
        dropout: Dropout = 0.0
        """On each layer's input."""
        word_dropout: Dropout = 0.0
        """The share of words that training reads as unknown, to get used to wordings that it has not seen."""
        stems: bool = False
        """Read "T-shirts" and "tshirt" as one word."""

    reads = "text"

    def __init__(self, options: Options, setup: Setup, query_width: int | None) -> None:
        super().__init__(options, setup, query_width)
        self.words = Words.of(setup)
        self.rnn = Recurrent(
            options.cell,
            self.words.embedding_dim,
            options.hidden,
            options.layers,
            options.bidirectional,
            options.dropout,
        )
        self.width, self.word_dropout, self.stems = self.rnn.width, options.word_dropout, options.stems

    def collate(self, values: Sequence[str]) -> tuple[list[Padded], Tensor]:
        """The texts in groups of like length, so that little padding is computed; and where each one went."""
        texts = [self.words.vocabulary.encode(text, self.stems) or [UNKNOWN] for text in values]
        groups = groups_by_length([len(text) for text in texts])
        places = torch.tensor([row for rows in groups for row in rows]).argsort()
        return [pad_ids([texts[row] for row in rows], STEPS_MULTIPLE) for rows in groups], places

    def encode(self, table: tuple[list[Padded], Tensor]) -> Encoded:
        groups, places = table
        reads = [self.rnn.over(self.words, self._with_dropout(ids), mask) for ids, mask in self.rnn.regrouped(groups)]
        return stacked([self.summarise(read) for read in reads]).select(places)

    def _with_dropout(self, ids: Tensor) -> Tensor:
        if not (self.training and self.word_dropout):
            return ids
        return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < self.word_dropout, UNKNOWN)

    def summarise(self, read: Encoded) -> Encoded:
        """Override this to sum up the RNN's states in another way."""
        return read

    def cut(self, value: str) -> str | None:
        words = self.words.vocabulary.options
        is_cut = len(value) > words.max_length and len(split_words(value, words.split)) > words.max_length
        return f"a text cut at {words.max_length} words (model.words.max_length)" if is_cut else None

    def labels(self, value: str) -> Sequence[str]:
        """The words that are read. One outside the vocabulary keeps its spelling."""
        return self.words.vocabulary.words_read(value)
