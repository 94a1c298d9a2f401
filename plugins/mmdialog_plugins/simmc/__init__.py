"""The official scoring of replies in SIMMC 1.0 (Moon et al., COLING 2020)."""

from typing import Literal

from mmdialog import Registry, ScoringProtocol, Tokens, hookimpl
from mmdialog_plugins.simmc.tokens import nltk_tokens


class SimmcProtocol(ScoringProtocol):
    """SIMMC's: the mean of every turn's own smoothed BLEU-4, on lower-cased nltk tokens."""

    class Options(ScoringProtocol.Options):
        type: Literal["simmc"] = "simmc"

    metrics = ({"type": "sentence_bleu"}, {"type": "recall"})

    def hypothesis_tokens(self, text: str) -> Tokens:
        return nltk_tokens(text)


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(SimmcProtocol)
