"""Moves disks apart until none overlaps another."""

import numpy as np
from numba import njit

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def nudge(points: np.ndarray, radii: np.ndarray, rounds: int) -> None:
    """Lessen the overlaps, in place."""
    _push(points, radii, np.argsort(points[:, 0] - radii), np.inf, 1.0, rounds)


def pack(points: np.ndarray, radii: np.ndarray, wall: float = np.inf) -> np.ndarray:
    """Centers near ``points`` at which no two disks overlap.

    A ``wall`` round the origin presses them together, and gives way slowly until they fit.
    """
    turn = np.arange(len(radii)) * GOLDEN_ANGLE
    # Disks on one spot or one line would have no direction to part in.
    points = points + 0.02 * radii[:, None] * np.column_stack([np.cos(turn), np.sin(turn)])
    order = np.argsort(points[:, 0] - radii)
    _push(points, radii * 1.03, order, wall, 1.003, 1000)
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
