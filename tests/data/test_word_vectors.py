import pytest

from mmdialog import UserError
from tests.tiny import model_and_store


def test_glove_vectors_start_the_embedding(tiny_shop, tmp_path):
    (tmp_path / "glove.txt").write_text(". . . 9 9\nunseen 1 1\nred 0.5 -0.25\n. 0.125 1\n")
    model, store = model_and_store("umd", [*tiny_shop, f"model.words={{embedding: 2, vectors: {tmp_path}/glove.txt}}"])
    words = model.text.words
    assert words.weight[words.vocabulary.encode("red.")].tolist() == [[0.5, -0.25], [0.125, 1]]
    assert "glove.txt has vectors for 2 of the words." in store.findings.notes


@pytest.mark.parametrize(
    ("text", "message"), [("red 1 2", "2 numbers, but model.words.embedding is 8"), ("x 1", "none")]
)
def test_a_file_that_does_not_fit_is_refused(tiny_shop, tmp_path, text, message):
    (tmp_path / "glove.txt").write_text(text)
    with pytest.raises(UserError, match=message):
        model_and_store("umd", [*tiny_shop, f"model.words.vectors={tmp_path}/glove.txt"])
