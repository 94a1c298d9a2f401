"""The official scoring of the Audio Visual Scene-Aware Dialog challenges."""

from typing import Literal

from mmdialog import Registry, ScoringProtocol, Tokens, hookimpl
from mmdialog_plugins.dstc_protocols.ptb import ptb_tokens


def _without_single_characters(text: str) -> Tokens:
    # DSTC7's stop word "." is read as a regular expression. Published figures depend on that.
    return ptb_tokens(" ".join(word for word in text.split() if len(word) > 1))


def _without_commas_and_stops(text: str) -> Tokens:
    return ptb_tokens(" ".join(word for word in text.split() if word not in (",", ".")))


class _Dstc(ScoringProtocol):
    metrics = (
        {"type": "bleu", "smooth": False},
        *({"type": name} for name in ("meteor", "rouge_l", "cider", "distinct", "exact_match", "non_answers")),
    )


class Dstc7Prototype(_Dstc):
    """DSTC7's prototype set: every answer, with one-character words dropped from both sides."""

    class Options(ScoringProtocol.Options):
        type: Literal["dstc7-prototype"] = "dstc7-prototype"

    def hypothesis_tokens(self, text: str) -> Tokens:
        return _without_single_characters(text)


class Dstc7(_Dstc):
    """DSTC7: each dialog's last answer, with one-character words dropped from hypotheses only."""

    class Options(ScoringProtocol.Options):
        type: Literal["dstc7"] = "dstc7"

    last_turn_only = True

    def hypothesis_tokens(self, text: str) -> Tokens:
        return _without_single_characters(text)

    def reference_tokens(self, text: str) -> Tokens:
        return ptb_tokens(text)


class Dstc8(_Dstc):
    """DSTC8: each dialog's last answer, with lone commas and full stops dropped from hypotheses."""

    class Options(ScoringProtocol.Options):
        type: Literal["dstc8"] = "dstc8"

    last_turn_only = True

    def hypothesis_tokens(self, text: str) -> Tokens:
        return _without_commas_and_stops(text)

    def reference_tokens(self, text: str) -> Tokens:
        return ptb_tokens(text)


class Dstc10(_Dstc):
    """DSTC10: each dialog's last answer, with lone commas and full stops dropped from both sides."""

    class Options(ScoringProtocol.Options):
        type: Literal["dstc10"] = "dstc10"

    last_turn_only = True

    def hypothesis_tokens(self, text: str) -> Tokens:
        return _without_commas_and_stops(text)


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(Dstc7Prototype, Dstc7, Dstc8, Dstc10)
