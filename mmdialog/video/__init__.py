"""Features from raw clips. Only decoding needs the `video` extra, so importing this package does not."""

from mmdialog.video.reader import ClipReader, save_extractors

__all__ = ["ClipReader", "save_extractors"]
