"""The names that `import mmdialog` offers."""

from .assistant.assistant import Assistant
from .assistant.attention import attention_of
from .assistant.catalog_words import CatalogWords, is_english, nearest_spellings
from .assistant.facets import Facets
from .assistant.loading import load
from .assistant.reply import Reply, ScoredItem
from .assistant.selecting import SearchResult
from .assistant.steps import Index, Parser, Resources, Retriever, Writer, part_of, with_prefix
from .assistant.trained_model import Query
from .core.decoders import (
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
from .core.dialog import Dialog, Example, Item, Split, Turn
from .core.encoded import Encoded, Loss, Memory
from .core.errors import UserError, describe, did_you_mean, first_problem
from .core.extractor import Extractor, Rows, Stills
from .core.findings import Findings
from .core.hooks import hookimpl
from .core.layers import Context, Encoder, Fusion
from .core.offers import Sale, Variant
from .core.options import Dropout, Options, RecipePath
from .core.plugin_loading import load_registry
from .core.process_settings import configure_process
from .core.reader import Reader
from .core.recipe import (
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
from .core.recipe_loading import load_recipe
from .core.registry import Registry
from .core.request import CATEGORY, DETAILS, PRICE, SALE, STOCK, Filters, Intent, Order, Request
from .core.scoring import (
    Metric,
    RankingMetric,
    ReplyRankingMetric,
    ScoringProtocol,
    SearchMetric,
    Statistics,
    TextMetric,
    Tokens,
)
from .core.sections import SectionOptions
from .core.setup import Corpus, Setup, WordOptions
from .data.catalog_formats import CatalogFormat
from .data.dialog_files import DialogFormat
from .data.store import Store
from .experiments.comparing import compare
from .experiments.evaluating import evaluate
from .experiments.indexing import swap_catalog
from .experiments.job import build
from .experiments.outcome import Outcome
from .experiments.running import run, save
from .experiments.studying import study
from .model.devices import pick_device, pick_precision
from .model.skeleton import DialogModel
from .publishing.packing import pack
from .publishing.trec import write_trec
from .reports.comparison import Comparison
from .runs.extractors import ExtractorFile, extract_streams, save_extracted
from .scoring.scorer import Scoring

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
    "configure_process",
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
