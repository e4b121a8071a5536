"""Fits the topics' labels into a still picture, where no browser can measure them."""

from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import east_asian_width

SMALLEST, LARGEST = 11.0, 30.0
LEADING = 1.2
# So many of the largest disks are labelled even if the words reach far over the rim.
PROMINENT = 45


class LabelLine(NamedTuple):
    """One line of a label, with its font size and weight."""

    text: str
    size: float
    bold: bool

    @property
    def width(self) -> float:
        """An estimate of the line's width, which errs on the wide side."""
        return sum(map(_character_width, self.text)) * self.size * (1.07 if self.bold else 1)


class Label(NamedTuple):
    """The lines of a topic's label, centered on a point."""

    topic: int
    x: float
    y: float
    lines: list[LabelLine]

    @property
    def width(self) -> float:
        """The width of the widest line."""
        return max(line.width for line in self.lines)

    @property
    def height(self) -> float:
        """The height of all lines together."""
        return sum(line.size for line in self.lines) * LEADING

    def meets(self, other: Label) -> bool:
        """Whether this label overlaps another, or comes too close to it."""
        return (
            2 * abs(self.x - other.x) < self.width + other.width + 12
            and 2 * abs(self.y - other.y) < self.height + other.height + 6
        )


def fit_labels(labels: list[str], disks: list[list[float]]) -> list[Label]:
    """Place a label on each disk that has room for one. Earlier disks take precedence."""
    placed: list[Label] = []
    for topic, (text, (x, y, radius)) in enumerate(zip(labels, disks, strict=True)):
        if text and radius >= (7 if topic < PROMINENT else 11):
            room = max(3.2 * radius, 110 * (topic < PROMINENT))
            for lines in _layouts(text.split(", "), radius):
                label = Label(topic, x, y, lines)
                inside = label.width**2 + label.height**2 <= (1.94 * radius) ** 2
                last = lines[0].size == SMALLEST and lines[-1].bold and label.width < room
                if (inside or last) and not any(map(label.meets, placed)):
                    placed.append(label)
                    break
    return placed


def _layouts(phrases: list[str], radius: float) -> Iterator[list[LabelLine]]:
    """Yield ways to lay out a label, best first: the first phrase in bold, above some others."""
    head, *rest = phrases
    best = min(max(6.5 + radius * 0.16, SMALLEST), LARGEST)
    for size in best, max(best * 0.8, SMALLEST), SMALLEST:
        for count in range(min(len(rest), 2), -1, -1):
            tail = [LabelLine(text, max(size * 0.72, SMALLEST - 1), False) for text in rest[:count]]
            for parts in [head], _halves(head):
                yield [LabelLine(part, size, True) for part in parts] + tail


def _halves(phrase: str) -> list[str]:
    spaces = [i for i, character in enumerate(phrase) if character == " "]
    if not spaces:
        return [phrase]
    cut = min(spaces, key=lambda i: abs(2 * i - len(phrase)))
    return [phrase[:cut], phrase[cut + 1 :]]


def _character_width(character: str) -> float:
    if east_asian_width(character) in "WF":
        return 1.0
    if character in " .,'ijlfrtI":
        return 0.34
    return 0.9 if character in "mwMW" else 0.72 if character.isupper() else 0.6
