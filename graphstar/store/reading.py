"""Reads a collection as one commit left it, with the lock taken only for moments."""

import time
from collections.abc import Callable
from typing import NamedTuple

from graphstar.store.connection import Statements
from graphstar.store.header import Header
from graphstar.store.locking import Held
from graphstar.store.looking import Gate, reader
from graphstar.store.reader import Reader
from graphstar.store.recording import Recording

# A read that a commit has overtaken is done again under the lock if it is within these.
BRIEF_SECONDS, BRIEF_ROWS = 0.3, 4_000
ROUNDS = 6  # of catching up with no lock, before a long read takes it for the rest
LONGEST_PAUSE = 60  # seconds

type Follow = Callable[[Reader], object]
"""Is called under the lock, with each commit that work is then run on."""


class Outcome[Result](NamedTuple):
    """What work with no lock came to. An error counts only if no commit came in between."""

    results: list[Result]
    error: Exception | None = None

    @staticmethod
    def of[Found](work: Callable[[Reader], Found], stored: Reader) -> Outcome[Found]:
        """Run the work."""
        try:
            return Outcome([work(stored)])
        except Exception as error:
            return Outcome([], error)

    def result(self) -> Result:
        """The result, unless there was an error to raise."""
        if self.error:
            raise self.error
        return self.results[0]


def begin(gate: Gate, follow: Follow, blank: Header | None = None) -> Header:
    """The header of a commit that has been written whole."""

    def work(source: Statements, held: Held) -> Header:
        gate.ask_for_grace(held)
        follow(reader(source, held.header))
        return held.header

    return gate.look(work, blank)


class Read[Result]:
    """Work that runs with no lock, on a recording.

    If commits came meanwhile, what they touched is read again under the lock, and the work runs
    once more on the recording alone. If they touched too much, big work is asked to hold still.
    """

    def __init__(self, gate: Gate, work: Callable[[Reader], Result], follow: Follow) -> None:
        self._gate, self._work, self._follow = gate, work, follow
        self._recording = Recording(gate.lock.unlocked)
        self._recorded = self._shown = begin(gate, follow)
        self._rounds, self._seconds = 0, 0.0
        self._is_whole = self._has_paused = False

    def result(self) -> Result:
        """The work's result."""
        recording, started = self._recording, time.monotonic()
        while True:
            recording.source, recording.missed = self._gate.lock.unlocked, False
            self._shown = self._recorded
            self._outcome = Outcome.of(self._work, reader(recording, self._shown))
            self._seconds = self._seconds or time.monotonic() - started
            if (self._is_whole and not recording.missed) or self._gate.look(self._settle):
                break
            self._rounds += 1
        if self._has_paused:
            self._gate.pause(0)
        return self._outcome.result()

    def _settle(self, source: Statements, held: Held) -> bool:
        """Whether the outcome stands. If not, the recording is made ready for another round."""
        recording, header = self._recording, held.header
        if header == self._shown:
            return True
        self._follow(reader(source, header))
        touched, recording.source = _touched(source, self._recorded, header), source
        is_brief = recording.seconds < BRIEF_SECONDS and len(recording) < BRIEF_ROWS
        is_last = is_brief or self._rounds >= ROUNDS
        self._is_whole = touched is not None and len(touched) < BRIEF_ROWS and not is_last
        if self._is_whole:
            recording.renew(touched or ())
        else:
            recording.forget(touched)
        self._recorded = header
        if is_last:
            self._outcome = Outcome([self._work(reader(recording, header, locked=True))])
        elif held.claimant and not self._is_whole:
            self._has_paused = True
            self._gate.pause(min(2 * self._seconds + 1, LONGEST_PAUSE))
        return is_last


def _touched(source: Statements, before: Header, after: Header) -> set[str] | None:
    """The documents whose nodes or edges have changed in between, if the log lists them."""
    if before == after:
        return set()
    if before.uid != after.uid or before.commits >= after.commits:
        return None
    lists = source.column("read/touched", since=before.commits + 1, until=after.commits)
    if len(lists) != after.commits - before.commits or None in lists:
        return None
    return {key for ids in lists for key in ids}
