"""The built-in components. Each registers through the same entry point and hook as anyone's plugin."""
