"""Gives a state the vectors of another fit, and leaves its edges to be relinked."""

import numpy as np

from graphstar.core.duplicates import fingerprints
from graphstar.core.growable import Column
from graphstar.core.index import SparseIndex
from graphstar.core.online import NO_ROWS
from graphstar.core.relinking import take_index
from graphstar.core.repair import ALIVE
from graphstar.engine.state import State
from graphstar.pipeline.settings import Settings
from graphstar.text.weights import Vocabulary, weigh


class Weighing:
    """The rows of a state under other weights. They can be prepared before the lock is taken."""

    def __init__(self, settings: Settings, vocabulary: Vocabulary, threshold: float) -> None:
        self.settings, self.vocabulary, self.threshold = settings, vocabulary, threshold
        self._start(None)

    def prepare(self, state: State) -> None:
        """Weigh the rows that the state has gained since the last call."""
        if self.settings.dense:
            return
        if state is not self._state or self._index is state.cover.index:
            self._start(state)
        cover, rows = state.cover, np.arange(self._prints.size, state.hashes.size)
        # A group's vector is in its founder's row, whose own terms may have been erased.
        inhabited = cover.copies.buffer[rows] > 0
        is_gone = cover.cells.buffer[rows, ALIVE] == 0
        counts = state.counts.matrix()[np.where(inhabited & is_gone, cover.carrier(rows), rows)]
        vectors = weigh(counts, self.vocabulary, binary=self.settings.weighting == "binary")
        prints = fingerprints(vectors)
        self._index.extend(vectors, inhabited & (prints != 0))
        self._prints.extend(prints)

    def apply(self, state: State) -> np.ndarray:
        """Change the state. Return the rows that must be replaced, as ``take_index`` does."""
        self.prepare(state)
        state.stamp, state.settings, state.vocabulary = None, self.settings, self.vocabulary
        state.cover.threshold, state.cover.measure = self.threshold, self.settings.measure
        if self.settings.dense:
            return NO_ROWS
        return take_index(state.cover, self._index, self._prints.values)

    def _start(self, state: State | None) -> None:
        self._state, self._index, self._prints = state, SparseIndex(), Column(np.int64)
