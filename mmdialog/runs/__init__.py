"""The run folder: all that a run leaves behind, as safetensors, JSON and YAML. None of it is code."""
