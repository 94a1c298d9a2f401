"""What model plugins share. The names exported here are public."""

from mmdialog.nn.attention import AdditiveScore, attend, masked_softmax
from mmdialog.nn.backbone import Backbone, BackboneOptions
from mmdialog.nn.beam import beam_search
from mmdialog.nn.padding import Padded, pad_ids
from mmdialog.nn.recurrent import CELLS, Cell, Recurrent
from mmdialog.nn.words import END, PAD, START, UNKNOWN, WordRnnEncoder, Words

__all__ = [
    "CELLS",
    "END",
    "PAD",
    "START",
    "UNKNOWN",
    "AdditiveScore",
    "Backbone",
    "BackboneOptions",
    "Cell",
    "Padded",
    "Recurrent",
    "WordRnnEncoder",
    "Words",
    "attend",
    "beam_search",
    "masked_softmax",
    "pad_ids",
]
