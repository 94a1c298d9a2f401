"""What model plugins share. The names exported here are public."""

from mmdialog.nn.attention import AdditiveScore, attend, masked_softmax
from mmdialog.nn.backbone import Backbone, BackboneOptions, create_timm_model
from mmdialog.nn.beam import OnTokens, Sequences, State, Step, beam_search
from mmdialog.nn.cosine import CosineDecoder
from mmdialog.nn.hub import ModelName, hub_is_reachable, hub_revision, model_folder, quiet_transformers
from mmdialog.nn.linear import Linear, as_table, cross_entropy, extra_rows
from mmdialog.nn.packed_lstm import Packing, input_gates, run_packed_lstm, runs_packed
from mmdialog.nn.padding import STEPS_MULTIPLE, Padded, groups_by_length, pad_ids, stacked, ungrouped
from mmdialog.nn.precision import DTYPES, evaluating, inference
from mmdialog.nn.pretrained import PretrainedFiles, config_of, files_of, from_files, without_weights
from mmdialog.nn.recurrent import Cell, Recurrent, make_rnn, run_rnn
from mmdialog.nn.sampling import decode_tokens, sampling_seeds
from mmdialog.nn.standardise import Standardise
from mmdialog.nn.streams import Frames, StreamInput
from mmdialog.nn.tensors import load_tensors, save_tensors, set_weights, weights_digest, weights_of, weights_stamp
from mmdialog.nn.words import END, PAD, START, UNKNOWN, WordRnnEncoder, Words

__all__ = [
    "DTYPES",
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
    "ModelName",
    "OnTokens",
    "Packing",
    "Padded",
    "PretrainedFiles",
    "Recurrent",
    "Sequences",
    "Standardise",
    "State",
    "Step",
    "StreamInput",
    "WordRnnEncoder",
    "Words",
    "as_table",
    "attend",
    "beam_search",
    "config_of",
    "create_timm_model",
    "cross_entropy",
    "decode_tokens",
    "evaluating",
    "extra_rows",
    "files_of",
    "from_files",
    "groups_by_length",
    "hub_is_reachable",
    "hub_revision",
    "inference",
    "input_gates",
    "load_tensors",
    "make_rnn",
    "masked_softmax",
    "model_folder",
    "pad_ids",
    "quiet_transformers",
    "run_packed_lstm",
    "run_rnn",
    "runs_packed",
    "sampling_seeds",
    "save_tensors",
    "set_weights",
    "stacked",
    "ungrouped",
    "weights_digest",
    "weights_of",
    "weights_stamp",
    "without_weights",
]
