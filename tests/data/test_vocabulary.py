import pytest

from mmdialog.core.setup import WordOptions
from mmdialog.data.vocabulary import UNKNOWN, Vocabulary, frequent_words, split_words
from tests.tiny import MemoryCorpus, model_and_store


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It's $4.84, a t-shirt (XL)!", ["it's", "$", "4.84", ",", "a", "t-shirt", "(", "xl", ")", "!"]),
        ("मुझे लाल कुर्ता चाहिए।", ["मुझे", "लाल", "कुर्ता", "चाहिए", "।"]),
        ("我要红裙子。", list("我要红裙子。")),
        ("nice 👍🏽", ["nice", "👍🏽"]),
    ],
)
def test_text_in_any_script_splits_and_joins_again(text, words):
    assert list(split_words(text, "words")) == words
    vocabulary = Vocabulary(words, WordOptions())
    assert vocabulary.decode(vocabulary.encode(text)) == text.lower()


def test_rare_words_are_unknown_and_long_texts_are_cut_and_counted():
    corpus, options = MemoryCorpus(texts=["a a b b c", "a"]), WordOptions(min_count=2, max_length=3)
    vocabulary = Vocabulary(frequent_words(corpus, options), options)
    assert vocabulary.encode("c a b a a") == [UNKNOWN, 4, 5]
    assert corpus.findings.lines()[0].startswith("Training texts cut at 3 words (model.words.max_length): 1")


def test_only_training_text_gives_words(tiny_shop):
    words = model_and_store("umd", tiny_shop)[0].assets["vocabulary"]
    assert "please" in words
    assert "zebra" not in words
