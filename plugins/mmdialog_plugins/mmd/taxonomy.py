"""Maps the shops' own category paths to MMD's groups and leaves."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from mmdialog.data import normalise_label, read_text

_Words = tuple[str, ...]


def shop_categories(path: str, name: str) -> tuple[str, ...]:
    """A record's slash path without the product's name, which ends it and may hold slashes of its own."""
    steps, name_steps = (tuple(filter(None, map(normalise_label, text.split("/")))) for text in (path, name))
    ends_in_name = name_steps and steps[-len(name_steps) :] == name_steps
    return steps[: -len(name_steps) if ends_in_name else -1]


def _words(text: str) -> _Words:
    return tuple(re.findall(r"[^\W_]+", text.lower()))


def _plural(word: str) -> str:
    return word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


class Taxonomy:
    """Lines such as `man>apparel>layer_3_upper_body>sweater>turtleneck,turtle neck`.

    There the group is "layer 3 upper body" and the leaf "sweater", and every name from the leaf down leads to it.
    """

    def __init__(self, files: Iterable[Path]) -> None:
        self._nodes: dict[_Words, tuple[str, str]] = {}
        for file in files:
            for line in read_text(file).splitlines():
                self._add([step for step in line.split(">")[1:] if _words(step) not in [(), ("apparel",)]])
        self._longest = max(map(len, self._nodes), default=0)

    def _add(self, steps: list[str]) -> None:
        names = [words for step in steps[1:] for name in step.split(",") if (words := _words(name))]
        for name in names:
            for spelling in (name, (*name[:-1], _plural(name[-1]))):
                self._nodes.setdefault(spelling, (" ".join(_words(steps[0])), " ".join(names[0])))

    def place(self, categories: Sequence[str], name: str) -> tuple[str, str] | None:
        """The group and leaf that the narrowest category names, or else the product's name or a broader category."""
        # A department such as "Clothing, Shoes & Jewelry" says nothing about one product.
        broader = [each for each in categories[-2::-1] if "&" not in each and "," not in each]
        return next(filter(None, map(self._named_in, [*categories[-1:], name, *broader])), None)

    def _named_in(self, text: str) -> tuple[str, str] | None:
        """Whole words only. The last match wins, as "cap sleeve dress" is a dress, and then the longest."""
        words = _words(text)
        for end in range(len(words), 0, -1):
            for start in range(max(0, end - self._longest), end):
                if node := self._nodes.get(words[start:end]):
                    return node
        return None
