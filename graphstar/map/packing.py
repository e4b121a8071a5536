"""Moves disks apart until none overlaps another."""

import numpy as np
from numba import njit

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
# The share of the unit disk's area that lies to the left of each chord.
_CHORDS = np.linspace(-1, 1, 201)
_AREA_LEFT = 0.5 + (np.arcsin(_CHORDS) + _CHORDS * np.sqrt(1 - _CHORDS**2)) / np.pi


def area_before(keys: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """For each disk, the share of all area that precedes its middle in the order of the keys."""
    order = np.argsort(keys, kind="stable")
    areas = radii[order] ** 2
    shares = np.empty(len(keys))
    shares[order] = (np.cumsum(areas) - areas / 2) / areas.sum()
    return shares


def even_out(points: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Points moved little, but so that their disks' area covers the unit disk evenly.

    This is sliced optimal transport: along one direction after another, the points keep their
    order and take the spacing that an even disk has.
    """
    for direction in on_circle(np.arange(16) * GOLDEN_ANGLE):
        along = points @ direction
        wanted = np.interp(area_before(along, radii), _AREA_LEFT, _CHORDS)
        points = points + 0.7 * np.outer(wanted - along, direction)
    return points


def on_circle(turn: np.ndarray) -> np.ndarray:
    """The points of the unit circle at these angles."""
    return np.column_stack([np.cos(turn), np.sin(turn)])


def nudge(points: np.ndarray, radii: np.ndarray, rounds: int) -> None:
    """Lessen the overlaps, in place."""
    _push(points, radii, np.argsort(points[:, 0] - radii), np.inf, 1.0, rounds)


def pack(points: np.ndarray, radii: np.ndarray, wall: float = np.inf) -> np.ndarray:
    """Centers near ``points`` at which no two disks overlap.

    A ``wall`` round the origin presses them together, and gives way slowly until they fit.
    """
    turn = np.arange(len(radii)) * GOLDEN_ANGLE
    # Disks on one spot or one line would have no direction to part in.
    points = points + 0.02 * radii[:, None] * on_circle(turn)
    order = np.argsort(points[:, 0] - radii)
    _push(points, radii * 1.03, order, wall, 1.0007, 1500)
    return points / _push(points, radii, order, np.inf, 1.0, 0)


@njit(cache=True, nogil=True)
def _push(
    points: np.ndarray,
    radii: np.ndarray,
    order: np.ndarray,
    wall: float,
    growth: float,
    rounds: int,
) -> float:
    """Part overlapping pairs, the lighter disk moving more; with no rounds, only measure.

    Returns the least ratio of a pair's distance to the sum of its radii, or 1. Pairs are found by
    a sweep over ``order``, which is kept sorted by left edge.
    """
    x, y = points[:, 0], points[:, 1]
    tightest = 1.0
    for _ in range(max(rounds, 1)):
        for i in range(len(order)):
            a = order[i]
            reach, room = np.sqrt(x[a] * x[a] + y[a] * y[a]), max(wall - radii[a], 0.0)
            if reach > room:
                x[a] *= room / reach
                y[a] *= room / reach
            while i and x[order[i - 1]] - radii[order[i - 1]] > x[a] - radii[a]:
                order[i] = order[i - 1]
                i -= 1
            order[i] = a
        tightest = 1.0
        for i in range(len(order)):
            a = order[i]
            for j in range(i + 1, len(order)):
                b = order[j]
                dx, dy, wanted = x[b] - x[a], y[b] - y[a], radii[a] + radii[b]
                if dx >= wanted:
                    break
                if dx * dx + dy * dy < wanted * wanted:
                    distance = np.sqrt(dx * dx + dy * dy) + 1e-12
                    tightest = min(tightest, distance / wanted)
                    if rounds:
                        push = 1.3 * (wanted / distance - 1) / wanted
                        x[a] -= dx * push * radii[b]
                        y[a] -= dy * push * radii[b]
                        x[b] += dx * push * radii[a]
                        y[b] += dy * push * radii[a]
        if tightest > 0.98:
            break
        wall *= growth
    return tightest
