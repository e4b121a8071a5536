"""Gives new documents their places in the tree, by the votes of their nearest ones."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from graphstar.core.probe import Nearest
from graphstar.engine.state import State
from graphstar.layers import AREA, SUBTOPIC, TOPIC
from graphstar.pipeline.grouping import forms_of
from graphstar.store.header import Header
from graphstar.topics.lineage import NO_GROUP, NO_TERMS
from graphstar.topics.timing import Pace
from graphstar.topics.voting import least_cosine, vote


def place_founded(
    state: State, header: Header, founded: np.ndarray, nearest: Nearest, leavers: Mapping[int, int]
) -> Header:
    """Place the rows whose vectors are new. Return the header with the ids that this took."""
    held, next_id = state.group_paths.buffer, header.next_topic
    least = least_cosine(header.threshold, header.settings.dense)
    cosines, days = nearest.cosines, state.days.buffer
    if header.date_weight:
        pace = Pace(header.event_days, header.date_weight)
        cosines = cosines * np.sqrt(pace.discount(np.abs(days[nearest.rows] - days[founded, None])))
    forms = forms_of(state.counts.matrix(), founded) if header.templates else founded * 0
    examples = _examples(state, int(founded.min())) if forms.any() else {}
    for row, form, others, near in zip(founded, forms.tolist(), nearest.rows, cosines, strict=True):
        if form and examples.setdefault(form, row) != row:
            held[row] = held[examples[form]]
        elif path := vote(held[others].tolist(), near.tolist(), least):
            held[row] = path
        # A rewritten document that was alone in its topic keeps it, and so its name.
        elif (own := int(held[row, TOPIC])) <= NO_TERMS or state.sizes.buffer[own] > leavers[own]:
            area = held[others[0], AREA] if others[0] >= 0 else next_id + 2
            held[row] = area, next_id, next_id + 1
            next_id += 2 + (others[0] < 0)
    return header if next_id == header.next_topic else replace(header, next_topic=int(next_id))


def place_empty(state: State, header: Header, rows: np.ndarray) -> Header:
    """Put those of the rows that have no terms in topic 0, which has its own area and subtopic."""
    empty = rows[state.cover.is_empty(rows)]
    if not len(empty):
        return header
    if not header.blank:
        first = header.next_topic
        header = replace(header, blank=(first, first + 1), next_topic=first + 2)
    state.group_paths.buffer[empty] = header.blank[0], NO_TERMS, header.blank[1]
    return header


def _examples(state: State, before: int) -> dict[int, int]:
    """For each form, the group of an earlier document that has it."""
    rows = state.cover.living()
    rows = rows[(rows < before) & (state.paths(rows)[:, SUBTOPIC] != NO_GROUP)]
    forms, firsts = np.unique(forms_of(state.counts.matrix(), rows), return_index=True)
    return dict(zip(forms.tolist(), state.cover.group(rows[firsts]).tolist(), strict=True))
