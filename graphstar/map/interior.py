"""Where the stars go within a topic's disk, and the documents within a star's."""

import numpy as np

from graphstar.core.similarity import Vectors
from graphstar.map.content import plane, unit
from graphstar.map.packing import GOLDEN_ANGLE, pack
from graphstar.map.selection import owners

# The share of a topic's radius that its stars may reach, and of a star's that its satellites may.
REACH = 0.93


def place_stars(leaders: Vectors, sizes: np.ndarray) -> np.ndarray:
    """A row of x, y and radius for each star in the unit disk, with similar ones together.

    ``leaders`` has a vector for each star. Areas are proportional to ``sizes``.
    """
    radii = np.sqrt(sizes)
    if len(sizes) == 1:
        return np.array([[0, 0, REACH - 0.07]])
    spaced = radii + 0.16
    wall = np.sqrt(np.sum(spaced**2) / 0.85)
    guess = plane(unit(leaders)) if len(sizes) > 3 else _circle(np.arange(len(sizes)) * 2.3)
    # Only the order of the guessed angles and distances is kept, so that the disk fills evenly.
    turn = 2 * np.pi * _area_before(np.arctan2(guess[:, 1], guess[:, 0]), spaced)
    reach = np.sqrt(_area_before(np.hypot(*guess.T), spaced)) * np.maximum(wall - spaced, 0.1)
    points = pack(_circle(turn) * reach[:, None], spaced, wall)
    return np.column_stack([points, radii]) * REACH / np.max(np.hypot(*points.T) + radii)


def place_documents(stars: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each document's x and y: a star's first in its middle, the rest on a spiral outwards."""
    star = owners(starts)
    count, place = np.diff(starts)[star], np.arange(starts[-1]) - starts[star]
    # A handful of satellites looks better evenly spaced than on the start of a spiral.
    step = np.where(count <= 8, 2 * np.pi / np.maximum(count - 1, 1), GOLDEN_ANGLE)
    reach = np.sqrt((place + 2.5) / (count + 1.5)) * (1 - 0.55 / np.sqrt(count)) * (place > 0)
    return stars[star, :2] + _circle(place * step + star) * (reach * stars[star, 2])[:, None]


def _circle(turn: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(turn), np.sin(turn)])


def _area_before(keys: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """For each disk, the share of the area that comes before its middle in the order of the keys."""
    order = np.argsort(keys, kind="stable")
    areas = radii[order] ** 2
    return ((np.cumsum(areas) - areas / 2) / areas.sum())[np.argsort(order)]
