"""Colours: a ring of hues that are equally light, so that no topic stands out by its colour."""

from typing import NamedTuple

import numpy as np

HUES = 36
GREY = HUES


class Shades(NamedTuple):
    """The colours of one topic."""

    disk: str
    star: str
    dot: str
    ink: str


# The Oklab lightness and chroma of each shade.
_THEMES = {
    "light": ((0.905, 0.052), (0.845, 0.088), (0.58, 0.14), (0.29, 0.065)),
    "dark": ((0.295, 0.048), (0.375, 0.074), (0.79, 0.13), (0.965, 0.022)),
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


def hues(points: np.ndarray) -> np.ndarray:
    """A hue for each disk. It follows the direction from the middle, so related topics match."""
    turn = np.arctan2(points[:, 1], points[:, 0]) / (2 * np.pi)
    # Ranks use the whole ring however the disks lie, and the offsets tell neighbours apart.
    spread = np.argsort(np.argsort(turn, kind="stable")) * HUES // max(len(turn), 1)
    return (spread + np.arange(len(turn)) % 3 + 25) % HUES


def _hex(lightness: float, chroma: float, hue: int) -> str:
    turn = 2 * np.pi * hue / HUES
    cones = _TO_CONES @ [lightness, chroma * np.cos(turn), chroma * np.sin(turn)]
    linear = np.clip(_TO_RGB @ cones**3, 0, 1)
    rgb = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return "#" + bytes(np.rint(rgb * 255).astype(np.uint8)).hex()
