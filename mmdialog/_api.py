"""The names that `import mmdialog` offers."""

from mmdialog.core.decoders import (
    DecodeOptions,
    Decoder,
    Hypothesis,
    ItemDecoder,
    ItemTargets,
    NBestLists,
    Reranker,
    TextDecoder,
    TextScorer,
    Transform,
)
from mmdialog.core.dialog import Dialog, Example, Item, Split, Turn
from mmdialog.core.encoded import Encoded, Loss, Memory
from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.findings import Findings
from mmdialog.core.layers import Context, Encoder, Fusion
from mmdialog.core.options import Dropout, Options, RecipePath
from mmdialog.core.reader import Reader
from mmdialog.core.recipe import Recipe
from mmdialog.core.recipe_loading import load_recipe
from mmdialog.core.registry import Registry, hookimpl, load_registry
from mmdialog.core.scoring import Metric, RankingMetric, ScoringProtocol, Statistics, TextMetric, Tokens
from mmdialog.core.setup import Corpus, Setup

__all__ = [
    "Context",
    "Corpus",
    "DecodeOptions",
    "Decoder",
    "Dialog",
    "Dropout",
    "Encoded",
    "Encoder",
    "Example",
    "Findings",
    "Fusion",
    "Hypothesis",
    "Item",
    "ItemDecoder",
    "ItemTargets",
    "Loss",
    "Memory",
    "Metric",
    "NBestLists",
    "Options",
    "RankingMetric",
    "Reader",
    "Recipe",
    "RecipePath",
    "Registry",
    "Reranker",
    "ScoringProtocol",
    "Setup",
    "Split",
    "Statistics",
    "TextDecoder",
    "TextMetric",
    "TextScorer",
    "Tokens",
    "Transform",
    "Turn",
    "UserError",
    "did_you_mean",
    "hookimpl",
    "load_recipe",
    "load_registry",
]
