"""Makes other people's text safe to print."""

import re

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""What a terminal would obey, the overrides that reorder a line, and what UTF-8 cannot hold. Not tabs and newlines."""


def printable(text: str) -> str:
    """With controls written as `\\u001b`. JSON reads that as the character, so printed JSON keeps its values."""
    return CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def printable_line(text: str) -> str:
    """For a value that must not start a line of its own."""
    return printable(text).replace("\n", " ")
