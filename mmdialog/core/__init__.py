"""The vocabulary of the toolkit: errors, dialogs, interfaces, the registry and recipes."""
