"""Other ways to cluster, behind one interface, for comparison with the stars."""

from graphstar.baselines.methods import METHODS, check, run

__all__ = ["METHODS", "check", "run"]
