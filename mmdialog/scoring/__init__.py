"""Scores under a protocol, overall and by tag, and the floors that ignoring the dialog earns."""
