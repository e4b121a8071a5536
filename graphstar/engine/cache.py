"""Keeps a process's state up to date: from memory, from a snapshot, or else from Neo4j."""

import math
import time
from contextlib import suppress

from graphstar.engine import snapshot
from graphstar.engine.catching_up import Everything, Gap
from graphstar.engine.plan import BehindError
from graphstar.engine.state import Stamp, State
from graphstar.progress import counted, log
from graphstar.store.address import snapshot_path
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import Header
from graphstar.store.reader import Reader

# A collection, or a lag, of fewer documents than this is quicker to read than to save.
WORTH_SAVING = 200
SLOW_TO_READ = 20_000
# Under the lock, at most so many documents are read, and so many documents' worth is computed.
READ_LOCKED, COMPUTED_LOCKED = 5_000, 600
SAVING_SHARE = 0.1  # of its time, that a process which keeps writing spends on snapshots


class Cache:
    """The state of one collection in this process."""

    def __init__(self) -> None:
        self.state: State | None = None
        self.is_impatient = False  # whether to catch up under the lock, however much that takes
        self._lack: Gap | Everything | None = None  # what has been read, and not yet worked in
        self._unsaved = 0.0  # documents by which the snapshot lags
        self._erased = 0  # removed rows that the snapshot is known to be without
        self._rested = 0.0  # when saving again would take no more than its share of the time

    def fetch(self, stored: Reader) -> None:
        """Under the lock, read what the state lacks. Raises ``BehindError`` if that is much."""
        header = stored.header
        if self.shows(header):
            self._lack = None
        elif not (self._lack and self._lack.header == header):
            self._lack = None
            self._lack = Gap.read(self.state, stored, READ_LOCKED) if self.state else None
            if self._lack is None and header.documents > WORTH_SAVING:
                raise BehindError
            self._lack = self._lack or Everything.read(stored)

    def current(self, stored: Reader) -> State:
        """The state that shows what is stored. Raises ``BehindError`` rather than keep the lock."""
        if stored.locked:
            self.fetch(stored)
            if self._lack and self._lack.effort() > COMPUTED_LOCKED and not self.is_impatient:
                raise BehindError
        self.advance()
        if not (self.state and self.shows(stored.header)):
            raise BehindError
        return self.state

    def read(self, stored: Reader) -> Gap | Everything | None:
        """What the state lacks, however much it is."""
        if self.shows(stored.header):
            return None
        if self.state and (gap := Gap.read(self.state, stored)):
            return gap
        if stored.header.documents > SLOW_TO_READ:
            log.info(f"Reading {counted(stored.header.documents, 'document')} for a snapshot.")
        return Everything.read(stored)

    def advance(self, lack: Gap | Everything | None = None) -> bool:
        """Work in what has been read, and say whether there was anything."""
        lack, self._lack = lack or self._lack, None
        if lack is None:
            return False
        self.keep(lack.apply(self.state), lack.header)
        is_new = isinstance(lack, Everything)
        self._unsaved += math.inf if is_new else max(lack.effort(), 1)
        if is_new:
            self.save()
        return True

    def load(self, uid: str) -> bool:
        """Take the snapshot if it is later than the state, and say whether it was."""
        saved, own = snapshot.load(uid), self.state and self.state.stamp
        if not (saved and saved.stamp and saved.stamp.uid == uid):
            return False
        if own and own.uid == uid and own.commits >= saved.stamp.commits:
            return False
        self.state, self._lack, self._unsaved, self._erased = saved, None, 0, _dead(saved)
        return True

    def keep(self, state: State, header: Header) -> None:
        """Note that a state shows the collection under this header."""
        if self.state is None or state.cover is not self.state.cover:
            self._erased = -1
        state.stamp, self.state, self._lack = (
            Stamp(header.uid, header.commits, header.token),
            state,
            None,
        )

    def committed(self, state: State, change: ChangeSet) -> None:
        """Note that ``state`` shows the collection after a change that has been committed."""
        self.keep(state, change.header)
        # No other process could catch up from the log with a change that it does not list.
        is_far = change.logged is None or change.vocabulary is not None
        self._unsaved += (
            math.inf if is_far else len(change.logged or ()) + bool(change.pairs) * WORTH_SAVING
        )
        self.save(lag=math.inf)

    def save(self, lag: float = WORTH_SAVING) -> None:
        """Write the snapshot, if it is at least ``lag`` documents behind."""
        state, started = self.state, time.monotonic()
        if not (state and state.stamp and self._unsaved >= lag):
            return
        if state.hashes.size > WORTH_SAVING:
            snapshot.save(state, state.stamp.uid)
        else:
            _delete(state.stamp.uid)
        self._unsaved, self._erased = 0, _dead(state)
        self._rested = started + (time.monotonic() - started) / SAVING_SHARE

    def save_now_and_then(self) -> None:
        """Save a snapshot that lags or holds a removed document, unless one was saved just now."""
        if time.monotonic() >= self._rested:
            self.save(0 if self._holds_removed() else WORTH_SAVING)

    def erase(self) -> None:
        """Leave no removed document in the snapshot: by saving it, or else by deleting it."""
        if self._holds_removed():
            self.save_now_and_then()
        if self.state and self.state.stamp and self._holds_removed():
            _delete(self.state.stamp.uid)
            self._unsaved = max(self._unsaved, WORTH_SAVING)

    def lags(self) -> bool:
        """Whether the snapshot is worth saving before the process ends."""
        if self._holds_removed():
            self._unsaved = max(self._unsaved, WORTH_SAVING)
        return bool(self.state and self.state.stamp) and self._unsaved >= WORTH_SAVING

    def shows(self, header: Header | None) -> bool:
        """Whether the state is that of the collection under a header."""
        stamp = header and (header.uid, header.commits, header.token)
        return bool(stamp and self.state and self.state.stamp == stamp)

    def _holds_removed(self) -> bool:
        return self.state is not None and _dead(self.state) != self._erased


def _dead(state: State) -> int:
    return state.hashes.size - int(state.cover.copies.values.sum())


def _delete(uid: str) -> None:
    with suppress(OSError):
        snapshot_path(uid).unlink()
