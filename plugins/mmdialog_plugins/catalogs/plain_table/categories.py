"""Reads a column of categories, whose cells may be paths, lists or both."""

import re
from collections.abc import Collection

from mmdialog_plugins.catalogs.cells import category_path, structure_in, values_in, without_entities

_ARROW = re.compile(r" ?(?:>>+|->|[\u203a»→]) ?")
_NUMBERS = re.compile(r"\d+([,;] ?\d+)*")
_SHARE_OF_PATHS = 0.3


class CategoryCells:
    """Which signs part a path's steps, and which part a list's entries, is told from the whole column."""

    def __init__(self, header: str, cells: Collection[str]) -> None:
        texts = [_ARROW.sub(" > ", value) for cell in cells for value in values_in(cell)]

        def is_common(sign: str) -> bool:
            return sum(sign in text for text in texts) > _SHARE_OF_PATHS * len(texts)

        has_arrows = any(len(category_path(text)) > 1 for text in texts)
        self.step = "" if has_arrows else next(filter(is_common, ["|", " / ", "/"]), "")
        # A comma may be part of a name, as in "Toys, Kids & Babies".
        self.is_plural = bool(re.search(r"categories|kategorien|categor[ií]as", header, re.I))
        self.between = re.compile(f"[;{'|' * has_arrows}{',' * (self.is_plural and self.step != '|')}]")

    def paths(self, cell: str) -> list[list[str]]:
        if self.is_plural and _NUMBERS.fullmatch(cell):
            return []  # PrestaShop's rows list their categories by name or by number.
        texts = [_ARROW.sub(" > ", without_entities(value)) for value in values_in(cell)]
        if structure_in(cell) is None:
            texts = [part for text in texts for part in self.between.split(text)]
        paths = [path for text in texts if (path := self._path(text))]
        if structure_in(cell) and all(len(path) == 1 for path in paths):
            return [[step for (step,) in paths]]  # Breadcrumbs.
        return paths

    def _path(self, text: str) -> list[str]:
        steps = category_path(text.replace(self.step, " > ") if self.step else text)
        return list(filter(None, map(str.strip, steps)))
