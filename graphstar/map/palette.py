"""Colours: a ring of hues that are equally light, so that no topic stands out by its colour."""

from typing import NamedTuple

import numpy as np

from graphstar.map.packing import area_before

HUES = 36
GREY = HUES


class Shades(NamedTuple):
    """The colours of one topic."""

    disk: str
    star: str
    inside: str  # of a star that is open
    dot: str
    ink: str


# The Oklab lightness and chroma of each shade.
_THEMES = {
    "light": ((0.9, 0.05), (0.835, 0.088), (0.975, 0.012), (0.58, 0.14), (0.29, 0.065)),
    "dark": ((0.33, 0.046), (0.43, 0.078), (0.235, 0.03), (0.82, 0.12), (0.975, 0.015)),
}
_TO_CONES = np.array([[1, 0.39634, 0.21580], [1, -0.10556, -0.06385], [1, -0.08948, -1.29149]])
_TO_RGB = np.array(
    [[4.07674, -3.30771, 0.23097], [-1.26844, 2.60976, -0.34132], [-0.00420, -0.70342, 1.70761]]
)


def palette(theme: str) -> list[Shades]:
    """The shades of each hue, and then of grey."""
    return [
        Shades(*(_hex(light, chroma * (hue != GREY), hue) for light, chroma in _THEMES[theme]))
        for hue in range(HUES + 1)
    ]


def hues(points: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """A hue for each disk. It follows the direction from the middle, so related topics match."""
    # Shares of area use the whole ring however the disks lie; the offsets tell neighbours apart.
    spread = area_before(np.arctan2(points[:, 1], points[:, 0]), radii) * HUES
    return (spread.astype(int) + np.arange(len(radii)) % 3 + 18) % HUES


def _hex(lightness: float, chroma: float, hue: int) -> str:
    # The ring skips the yellows, which turn to mud when they are not bright.
    turn = np.radians(np.interp(hue / HUES, [0, 0.2, 0.21, 1], [0, 78, 138, 360]))
    cones = _TO_CONES @ [lightness, chroma * np.cos(turn), chroma * np.sin(turn)]
    linear = np.clip(_TO_RGB @ cones**3, 0, 1)
    rgb = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return "#" + bytes(np.rint(rgb * 255).astype(np.uint8)).hex()
