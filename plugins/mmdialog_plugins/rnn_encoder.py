"""A plain word-level RNN: the question and history encoders of the AVSD baseline (Hori et al. 2019)."""

from typing import Literal

from mmdialog import Registry, hookimpl
from mmdialog.nn import WordRnnEncoder


class RnnEncoder(WordRnnEncoder):
    """A text as the last state of an RNN over its words."""

    class Options(WordRnnEncoder.Options):
        type: Literal["rnn"] = "rnn"


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(RnnEncoder)
