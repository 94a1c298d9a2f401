"""The protocols that score every turn on lower-cased mteval-v13a tokens."""

from typing import Literal

from mmdialog import Registry, ScoringProtocol, Tokens, hookimpl


class _Lowercased13a(ScoringProtocol):
    def __init__(self, options: ScoringProtocol.Options) -> None:
        from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

        self.tokeniser = Tokenizer13a()

    def hypothesis_tokens(self, text: str) -> Tokens:
        return tuple(self.tokeniser(text.lower().rstrip()).split())


class DefaultProtocol(_Lowercased13a):
    """Every turn, lower-cased 13a tokens, and all of a turn's negatives."""

    class Options(ScoringProtocol.Options):
        type: Literal["default"] = "default"

    metrics = tuple(
        {"type": name} for name in ("bleu", "nist", "rouge_l", "cider", "distinct", "exact_match", "recall")
    )


class MmdProtocol(_Lowercased13a):
    """The MMD papers': BLEU and NIST on lower-cased 13a tokens, and recall among five candidates."""

    class Options(ScoringProtocol.Options):
        type: Literal["mmd"] = "mmd"

    metrics = tuple({"type": name} for name in ("bleu", "nist", "exact_match", "recall"))
    negatives = 4


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(DefaultProtocol, MmdProtocol)
