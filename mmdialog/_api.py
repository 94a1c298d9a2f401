"""The names that `import mmdialog` offers."""

from mmdialog.core.decoders import (
    DecodeOptions,
    Decoder,
    Hypothesis,
    ItemDecoder,
    ItemTargets,
    LogProbs,
    NBestLists,
    Reranker,
    TextDecoder,
    Transform,
)
from mmdialog.core.dialog import Dialog, Example, Item, Split, Turn
from mmdialog.core.encoded import Encoded, Loss, Memory
from mmdialog.core.errors import UserError, did_you_mean
from mmdialog.core.findings import Findings
from mmdialog.core.layers import Context, Encoder, Fusion
from mmdialog.core.options import Dropout, Options, RecipePath
from mmdialog.core.plugin_loading import hookimpl, load_registry
from mmdialog.core.reader import Reader
from mmdialog.core.recipe import (
    DecodersOptions,
    HistoryOptions,
    ModelOptions,
    Phase,
    Recipe,
    ScoreOptions,
    TrainOptions,
)
from mmdialog.core.recipe_loading import load_recipe
from mmdialog.core.registry import Registry
from mmdialog.core.scoring import Metric, RankingMetric, ScoringProtocol, Statistics, TextMetric, Tokens
from mmdialog.core.sections import SectionOptions
from mmdialog.core.setup import Corpus, Setup, WordOptions
from mmdialog.data.store import Store
from mmdialog.inference.assistant import Assistant, Reply, ScoredItem
from mmdialog.inference.attention import attention_of
from mmdialog.inference.loading import load
from mmdialog.model.skeleton import DialogModel
from mmdialog.pipeline.evaluating import Outcome, evaluate
from mmdialog.pipeline.job import build
from mmdialog.pipeline.running import run

__all__ = [
    "Assistant",
    "Context",
    "Corpus",
    "DecodeOptions",
    "Decoder",
    "DecodersOptions",
    "Dialog",
    "DialogModel",
    "Dropout",
    "Encoded",
    "Encoder",
    "Example",
    "Findings",
    "Fusion",
    "HistoryOptions",
    "Hypothesis",
    "Item",
    "ItemDecoder",
    "ItemTargets",
    "LogProbs",
    "Loss",
    "Memory",
    "Metric",
    "ModelOptions",
    "NBestLists",
    "Options",
    "Outcome",
    "Phase",
    "RankingMetric",
    "Reader",
    "Recipe",
    "RecipePath",
    "Registry",
    "Reply",
    "Reranker",
    "ScoreOptions",
    "ScoredItem",
    "ScoringProtocol",
    "SectionOptions",
    "Setup",
    "Split",
    "Statistics",
    "Store",
    "TextDecoder",
    "TextMetric",
    "Tokens",
    "TrainOptions",
    "Transform",
    "Turn",
    "UserError",
    "WordOptions",
    "attention_of",
    "build",
    "did_you_mean",
    "evaluate",
    "hookimpl",
    "load",
    "load_recipe",
    "load_registry",
    "run",
]
