"""From files to examples. The names exported here are public, for readers and encoders."""

from mmdialog.core.files import read_json, write_json
from mmdialog.core.progress import progress
from mmdialog.data.cache import generated_folder
from mmdialog.data.catalog_options import CatalogOptions
from mmdialog.data.catalog_table import read_catalog
from mmdialog.data.dialog_files import read_dialogs
from mmdialog.data.examples import batched
from mmdialog.data.history import question_of
from mmdialog.data.photos import open_photo
from mmdialog.data.text import ngram_counts, normalise_label, read_text
from mmdialog.data.vocabulary import Transcript, search_terms

__all__ = [
    "CatalogOptions",
    "Transcript",
    "batched",
    "generated_folder",
    "ngram_counts",
    "normalise_label",
    "open_photo",
    "progress",
    "question_of",
    "read_catalog",
    "read_dialogs",
    "read_json",
    "read_text",
    "search_terms",
    "write_json",
]
