"""Lets dates count, for the documents whose neighbours show that they should."""

from typing import Any, NamedTuple

import numpy as np

_SPANS = 2.0 ** np.arange(-1, 5)  # days
_SAMPLE = 5000
_FEWEST_DATED = 30
# A document's burstiness is the share of its links that are close in time, beyond chance.
_STEADY, _BURSTY = 0.25, 0.5
_CLUMPED = 0.9
_LEAST_KEPT = 0.02


class Pace(NamedTuple):
    """How many ``days`` the collection's events last, and the ``weight`` that dates have, to 1."""

    days: float = 0.0
    weight: Any = 0.0  # a number, or one for each document

    @classmethod
    def of(cls, span: float, weights: np.ndarray) -> Pace:
        """The pace of the typical document, from what ``bursts`` gives.

        >>> Pace.of(4.0, np.array([0, 1, 1])), Pace.of(4.0, np.zeros(3))
        (Pace(days=4.0, weight=1.0), Pace(days=0.0, weight=0.0))
        """
        weight = round(float(np.median(weights)), 2)
        return cls(span, weight) if weight else cls()

    def discount(self, gaps: np.ndarray) -> np.ndarray:
        """What is left of a link between documents that are some days apart, or NaN.

        >>> Pace(days=7, weight=1).discount(np.array([0, 7, np.nan])).round(1)
        array([1. , 0.4, 1. ])
        """
        lost = np.expm1(-np.nan_to_num(gaps) / (self.days or 1))
        return 1 + self.weight * (1 - _LEAST_KEPT) * lost


def bursts(
    neighbours: np.ndarray, weights: np.ndarray, days: np.ndarray
) -> tuple[float, np.ndarray]:
    """The days within which neighbours most often lie, beyond chance; and each date's weight.

    A steady subject's documents have neighbours of all dates, so their dates get no weight.

    >>> bursts(np.array([[1], [0]]), np.ones((2, 1)), np.array([0.0, 400.0]))
    (0.0, array([0., 0.]))
    """
    dated = np.isfinite(days)
    if dated.sum() < _FEWEST_DATED:
        return 0.0, np.zeros(len(days))
    calendar = np.sort(days[dated])
    gaps = np.abs(days[neighbours] - days[:, None]).astype(np.float32)
    shares = weights * np.isfinite(gaps)
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)

    def excess(span: float, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        within = calendar.searchsorted(days[rows] + span, "right")
        chance = (within - calendar.searchsorted(days[rows] - span)) / len(calendar)
        return (shares[rows] * ((gaps[rows] <= span) - chance[:, None])).sum(axis=1), chance

    sample = slice(None, None, 1 + len(days) // _SAMPLE)
    span = float(max(_SPANS, key=lambda span: excess(span, sample)[0].sum()))
    burstiness, chance = excess(span, slice(None))
    burstiness /= np.maximum(1 - chance, 0.1)
    burstiness = np.maximum(burstiness, _CLUMPED * _clumping(neighbours, weights, days, span))
    for _ in range(2):
        burstiness = (shares * burstiness[neighbours]).sum(axis=1)
    return span, np.clip((burstiness - _STEADY) / (_BURSTY - _STEADY), 0, 1)


def _clumping(
    neighbours: np.ndarray, weights: np.ndarray, days: np.ndarray, span: float
) -> np.ndarray:
    """The share of each row's neighbours that closely follow another of them, beyond chance.

    An event that has happened several times has most of its neighbours in the other bursts.
    """

    def following(dates: np.ndarray) -> np.ndarray:
        return (np.diff(np.sort(dates)) <= span / 4).mean(axis=1)

    chance = following(np.random.default_rng(0).choice(days, (_SAMPLE, neighbours.shape[1]))).mean()
    return (following(np.where(weights > 0, days[neighbours], np.nan)) - chance) / max(
        1 - chance, 0.5
    )
