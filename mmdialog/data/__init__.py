"""From files to examples. The names exported here are public, for readers and encoders."""

from mmdialog.core.dialog import examples_of, next_reply
from mmdialog.core.files import (
    checked_record,
    file_digest,
    read_json,
    read_versioned,
    replacing,
    sole_writer,
    write_json,
    write_text,
)
from mmdialog.core.offers import read_price
from mmdialog.core.overrides import parse_overrides
from mmdialog.core.pixels import decode_photo
from mmdialog.core.progress import progress
from mmdialog.data.cache import cache_root, content_digest, digest, generated_folder, stamp
from mmdialog.data.catalog_formats import format_of, read_catalog
from mmdialog.data.catalog_options import CatalogOptions
from mmdialog.data.catalog_photos import PhotoFinder, fetched_stem, is_url, photos_by_stem
from mmdialog.data.dialog_files import DialogFiles, Row, read_dialogs
from mmdialog.data.examples import batched
from mmdialog.data.history import last_user_turns, question_of
from mmdialog.data.json_lines import json_records
from mmdialog.data.photo_cache import CachedRows, CacheEntry, make_room
from mmdialog.data.photos import PHOTO_SUFFIXES, open_photo, photo_pixels
from mmdialog.data.phrases import REMOVAL, broadest, field_name, filter_labels, listed, money, price_range, shown_value
from mmdialog.data.records import key_hash, save_array
from mmdialog.data.splitting import Shares, assign_splits
from mmdialog.data.text import ngram_counts, normalise_label, read_text, text_encoding, tidy
from mmdialog.data.uploading import is_reading_uploads
from mmdialog.data.vocabulary import Transcript, search_terms
from mmdialog.data.words import located_spellings, plain_characters, singular, spellings, word_keys

__all__ = [
    "PHOTO_SUFFIXES",
    "REMOVAL",
    "CacheEntry",
    "CachedRows",
    "CatalogOptions",
    "DialogFiles",
    "PhotoFinder",
    "Row",
    "Shares",
    "Transcript",
    "assign_splits",
    "batched",
    "broadest",
    "cache_root",
    "checked_record",
    "content_digest",
    "decode_photo",
    "digest",
    "examples_of",
    "fetched_stem",
    "field_name",
    "file_digest",
    "filter_labels",
    "format_of",
    "generated_folder",
    "is_reading_uploads",
    "is_url",
    "json_records",
    "key_hash",
    "last_user_turns",
    "listed",
    "located_spellings",
    "make_room",
    "money",
    "next_reply",
    "ngram_counts",
    "normalise_label",
    "open_photo",
    "parse_overrides",
    "photo_pixels",
    "photos_by_stem",
    "plain_characters",
    "price_range",
    "progress",
    "question_of",
    "read_catalog",
    "read_dialogs",
    "read_json",
    "read_price",
    "read_text",
    "read_versioned",
    "replacing",
    "save_array",
    "search_terms",
    "shown_value",
    "singular",
    "sole_writer",
    "spellings",
    "stamp",
    "text_encoding",
    "tidy",
    "word_keys",
    "write_json",
    "write_text",
]
