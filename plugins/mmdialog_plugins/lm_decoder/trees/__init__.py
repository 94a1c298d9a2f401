"""The fast path of causal models: what sequences share is computed once, and never copied."""
