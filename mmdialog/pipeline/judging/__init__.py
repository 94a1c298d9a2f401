"""Blind judging of two runs' replies by people (UMD, section 4.4)."""
