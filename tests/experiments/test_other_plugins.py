"""Components that the core knows nothing about fit its interfaces, from training to a reloaded reply."""

from typing import Literal

from torch import nn

import mmdialog
from mmdialog import Encoded, Encoder, Hypothesis, Loss, Reranker, TextDecoder
from mmdialog.nn import StreamInput, beam_search, pad_ids
from tests.tiny import SMALL_AVSD, model_and_store


class MeanFrames(Encoder):
    class Options(Encoder.Options):
        type: Literal["mean_frames"] = "mean_frames"

    reads = "stream"

    def __init__(self, options, setup, query_width):
        super().__init__(options, setup, query_width)
        self.input, self.width = StreamInput(options.source, setup), 5
        self.project = nn.Linear(self.input.width, self.width)

    def collate(self, values):
        return self.input.collate(values)

    def encode(self, table):
        vector = table.padded(self.project(table.features)).sum(dim=1) / table.mask.sum(dim=1, keepdim=True)
        return Encoded(vector, losses={"size": Loss(vector.square().sum(), len(vector))})


class Letters(TextDecoder):
    """Has its own tokeniser, fitted as an asset: one token a character, and 0 for the start and the end."""

    class Options(TextDecoder.Options):
        type: Literal["letters"] = "letters"

    def __init__(self, options, setup, widths):
        super().__init__(options, setup, widths)
        self.alphabet = setup.asset("alphabet", self.fit_alphabet)
        self.after = nn.Embedding(len(self.alphabet), len(self.alphabet))
        self.given = nn.Linear(self.input_width, len(self.alphabet))

    @staticmethod
    def fit_alphabet(corpus):
        return [
            "",
            *sorted({letter for each in corpus.dialogs("train") for turn in each.turns for letter in turn.text}),
        ]

    def collate(self, examples):
        texts = [each.target.text if each.target else "" for each in examples]
        return pad_ids([[0, *(self.alphabet.index(c) for c in text if c in self.alphabet), 0] for text in texts])

    def log_prob(self, memory, collated):
        logits = self.after(collated.ids[:, :-1]) + self.given(self.joined_inputs(memory))[:, None]
        return (logits.log_softmax(-1).gather(2, collated.ids[:, 1:, None])[..., 0] * collated.mask[:, 1:]).sum(1)

    def loss(self, memory, collated):
        return {"letters": Loss(-self.log_prob(memory, collated).sum(), collated.mask[:, 1:].sum())}

    def generate(self, memory, collated, options, n_best):
        def step(last, state):
            return (self.after(last) + state[0]).log_softmax(-1), state

        found = beam_search(step, collated.ids[:, 0], (self.given(self.joined_inputs(memory)),), 0, [], options, n_best)
        return [[Hypothesis("".join(self.alphabet[n] for n in ids), score) for ids, score in each] for each in found]


class Longest(Reranker):
    class Options(Reranker.Options):
        type: Literal["longest"] = "longest"

    def fit(self, train, validation):
        return {"lists": len(validation.hypotheses)}

    def restore(self, fitted, load):
        self.lists = fitted["lists"]

    def rerank(self, examples, hypotheses):
        return [sorted(each, key=lambda hypothesis: -len(hypothesis.text)) for each in hypotheses]


def test_a_stream_encoder_a_decoder_with_its_own_tokeniser_and_a_reranker(registry, tmp_path):
    registry.add(MeanFrames, Letters, Longest)
    swaps = [
        "model.grounding.encoders.audio.type=mean_frames",
        "model.decoders.text.type=letters",
        "model.reranker.type=longest",
    ]
    outcome = mmdialog.run("avsd", [*SMALL_AVSD, *swaps], tmp_path / "run", registry=registry)
    assert "letters" in (log := (outcome.folder / "log.txt").read_text())
    assert "size" in log
    assistant = mmdialog.load(outcome.folder, registry=registry)
    dialog = next(model_and_store("avsd", SMALL_AVSD)[1].dialogs("test"))
    (reply,) = assistant.reply_to([dialog])
    assert len(reply.hypotheses) == 20
    assert len(reply.text) == max(len(each.text) for each in reply.hypotheses)
    assert assistant.reranker.lists == outcome.metrics.reranker["lists"] > 0
