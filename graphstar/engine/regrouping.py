"""What a regrouping starts from: the documents, their present places, names and former scales."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphstar.engine.state import State
from graphstar.layers import LAYERS, SUBTOPIC, TOPIC
from graphstar.pipeline.grouping import forms_of, members_of
from graphstar.pipeline.settings import Settings
from graphstar.store.header import Header
from graphstar.store.reader import Reader
from graphstar.topics.anchors import Anchor
from graphstar.topics.lineage import NO_GROUP, NO_TERMS
from graphstar.topics.tree import Members, Present, Start, Tree, arrange

REMEMBERED_SCALES = 4
_OUTSIDERS = 500


class Regrouping(NamedTuple):
    """All that finding the tree needs, so that it can be done outside the lock."""

    header: Header  # with the scale that is asked for
    groups: np.ndarray  # of copies, one for each member
    before: np.ndarray  # their paths
    members: Members
    present: Present
    anchored: dict[int, str]  # the anchors that are new
    scales: bytes | None  # the layouts to remember, if the scale changes

    @classmethod
    def of(
        cls, state: State, stored: Reader, header: Header, start: Start, arrived: Sequence[str] = ()
    ) -> Regrouping:
        """Leaving a scale remembers where the documents were, and coming back restores that.

        Documents that have just ``arrived`` were placed by a few votes, which is not held to.
        """
        rows, living = state.distinct(), state.cover.living()
        groups, settings = state.cover.group(rows), header.settings
        member = np.full(state.hashes.size, -1)
        member[groups] = np.arange(len(rows))
        days = state.days.buffer[living] if settings.dates else None
        forms = forms_of(state.counts.matrix(), rows)
        members = members_of(state.vectors(rows), forms, member[state.cover.group(living)], days)

        before, digests = state.paths(rows), state.digests.buffer[rows, 0]
        paths = np.where(before[:, [TOPIC]] == NO_TERMS, NO_GROUP, before)
        anchors, anchored = _anchors(state, stored, header)
        fresh = np.isin(rows, state.rows(arrived)) & (members.copies == 1)
        paths[_voted(paths, fresh, list(anchors))] = NO_GROUP
        for layer in range(len(LAYERS)) if start is Start.ANEW else ():
            # A rebuild mends whatever has been written into the paths by other means.
            known = [group["id"] for group in stored.groups([layer])]
            paths[~np.isin(paths[:, layer], known), layer] = NO_GROUP
        scales = None
        if stored.header.documents and _scale(settings) != _scale(stored.header.settings):
            layouts = _unpacked(stored.layouts())
            former = layouts.pop(_scale(settings), None)
            layouts[_scale(stored.header.settings)] = np.column_stack([digests, paths])
            scales = _packed(dict(list(layouts.items())[-REMEMBERED_SCALES:]))
            if former is not None:
                paths = _restored(former, digests, paths, list(anchors))
            start = Start.KEPT if former is not None and start is Start.REVISED else Start.ANEW
        next_id = max(header.next_topic, int(paths.max(initial=0)) + 1, state.sizes.size)
        present = Present(paths, digests, anchors, next_id, start)
        return cls(header, groups, before, members, present, anchored, scales)

    def tree(self) -> Tree:
        """The members' new places."""
        return arrange(self.members, self.header.level, self.header.wanted_topics, self.present)


def anchor_of(state: State, group: int) -> Anchor:
    """What a group is now, for it to be held to."""
    living = state.cover.living()
    inside = (state.paths(living) == group).any(axis=1)
    distinct = state.distinct()
    own = (state.paths(distinct) == group).any(axis=1)
    vectors = state.vectors(distinct[own]), state.vectors(distinct[~own][:_OUTSIDERS])
    return Anchor.of(np.unique(state.digests.buffer[living[inside], 0]), *vectors)


def _anchors(
    state: State, stored: Reader, header: Header
) -> tuple[dict[int, Anchor], dict[int, str]]:
    """A name that has no anchor, or one in the stems of another language, gets one now."""
    anchors, anchored = {}, {}
    for group, text in stored.anchors().items():
        if text is None or header.language != stored.header.language:
            text = anchored[group] = anchor_of(state, group).to_text()
        anchors[group] = Anchor.from_text(text)
    return anchors, anchored


def _voted(paths: np.ndarray, fresh: np.ndarray, named: list[int]) -> np.ndarray:
    """Those ``fresh`` rows that have joined an older topic, and no named group."""
    topics = paths[:, TOPIC] + 1
    older = 2 * np.bincount(topics, fresh) <= np.bincount(topics)
    return fresh & older[topics] & ~np.isin(paths, named).any(axis=1)


def _scale(settings: Settings) -> str:
    return f"{settings.level} {settings.wanted_topics} {settings.dates}"


def _restored(
    layout: np.ndarray, digests: np.ndarray, now: np.ndarray, named: list[int]
) -> np.ndarray:
    """The paths that a layout has for these documents. Those in a named group stay in it."""
    paths = np.full((len(digests), len(LAYERS)), NO_GROUP, np.int32)
    _, here, there = np.intersect1d(digests, layout[:, 0], return_indices=True)
    paths[here] = layout[there, 1:]
    held = np.isin(now, named)
    held[:, TOPIC] |= held[:, SUBTOPIC]
    return np.where(held, now, paths)


def _packed(layouts: dict[str, np.ndarray]) -> bytes:
    np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **layouts)
    return file.getvalue()


def _unpacked(data: bytes | None) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(data), allow_pickle=False)) if data else {}
