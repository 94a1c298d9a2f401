"""The formats in which other programs write answers and references, and the `score` command."""
