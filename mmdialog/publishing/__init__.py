"""What leaves this machine: packs of runs, with their model cards, and rankings in TREC's formats."""
