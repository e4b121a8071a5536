"""Brings a process's state up to date: from memory, from a snapshot, or else from Neo4j."""

import math

import numpy as np

from graphstar.core.online import CoverChange
from graphstar.engine import snapshot
from graphstar.engine.state import Stamp, State
from graphstar.layers import TOPIC
from graphstar.progress import counted, log
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import Header
from graphstar.store.reader import Reader

# A collection, or a lag, of fewer documents than this is quicker to read than to save.
WORTH_SAVING = 200
SLOW_TO_READ = 20_000


class Cache:
    """The state of one collection in this process."""

    def __init__(self) -> None:
        self.state: State | None = None
        self._unsaved = 0.0  # documents by which the snapshot lags

    def current(self, stored: Reader) -> State:
        """The state that shows what is stored."""
        header, state, self.state = stored.header, self.state, None
        if not (state and self._catch_up(state, stored)):
            state, self._unsaved = snapshot.load(header.uid), 0
            if not (state and self._catch_up(state, stored)):
                if header.documents > SLOW_TO_READ:
                    log.info(f"Reading {counted(header.documents, 'document')} for a snapshot.")
                state, self._unsaved = read_state(stored)[0], math.inf
        self._keep(state, header)
        return state

    def committed(self, state: State, change: ChangeSet) -> None:
        """Note that ``state`` shows the collection after a change that has been committed."""
        self._keep(state, change.header)
        self._unsaved += math.inf if change.logged is None else len(change.logged)
        # No other process could catch up from the log with a change that it does not list.
        self.save(lag=math.inf)

    def save(self, lag: float = WORTH_SAVING) -> None:
        """Write the snapshot, if it is at least ``lag`` documents behind."""
        state = self.state
        if state and state.stamp and self._unsaved >= lag and state.hashes.size > WORTH_SAVING:
            snapshot.save(state, state.stamp.uid)
            self._unsaved = 0

    def _keep(self, state: State, header: Header) -> None:
        state.stamp, self.state = Stamp(header.uid, header.commits, header.token), state

    def _catch_up(self, state: State, stored: Reader) -> bool:
        """Replay the changes since the state's commit, if the log allows it and they are few."""
        stamp, header = state.stamp, stored.header
        if stamp is None or stamp.uid != header.uid or stamp.commits > header.commits:
            return False
        if state.hashes.size > 3 * header.documents + SLOW_TO_READ:
            return False  # mostly rows of removed documents, which only a new state sheds
        if stamp.commits == header.commits:
            return stamp.token == header.token
        own, *later = stored.log(stamp.commits, header.commits) or [{}]
        if own.get("token") != stamp.token or len(later) != header.commits - stamp.commits:
            return False
        if any(entry["ids"] is None for entry in later):
            return False
        ids = list({key: None for entry in later for key in entry["ids"]})
        if len(ids) > max(WORTH_SAVING, header.documents // 3):
            return False
        if ids:
            _replay(state, ids, stored)
        state.make_room(header.next_topic)
        state.born.buffer[[topic for entry in later for topic in entry["born"] or ()]] = True
        self._unsaved += max(len(ids), len(later))
        return True


def read_state(stored: Reader) -> tuple[State, CoverChange]:
    """Compute the state from the stored vectors and fit, which beats reading the edges."""
    vocabulary = stored.vocabulary if stored.header.version else None
    return State.under_fit(stored.arrays(), stored.header, vocabulary, stored.groups([TOPIC]))


def _replay(state: State, ids: list[str], stored: Reader) -> None:
    """The cover is unique, so only the net change matters, not the steps that led to it."""
    now = stored.arrays(ids)
    rows = state.rows(now.corpus.ids)
    same = (rows >= 0) & (state.digests.buffer[rows, 0] == now.digests[:, 0])
    outdated = np.setdiff1d(state.rows(ids), np.append(rows[same], -1))
    state.update(outdated, now.take(np.flatnonzero(~same)), math.inf)
    rows = state.rows(now.corpus.ids)
    state.digests.buffer[rows] = now.digests
    state.days.buffer[rows] = now.days
    state.group_paths.buffer[state.cover.group(rows)] = now.paths
    state.count_groups()
