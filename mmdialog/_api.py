"""The names that `import mmdialog` offers."""

from mmdialog.assistant.assistant import Assistant
from mmdialog.assistant.attention import attention_of
from mmdialog.assistant.catalog_words import CatalogWords, is_english, nearest_spellings
from mmdialog.assistant.facets import Facets
from mmdialog.assistant.loading import load
from mmdialog.assistant.reply import Reply, ScoredItem
from mmdialog.assistant.selecting import SearchResult
from mmdialog.assistant.steps import Index, Parser, Resources, Retriever, Writer, part_of, with_prefix
from mmdialog.assistant.trained_model import Query
from mmdialog.core.decoders import (
    Curve,
    DecodeOptions,
    Decoder,
    Hypothesis,
    ItemDecoder,
    ItemTargets,
    LogProbs,
    NBestLists,
    OnText,
    Reranker,
    TextDecoder,
    Transform,
    Utility,
)
from mmdialog.core.dialog import Dialog, Example, Item, Split, Turn
from mmdialog.core.encoded import Encoded, Loss, Memory
from mmdialog.core.errors import UserError, describe, did_you_mean, first_problem
from mmdialog.core.extractor import Extractor, Rows, Stills
from mmdialog.core.findings import Findings
from mmdialog.core.hooks import hookimpl
from mmdialog.core.layers import Context, Encoder, Fusion
from mmdialog.core.offers import Sale, Variant
from mmdialog.core.options import Dropout, Options, RecipePath
from mmdialog.core.plugin_loading import load_registry
from mmdialog.core.reader import Reader
from mmdialog.core.recipe import (
    AssistantOptions,
    DecodersOptions,
    HistoryOptions,
    ModelOptions,
    ParserOptions,
    Phase,
    Recipe,
    RetrieverOptions,
    ScoreOptions,
    TrainOptions,
    WriterOptions,
)
from mmdialog.core.recipe_loading import load_recipe
from mmdialog.core.registry import Registry
from mmdialog.core.request import CATEGORY, DETAILS, PRICE, SALE, STOCK, Filters, Intent, Order, Request
from mmdialog.core.scoring import (
    Metric,
    RankingMetric,
    ReplyRankingMetric,
    ScoringProtocol,
    SearchMetric,
    Statistics,
    TextMetric,
    Tokens,
)
from mmdialog.core.sections import SectionOptions
from mmdialog.core.setup import Corpus, Setup, WordOptions
from mmdialog.data.catalog_formats import CatalogFormat
from mmdialog.data.dialog_files import DialogFormat
from mmdialog.data.store import Store
from mmdialog.experiments.comparing import compare
from mmdialog.experiments.evaluating import evaluate
from mmdialog.experiments.indexing import swap_catalog
from mmdialog.experiments.job import build
from mmdialog.experiments.outcome import Outcome
from mmdialog.experiments.running import run, save
from mmdialog.experiments.studying import study
from mmdialog.model.devices import pick_device, pick_precision
from mmdialog.model.skeleton import DialogModel
from mmdialog.publishing.packing import pack
from mmdialog.publishing.trec import write_trec
from mmdialog.reports.comparison import Comparison
from mmdialog.runs.extractors import ExtractorFile, extract_streams, save_extracted
from mmdialog.scoring.scorer import Scoring

__all__ = [
    "CATEGORY",
    "DETAILS",
    "PRICE",
    "SALE",
    "STOCK",
    "Assistant",
    "AssistantOptions",
    "CatalogFormat",
    "CatalogWords",
    "Comparison",
    "Context",
    "Corpus",
    "Curve",
    "DecodeOptions",
    "Decoder",
    "DecodersOptions",
    "Dialog",
    "DialogFormat",
    "DialogModel",
    "Dropout",
    "Encoded",
    "Encoder",
    "Example",
    "Extractor",
    "ExtractorFile",
    "Facets",
    "Filters",
    "Findings",
    "Fusion",
    "HistoryOptions",
    "Hypothesis",
    "Index",
    "Intent",
    "Item",
    "ItemDecoder",
    "ItemTargets",
    "LogProbs",
    "Loss",
    "Memory",
    "Metric",
    "ModelOptions",
    "NBestLists",
    "OnText",
    "Options",
    "Order",
    "Outcome",
    "Parser",
    "ParserOptions",
    "Phase",
    "Query",
    "RankingMetric",
    "Reader",
    "Recipe",
    "RecipePath",
    "Registry",
    "Reply",
    "ReplyRankingMetric",
    "Request",
    "Reranker",
    "Resources",
    "Retriever",
    "RetrieverOptions",
    "Rows",
    "Sale",
    "ScoreOptions",
    "ScoredItem",
    "Scoring",
    "ScoringProtocol",
    "SearchMetric",
    "SearchResult",
    "SectionOptions",
    "Setup",
    "Split",
    "Statistics",
    "Stills",
    "Store",
    "TextDecoder",
    "TextMetric",
    "Tokens",
    "TrainOptions",
    "Transform",
    "Turn",
    "UserError",
    "Utility",
    "Variant",
    "WordOptions",
    "Writer",
    "WriterOptions",
    "attention_of",
    "build",
    "compare",
    "describe",
    "did_you_mean",
    "evaluate",
    "extract_streams",
    "first_problem",
    "hookimpl",
    "is_english",
    "load",
    "load_recipe",
    "load_registry",
    "nearest_spellings",
    "pack",
    "part_of",
    "pick_device",
    "pick_precision",
    "run",
    "save",
    "save_extracted",
    "study",
    "swap_catalog",
    "with_prefix",
    "write_trec",
]
