"""Finds the file that holds an image URL's photo."""

import os
import sqlite3
from collections.abc import Iterator

from mmdialog import Findings
from mmdialog_plugins.mmd.layout import Layout


class Photos:
    """The list of "<url> <file name>" lines. It has millions of them, so it is kept in a temporary database."""

    def __init__(self, layout: Layout, findings: Findings) -> None:
        self.folder = layout.photos
        self.are_listed = layout.photo_list.is_file()
        self._database = sqlite3.connect("", check_same_thread=False)  # Any thread may collect and close it.
        self._database.execute("CREATE TABLE photos (url TEXT PRIMARY KEY, name TEXT)")
        if self.are_listed:
            self._database.executemany("INSERT OR IGNORE INTO photos VALUES (?, ?)", _pairs(layout, findings))
        else:
            findings.note(
                "This copy has no photos, so products are known by their records alone. "
                f"To add them, put images/ and url2img.txt from UMD's release in {layout.root}."
            )

    def __del__(self) -> None:
        self._database.close()

    def file_of(self, url: str) -> str:
        """The photo's file, or "" when there is none."""
        if not self.are_listed:
            return ""
        row = self._database.execute("SELECT name FROM photos WHERE url = ?", [url]).fetchone()
        return file if row and os.path.isfile(file := os.path.join(self.folder, row[0])) else ""


def _pairs(layout: Layout, findings: Findings) -> Iterator[list[str]]:
    with layout.photo_list.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if len(pair := line.strip().rsplit(maxsplit=1)) == 2:
                yield pair
            elif pair:
                findings.count('lines of url2img.txt skipped, as they are not "<url> <file name>"', f"line {number}")
