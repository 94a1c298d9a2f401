"""What the core may not know. import-linter checks its imports."""

import re
from pathlib import Path

CORE = sorted((Path(__file__).parents[1] / "mmdialog").rglob("*.py"))
PARTICULARS = r"shopify|woocommerce|magento|pyav|ffmpeg|avsd|dstc|simmc|\bmmd\b|\bumd|\bmmi\b|\bmfb\b|bleu|meteor|bm25"


def test_the_core_names_no_shop_system_video_library_data_set_or_plugin():
    checked = [file for file in CORE if file.name != "migrations.py"]
    assert not [
        (file.name, name) for file in checked for name in re.findall(PARTICULARS, file.read_text("utf-8").lower())
    ]
