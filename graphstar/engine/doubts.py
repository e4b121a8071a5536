"""What an update would lose or double, and so has to be confirmed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphstar.engine.comparison import Comparison
from graphstar.engine.recognition import rows_with_content
from graphstar.engine.request import Request
from graphstar.engine.state import State
from graphstar.files.values import brief
from graphstar.interface import another_collection, option
from graphstar.progress import counted
from graphstar.store.header import Header
from graphstar.store.reader import Reader
from graphstar.text.counts import count_terms
from graphstar.text.overlap import FEW, is_bulk, same_heading, unrelated_rows
from graphstar.text.reading import Reading

SYNC_SHARE = 1 / 5  # of the collection, that a sync may remove without a question


class Doubt(NamedTuple):
    """A question about some ``ids``, and a ``remedy`` that would avoid it.

    The question is completed by the name of the collection.

    >>> Doubt("removal", ["a"], "Remove 1 of 2 documents from").remedy
    ''
    """

    kind: str
    ids: list[str]
    question: str
    remedy: str = ""


def doubts(
    state: State, request: Request, compared: Comparison, gone: np.ndarray, stored: Reader
) -> Iterator[Doubt]:
    """The doubts about adding the ``compared`` documents, while the rows ``gone`` are removed."""
    reading, size = request.reading, stored.header.documents
    if lost := _overwritten(state, reading, compared, stored):
        column = brief(reading.id_column(lost[0]))
        yield Doubt(
            "replacement",
            lost,
            f"Replace {counted(len(lost), 'text')} by unrelated ones with the same {column}, "
            f"such as {brief(lost[0])}, in",
            f"To keep both, give {option('id_field', '')} or {another_collection()}.",
        )
    if doubled := _doubled(state, reading, compared, gone, stored.header):
        yield Doubt(
            "doubling",
            doubled,
            f"Add {counted(len(doubled), 'text')} a second time, under other ids, to",
            f"To update them, give the ids that they were added with ({option('id_field')}).",
        )
    if len(gone) > (SYNC_SHARE * size if request.sync else 0):
        question = f"Remove {len(gone):,} of {counted(size, 'document')} from"
        yield Doubt("removal", state.names(gone), question)


def _overwritten(state: State, reading: Reading, compared: Comparison, stored: Reader) -> list[str]:
    """Ids whose text an unrelated one replaces: in bulk, or under a guessed id column."""
    known = compared.rows >= 0
    places = np.flatnonzero(known & ~compared.same[:, 0])
    new = [compared.documents[place] for place in places.tolist()]
    if len(new) < FEW and not any(reading.is_guessed(one.id) for one in new):
        return []
    counts = count_terms(new, stored.header.settings.analyzer)
    unrelated = unrelated_rows(
        state.counts.matrix()[compared.rows[places]], counts, state.vocabulary
    )
    suspects = {one.id: one for one, lost in zip(new, unrelated, strict=True) if lost}
    former = stored.documents(list(suspects))
    lost = [old.id for old in former if not same_heading(old, suspects[old.id])]
    bulk = is_bulk(len(lost), int(known.sum()), stored.header.documents)
    return lost if bulk else list(filter(reading.is_guessed, lost))


def _doubled(
    state: State, reading: Reading, compared: Comparison, gone: np.ndarray, header: Header
) -> list[str]:
    """New documents whose ids come from another column than ever, if most are here already."""
    if not header.documents:
        return []
    usual = header.held_columns.id[:1]
    places = [
        place
        for place in np.flatnonzero(compared.rows < 0).tolist()
        if (reading.id_column(compared.documents[place].id),) != usual
    ]
    if len(places) < 2:
        return []
    digests = compared.digests[places, 0]
    rows = np.setdiff1d(rows_with_content(state, digests.tolist()), np.append(gone, compared.rows))
    twice = np.isin(digests, state.digests.buffer[rows, 0])
    if len(set(digests[twice].tolist())) < max(2, len(set(digests.tolist())) / 2):
        return []
    return [compared.documents[place].id for place in np.array(places)[twice].tolist()]
