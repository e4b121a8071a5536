"""Counts a few rows' neighbours at every threshold at once."""

import numpy as np
from numba import njit

from graphstar.core.similarity import TOLERANCE, Vectors, measure_number, squared_norms
from graphstar.core.unit import unit_rows
from graphstar.parallel import in_threads, spans

STEPS = 1000


def degree_table(vectors: Vectors, rows: np.ndarray, measure: str) -> np.ndarray:
    """``table[i, step]`` is the degree of ``rows[i]`` at the threshold ``step / STEPS``.

    Scores are float32, so a pair within rounding of a step may be counted on its other side.
    Memory is proportional to the input.
    """
    norms = squared_norms(vectors)
    unit = unit_rows(vectors, norms)
    lengths, number = np.sqrt(norms), measure_number(measure)
    counts = np.zeros((len(rows), STEPS + 1), np.int64)
    columns = None if isinstance(unit, np.ndarray) else unit.tocsc()

    def count(part: slice) -> None:
        chosen = unit[rows[part]]
        if columns is None:
            scores = chosen @ unit.T
        else:
            scores = np.zeros((chosen.shape[0], len(norms)), np.float32)
            _multiply(
                chosen.indptr, chosen.indices, chosen.data,
                columns.indptr, columns.indices, columns.data, scores,
            )  # fmt: skip
        _tally(scores, rows[part], lengths, number, counts[part])

    list(in_threads(count, spans(len(rows), 32 if columns is None else 8)))
    return counts[:, ::-1].cumsum(axis=1)[:, ::-1]


@njit(cache=True, nogil=True)
def _multiply(
    indptr: np.ndarray,
    terms: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    holders: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
) -> None:
    for row in range(len(scores)):
        for k in range(indptr[row], indptr[row + 1]):
            for p in range(starts[terms[k]], starts[terms[k] + 1]):
                scores[row, holders[p]] += values[k] * weights[p]


@njit(cache=True, nogil=True, error_model="numpy")
def _tally(
    cosines: np.ndarray, rows: np.ndarray, lengths: np.ndarray, measure: int, counts: np.ndarray
) -> None:
    for i in range(len(rows)):
        cosines[i, rows[i]] = 0
        for other in range(len(lengths)):
            value = np.float64(cosines[i, other])
            if value > 0:
                if measure > 0:
                    ratio = lengths[rows[i]] / lengths[other]
                    value *= 2 / (ratio + 1 / ratio)
                if measure == 2:
                    value /= 2 - value
                counts[i, min(int((value + TOLERANCE) * STEPS), STEPS)] += 1
