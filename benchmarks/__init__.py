"""Benchmarks, each beside its peer in one run: ``scripts/bench NAME DATA``."""
