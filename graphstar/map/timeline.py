"""Sorts dates into the timeline's bars."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

MOST_BARS = 130
_STEPS = ("m", "10m", "h", "6h", "D", "7D", "M", "3M", "Y", "10Y", "100Y")
# NumPy counts weeks from a Thursday.
_TO_MONDAY = np.timedelta64(3, "D")


class Timeline(NamedTuple):
    """Minutes since 1970, in UTC. Bar i runs from ``edges[i]`` up to ``edges[i + 1]``."""

    minutes: list[int | None]
    edges: list[int]


def timeline(dates: Sequence[datetime | None]) -> Timeline:
    """Bars of the finest calendar unit that gives few enough; none if all dates are the same."""
    minutes = [None if date is None else int(date.timestamp() // 60) for date in dates]
    known = np.array([minute for minute in minutes if minute is not None], "M8[m]")
    if len(known) == 0 or known.min() == known.max():
        return Timeline(minutes, [])
    for step in _STEPS:
        shift = _TO_MONDAY * (step == "7D")
        first, last = (np.array([known.min(), known.max()]) + shift).astype(f"M8[{step}]")
        whole_days = not (known.astype(int) % 1440).any()
        if (last - first).astype(int) < MOST_BARS and not (whole_days and step[-1] in "mh"):
            break
    edges = np.arange(first, last + np.array(2, f"m8[{step}]")).astype("M8[m]") - shift
    return Timeline(minutes, edges.astype(int).tolist())
