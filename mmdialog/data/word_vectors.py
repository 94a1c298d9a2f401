"""Reads GloVe's text format: a word and its numbers on each line."""

from collections.abc import Sequence
from pathlib import Path

from mmdialog.core.errors import UserError

_LARGEST = 1e15
"""Beyond about this, sums of squares are infinite in float32."""


def read_word_vectors(file: Path, words: Sequence[str], width: int) -> dict[int, list[float]]:
    """The vectors that the file has, by the word's position in `words`."""
    wanted = {word: position for position, word in enumerate(words)}
    vectors: dict[int, list[float]] = {}
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            word, _, rest = line.replace("\t", " ", 1).partition(" ")
            # word2vec and fastText start with a line that counts the words and their numbers.
            if word not in wanted or (number == 1 and word.isdigit() and rest.strip() == str(width)):
                continue
            try:
                vector = [float(each) for each in rest.split()]
            except ValueError:
                continue  # Some GloVe files have entries with spaces, such as ". . .".
            if len(vector) != width:
                raise UserError(f"{file}, line {number}: {len(vector)} numbers, but model.words.embedding is {width}.")
            if not all(abs(each) < _LARGEST for each in vector):
                raise UserError(f"{file}, line {number}: this holds a NaN or a huge number. Mend or remove the line.")
            vectors.setdefault(wanted[word], vector)
    if not vectors:
        raise UserError(f"{file}: it has a vector for none of the training words. Is it GloVe's text format?")
    return vectors
