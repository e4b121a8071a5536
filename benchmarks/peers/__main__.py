"""Runs one recipe: python -m benchmarks.peers RECIPE ARGUMENT..."""

import sys
from importlib import import_module

# No recipe needs these, but its libraries would spend time importing them if they are installed.
for unused in ("matplotlib", "pandas", "polars", "pyarrow"):
    sys.modules[unused] = None  # type: ignore[assignment]

import_module(f"benchmarks.peers.{sys.argv[1]}").main(*sys.argv[2:])
