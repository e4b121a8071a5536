"""The floor under a command: import Typer, the driver and SciPy, and run one cached kernel."""

from importlib import import_module

import numpy as np

from graphstar.keytable import factorize


def main() -> None:
    for module in ("typer", "neo4j", "scipy.sparse"):
        import_module(module)
    factorize(np.arange(3))
