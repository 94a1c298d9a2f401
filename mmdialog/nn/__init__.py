"""What model plugins share. The names exported here are public."""

from mmdialog.nn.attention import AdditiveScore, attend, masked_softmax
from mmdialog.nn.backbone import Backbone, BackboneOptions
from mmdialog.nn.beam import State, Step, beam_search
from mmdialog.nn.padding import Padded, pad_ids
from mmdialog.nn.recurrent import Cell, Recurrent, make_rnn
from mmdialog.nn.standardise import Standardise
from mmdialog.nn.streams import Frames, StreamInput
from mmdialog.nn.words import END, PAD, START, UNKNOWN, WordRnnEncoder, Words

__all__ = [
    "END",
    "PAD",
    "START",
    "UNKNOWN",
    "AdditiveScore",
    "Backbone",
    "BackboneOptions",
    "Cell",
    "Frames",
    "Padded",
    "Recurrent",
    "Standardise",
    "State",
    "Step",
    "StreamInput",
    "WordRnnEncoder",
    "Words",
    "attend",
    "beam_search",
    "make_rnn",
    "masked_softmax",
    "pad_ids",
]
