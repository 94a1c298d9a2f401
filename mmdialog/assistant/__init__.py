"""The assistant: the one way from a dialog to a reply."""
