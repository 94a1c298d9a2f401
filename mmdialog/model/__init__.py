"""The one model skeleton that every recipe fills in."""
