"""Words and their ids, for the components that work on words."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

import regex
import snowballstemmer

from mmdialog.core.errors import UserError
from mmdialog.core.setup import Corpus, WordOptions

PAD, UNKNOWN, START, END = range(4)
_SPECIAL = ["<pad>", "<unk>", "<s>", "</s>"]
_SHORTEST_PART = 3

# Scripts that are written without spaces are read a character at a time.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_WORD = rf"[\w--{_UNSPACED}]+"
_TOKEN = regex.compile(rf"{_WORD}(?:(?:['-]|(?<=\d)[.,:](?=\d)){_WORD})*|(?=\S)\X", regex.VERSION1)
_NEEDLESS_SPACE = regex.compile(
    rf" (?=[.,!?;:%)\]।。，！？、])|(?<=[$£€(\[。，！？、]) |(?<={_UNSPACED}) (?={_UNSPACED})"  # noqa: RUF001
)


class Transcript(str):
    """Turns joined into one text, oldest first. Its end holds the question, so a cut takes words from its start."""


@lru_cache(maxsize=2**16)
def split_words(text: str, split: str) -> tuple[str, ...]:
    text = unicodedata.normalize("NFC", text).lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return tuple(text.split() if split == "whitespace" else _TOKEN.findall(text))


def search_terms(text: str) -> list[str]:
    """The text's words in one spelling: "T-Shirts" and "tshirt" are one term. Punctuation is none."""
    return [term for word in split_words(text, "words") if word[0].isalnum() for term in _stems(word)]


@lru_cache(maxsize=2**16)
def _stems(word: str) -> tuple[str, ...]:
    """The whole word's English stem, then those of its parts if it joins words, as "navy-blue" does."""
    parts = word.replace("'", "").split("-")
    apart = parts if len(parts) > 1 and min(map(len, parts)) >= _SHORTEST_PART else []
    return tuple(snowballstemmer.stemmer("english").stemWords(["".join(parts) or word, *apart]))


class Vocabulary:
    def __init__(self, words: Sequence[str], options: WordOptions) -> None:
        self.words = [*_SPECIAL, *words]
        self.options = options
        self._ids = {word: word_id for word_id, word in enumerate(words, len(_SPECIAL))}

    def __len__(self) -> int:
        return len(self.words)

    def words_read(self, text: str) -> tuple[str, ...]:
        """The text's first `max_length` words, or a transcript's last."""
        words, most = split_words(text, self.options.split), self.options.max_length
        return words[-most:] if isinstance(text, Transcript) else words[:most]

    def encode(self, text: str, by_stem: bool = False, whole: bool = False) -> list[int]:
        """The ids of the words read, or of the `whole` text. `by_stem`, each word's commonest form stands for it."""
        words = split_words(text, self.options.split) if whole else self.words_read(text)
        if by_stem:
            return [self._ids_by_stem.get(_stems(word)[0], UNKNOWN) for word in words]
        return [self._ids.get(word, UNKNOWN) for word in words]

    @cached_property
    def _ids_by_stem(self) -> dict[str, int]:
        return {_stems(word)[0]: word_id for word, word_id in reversed(self._ids.items())}

    def decode(self, ids: Iterable[int]) -> str:
        text = " ".join(self.words[word_id] for word_id in ids)
        return text if self.options.split == "whitespace" else _NEEDLESS_SPACE.sub("", text)


def frequent_words(corpus: Corpus, options: WordOptions) -> list[str]:
    """The words of the training dialogs and their products that occur often enough, most frequent first."""
    counts: Counter[str] = Counter()
    for text in _training_texts(corpus):
        words = split_words(text, options.split)
        counts.update(words)
        if len(words) > options.max_length:
            what = f"training texts cut at {options.max_length} words (model.words.max_length)"
            corpus.findings.count(what, f'"{text[:30]}..."')
    if not (frequent := [word for word, count in counts.most_common() if count >= options.min_count]):
        raise UserError(f"No word occurs {options.min_count} times in the training data. Lower model.words.min_count.")
    return frequent


def _training_texts(corpus: Corpus) -> Iterator[str]:
    for dialog in corpus.dialogs("train"):
        yield from dialog.texts.values()
        yield from (turn.text for turn in dialog.turns)
    yield from (product.description for product in corpus.training_products())
