"""What all components have in common."""

from typing import ClassVar

from mmdialog.core.options import Block


class Component:
    """Something that a recipe can name. Its nested `Options` class gives its kind, name and settings."""

    Options: ClassVar[type[Block]]
