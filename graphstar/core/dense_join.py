"""The join's blocks for dense rows.

A unit vector's *head* is its leading principal components, followed by the length of the rest.
The product of two heads is at least the cosine (Cauchy-Schwarz), and costs BLAS a fraction of it.
"""

from collections.abc import Iterator

import numpy as np
from numba import njit

from graphstar.core.similarity import inner_products
from graphstar.core.unit import unit_rows
from graphstar.parallel import in_threads, spans

_TILE = 512
_RUN = 16 * _TILE
_ROWS_PER_DIMENSION = 12
_PROBES = 512
_CHECK_COST = 10
"""What a product costs for one pair alone, against its cost as part of a matrix product."""


class DenseJoin:
    """Finds all pairs with a cosine of at least ``cosine``, and some with slightly less."""

    def __init__(self, vectors: np.ndarray, norms: np.ndarray, cosine: float) -> None:
        count, width = vectors.shape
        self.vectors = vectors
        # Twice the most by which float32 can be wrong about a product of unit vectors.
        self.bar = np.float32(cosine - (width + 16) * np.finfo(np.float32).eps.item())
        self.unit = self.heads = unit_rows(vectors, norms)
        if width >= 32 and count >= max(_ROWS_PER_DIMENSION * width, 4 * _PROBES):
            axes = _leading_axes(self.unit, cosine)
            if axes is not None:
                parts = in_threads(lambda part: _heads(self.unit[part], axes), spans(count, 2048))
                self.heads = np.concatenate(list(parts))

    def blocks(self) -> list[tuple[slice, slice]]:
        """Tiles of rows, each with runs of the rows from its start on."""
        count = len(self.vectors)
        return [
            (tile, slice(start, min(start + _RUN, count)))
            for tile in spans(count, _TILE)
            for start in range(tile.start, count, _RUN)
        ]

    def products(self, block: tuple[slice, slice]) -> Iterator[tuple[np.ndarray, ...]]:
        """Batches of pairs of rows, with their inner products as ``similarities`` sums them."""
        tile, run = block
        for first in range(run.start, run.stop, _TILE):
            bounds = self.heads[first : first + _TILE] @ self.heads[tile].T
            cells = np.flatnonzero(bounds >= self.bar)
            a, b = np.empty((2, len(cells)), np.int64)
            count = _check(self.unit, cells, bounds.shape[1], first, tile.start, self.bar, a, b)
            a, b = a[:count], b[:count]
            yield a, b, inner_products(self.vectors, a, b)


def _leading_axes(unit: np.ndarray, cosine: float) -> np.ndarray | None:
    """As many principal axes as make the join cheapest on a sample, if any beat whole rows."""
    count, width = unit.shape
    sample = unit[:: count // (8 * width)].astype(np.float64)
    axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, ::-1]
    probes = unit[np.random.default_rng(0).choice(count, 2 * _PROBES, replace=False)]
    best, lowest = None, 0.9 * width
    for sixteenths in range(1, 14):
        leading = np.ascontiguousarray(axes[:, : width * sixteenths // 16 - 1])
        if leading.shape[1] >= lowest:
            break
        heads = _heads(probes, leading)
        passing = np.mean(heads[:_PROBES] @ heads[_PROBES:].T >= cosine)
        cost = leading.shape[1] + passing * _CHECK_COST * width
        if cost < lowest:
            best, lowest = leading, cost
    return best


def _heads(unit: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """In float64, and with a margin, since a square root magnifies errors near zero."""
    rows = unit.astype(np.float64)
    leading = rows @ axes
    rest = np.vecdot(rows, rows) * (1 + 1e-10) - np.vecdot(leading, leading)
    return np.column_stack([leading, np.sqrt(rest.clip(0))]).astype(np.float32)


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _check(
    unit: np.ndarray,
    cells: np.ndarray,
    tile_width: int,
    first_row: int,
    first_column: int,
    bar: np.float32,
    a: np.ndarray,
    b: np.ndarray,
) -> int:
    """Keep the cells below the diagonal whose whole float32 product reaches the bar."""
    count = 0
    for cell in cells:
        row, column = first_row + cell // tile_width, first_column + cell % tile_width
        if column < row:
            total = np.float32(0)
            for k in range(unit.shape[1]):
                total += unit[row, k] * unit[column, k]
            a[count], b[count] = column, row
            count += total >= bar
    return count
