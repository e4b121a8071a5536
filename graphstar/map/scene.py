"""Lays out everything that a page or a picture shows."""

from typing import NamedTuple

import numpy as np

from graphstar.core.unit import unit_rows
from graphstar.map import captions
from graphstar.map.content import cosines, sums
from graphstar.map.interior import place_documents, place_stars
from graphstar.map.palette import GREY, hues
from graphstar.map.placement import place_topics, rank_correlation
from graphstar.map.selection import DrawnParts, owners
from graphstar.map.source import Source
from graphstar.map.timeline import Timeline, timeline
from graphstar.parallel import in_threads
from graphstar.progress import counted, log
from graphstar.topics.lineage import NO_TERMS

RELATED = 4


class Topics(NamedTuple):
    """The topics that are drawn, largest first. A disk is x, y and the square root of the size."""

    id: np.ndarray
    label: list[str]
    size: np.ndarray
    disk: np.ndarray
    hue: np.ndarray
    related: list[list[int]]
    starts: np.ndarray  # topic i has the stars from starts[i] to starts[i + 1]


class Stars(NamedTuple):
    """The stars that are drawn. A star that spans topics has one entry in each of them."""

    label: list[str]
    size: np.ndarray
    disk: np.ndarray
    center: np.ndarray  # its place among the documents, or -1 if it is not drawn
    starts: np.ndarray  # star i has the documents from starts[i] to starts[i + 1]


class Documents(NamedTuple):
    """The documents that are drawn. ``title`` and ``text`` are empty in a map without text."""

    id: list[str]
    title: list[str]
    text: list[str]
    point: np.ndarray
    similarity: np.ndarray


class Scene(NamedTuple):
    """Everything that a map shows, laid out and independent of the file format."""

    title: str
    summary: str
    omitted: str  # what the limits left out, if anything
    has_text: bool
    correlation: float | None
    topics: Topics
    stars: Stars
    documents: Documents
    timeline: Timeline


def compose(source: Source, chosen: DrawnParts, title: str, text: bool) -> Scene:
    """Lay out the chosen parts. None of the source's functions is called, so no lock is needed."""
    rows, documents = chosen.rows, chosen.documents
    topics, star_disks, correlation = _lay_out(chosen, text)
    place = np.full(len(source.home), -1)
    place[rows] = np.arange(len(rows))
    stars = Stars(
        captions.star_labels(source, chosen, topics.label),
        chosen.cell_sizes,
        star_disks,
        place[source.home[rows[chosen.row_starts[:-1]]]],
        chosen.row_starts,
    )
    titles, texts = captions.excerpts(documents) if text else ([], [])
    shown = Documents(
        [captions.line(document.id, captions.LONGEST_ID) for document in documents],
        titles,
        texts,
        place_documents(star_disks, chosen.row_starts),
        source.similarity[rows],
    )
    center = source.home == np.arange(len(source.home))
    counts = {
        "document": (len(rows), len(center)),
        "star": (int(center[rows].sum()), int(center.sum())),
        "topic": (len(chosen.topics), len(np.unique(source.topic))),
    }
    summary = ", ".join(counted(whole, noun) for noun, (_, whole) in counts.items())
    omitted = ", ".join(
        counted(whole - drawn, noun) for noun, (drawn, whole) in counts.items() if drawn < whole
    )
    if omitted:
        log.info(f"The map is at its limits, and leaves out {omitted}.")
    dates = timeline([document.date for document in documents])
    title = captions.line(title, captions.LONGEST_TITLE)
    return Scene(title, summary, omitted, text, correlation, topics, stars, shown, dates)


def _lay_out(chosen: DrawnParts, text: bool) -> tuple[Topics, np.ndarray, float | None]:
    """The topics, the stars' disks, and how well the topics' distances follow their content."""
    ids, sizes, starts = chosen.topics, chosen.topic_sizes, chosen.cell_starts
    if len(ids) == 0:
        return Topics(ids, [], sizes, np.empty((0, 3)), ids, [], starts), np.empty((0, 3)), None
    cells = sums(unit_rows(chosen.vectors), chosen.row_starts)
    alike = cosines(sums(cells, starts), len(ids))
    radii = np.sqrt(sizes)
    points = place_topics(alike, radii)

    spans = list(map(slice, starts[:-1], starts[1:], strict=True))
    inner = in_threads(lambda span: place_stars(cells[span], chosen.cell_sizes[span]), spans)
    stars = np.vstack(list(inner))
    stars *= radii[owners(starts), None]
    stars[:, :2] += points[owners(starts)]

    labels = [
        captions.line(chosen.labels.get(topic), captions.LONGEST_TITLE)
        if text or size >= captions.FEWEST_LABELLED or topic == NO_TERMS
        else ""
        for topic, size in zip(ids.tolist(), sizes.tolist(), strict=True)
    ]
    minor = (ids == NO_TERMS) | ((sizes == 1) & (sizes[0] >= 10))
    hue = np.full(len(ids), GREY)
    hue[~minor] = hues(points[~minor], radii[~minor])
    disks = np.column_stack([points, radii])
    topics = Topics(ids, labels, sizes, disks, hue, _related(alike), starts)
    return topics, stars, rank_correlation(points, alike)


def _related(alike: np.ndarray) -> list[list[int]]:
    """For each topic, the few most like it."""
    nearest = np.argsort(-alike, axis=1)[:, : RELATED + 1].tolist()
    return [
        [j for j in row if j != i and alike[i, j] > 0][:RELATED] for i, row in enumerate(nearest)
    ]
