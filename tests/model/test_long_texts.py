"""Texts that are longer than `model.words.max_length`."""

from dataclasses import replace

import pytest
import torch

import mmdialog
from mmdialog import Example
from tests.tiny import model_and_store, system, user

LONG = "i want a red shirt please " * 3


@pytest.mark.parametrize(
    ("unit", "before"),
    [("flat", [user(LONG), system("look")]), ("pair", [user(LONG)]), ("turn", [user(LONG)])],
)
def test_joined_turns_lose_their_oldest_words(tiny_shop, unit, before):
    model, _ = model_and_store(
        "umd", [*tiny_shop, f"model.history={{unit: {unit}, window: null}}", "model.words.max_length=6"]
    )

    def context(*turns):
        return model.eval().remember([Example(turns)])["context"].vector

    asked = context(*before, user("a blue boot"))
    assert not torch.allclose(asked, context(*before, user("a green coat")))
    assert torch.equal(asked, context(user(f"green {LONG}"), *before[1:], user("a blue boot")))
    words = mmdialog.attention_of(model, Example((*before, user("a blue boot"))))[0]
    assert words.labels[-3:] == ("a", "blue", "boot")


def decoders(tiny_shop, tiny_lm, most):
    return {
        "rnn": [*tiny_shop, f"model.words.max_length={most}"],
        "lm": [
            *(each for each in tiny_shop if "decoders.text" not in each),
            f"model.decoders.text={{type: lm, model: '{tiny_lm}', max_reply_tokens: {most}}}",
        ],
    }


@pytest.mark.parametrize("decoder", ["rnn", "lm"])
def test_a_long_reply_is_scored_whole_and_learned_up_to_the_limit(tiny_shop, tiny_lm, decoder):
    example = Example((user("a coat"),), system(LONG))
    scores, tokens = [], []
    for most in (4, 100):
        model, store = model_and_store("umd", decoders(tiny_shop, tiny_lm, most)[decoder])
        assistant = mmdialog.Assistant(model, store.catalog, mmdialog.DecodeOptions())
        scores.append(assistant.log_probs([example, replace(example, target=system("red"))]))
        tokens.append([float(model.train(mode)(model.collate([example]))["text"].units) for mode in (True, False)])
    assert scores[0] == pytest.approx(scores[1], rel=1e-5)
    assert tokens[0][0] == tokens[0][1] <= 5 < 18 < tokens[1][0]


def test_tokens_past_a_language_models_window_still_cost(tiny_shop, tiny_lm):
    model, store = model_and_store("umd", decoders(tiny_shop, tiny_lm, 4)["lm"])
    model.text.network.max_tokens = 12
    examples = [Example((user("a coat"),), system(text)) for text in (LONG, LONG * 2)]
    shorter, longer = mmdialog.Assistant(model, store.catalog, mmdialog.DecodeOptions()).log_probs(examples)
    assert longer < shorter - 50
