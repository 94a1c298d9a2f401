"""Whole jobs, from a recipe or a run folder to results."""
