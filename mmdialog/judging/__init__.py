"""Blind judging of two runs' replies by people (after Cui et al. 2019, section 4.4)."""
