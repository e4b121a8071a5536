"""How well the first story of each event was picked out of a stream."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from graphstar.errors import InputError

# The weight of a false alarm against a miss in the Topic Detection and Tracking evaluations, where
# a miss costs 1, a false alarm 0.1, and 2% of stories are taken to be first.
FALSE_ALARM_WEIGHT = 0.1 * 0.98 / 0.02


class Detection(NamedTuple):
    """The share of first stories missed, and of later ones flagged, at a novelty threshold."""

    miss: float
    false_alarm: float
    threshold: float | None = None

    @property
    def cost(self) -> float:
        """The normalised detection cost: 0 is perfect, and flagging nothing costs 1."""
        return self.miss + FALSE_ALARM_WEIGHT * self.false_alarm


def detection_rates(labels: Sequence[Hashable], flags: ArrayLike) -> Detection:
    """Score flags against each document's event, both in the order of arrival.

    >>> detection_rates(["a", "a", "b", "a"], [True, True, False, False])
    Detection(miss=0.5, false_alarm=0.5, threshold=None)
    """
    first, later = _by_kind(labels, np.asarray(flags, bool))
    return Detection(_share((~first).sum(), first), _share(later.sum(), later))


def detection_curve(labels: Sequence[Hashable], novelty: ArrayLike) -> list[Detection]:
    """The rates of flagging every novelty from a threshold up, for each threshold, rising.

    The last is infinite, and flags nothing. The point of least cost is a best case, since it is
    chosen by the labels.
    """
    scores = np.asarray(novelty, float)
    first, later = map(np.sort, _by_kind(labels, scores))
    return [
        Detection(
            _share(first.searchsorted(threshold), first),
            _share(len(later) - later.searchsorted(threshold), later),
            threshold,
        )
        for threshold in np.union1d(scores, [np.inf]).tolist()
    ]


def _by_kind(labels: Sequence[Hashable], values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values of the first stories, and those of the rest."""
    if values.shape != (len(labels),) or np.isnan(values).any():
        raise InputError(f"Give one flag or score, not NaN, for each of {len(labels):,} labels.")
    starts: dict[Hashable, int] = {}
    first = np.array([starts.setdefault(label, i) == i for i, label in enumerate(labels)], bool)
    return values[first], values[~first]


def _share(count: int | np.integer, among: np.ndarray) -> float:
    return int(count) / max(1, len(among))
