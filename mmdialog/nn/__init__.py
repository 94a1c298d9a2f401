"""What model plugins share. The names exported here are public."""

from mmdialog.nn.attention import AdditiveScore, attend, masked_softmax
from mmdialog.nn.backbone import Backbone, BackboneOptions
from mmdialog.nn.beam import State, Step, beam_search
from mmdialog.nn.cosine import CosineDecoder
from mmdialog.nn.hub import hub_answers
from mmdialog.nn.linear import Linear, as_table, extra_rows, surprise
from mmdialog.nn.padding import STEPS_MULTIPLE, Padded, groups_by_length, pad_ids
from mmdialog.nn.recurrent import Cell, Recurrent, make_rnn, run_rnn
from mmdialog.nn.standardise import Standardise
from mmdialog.nn.streams import Frames, StreamInput
from mmdialog.nn.words import END, PAD, START, UNKNOWN, WordRnnEncoder, Words

__all__ = [
    "END",
    "PAD",
    "START",
    "STEPS_MULTIPLE",
    "UNKNOWN",
    "AdditiveScore",
    "Backbone",
    "BackboneOptions",
    "Cell",
    "CosineDecoder",
    "Frames",
    "Linear",
    "Padded",
    "Recurrent",
    "Standardise",
    "State",
    "Step",
    "StreamInput",
    "WordRnnEncoder",
    "Words",
    "as_table",
    "attend",
    "beam_search",
    "extra_rows",
    "groups_by_length",
    "hub_answers",
    "make_rnn",
    "masked_softmax",
    "pad_ids",
    "run_rnn",
    "surprise",
]
