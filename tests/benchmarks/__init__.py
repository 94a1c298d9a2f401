"""Benchmarks. They print figures and assert nothing about time; docs/performance.md says how to run each."""
