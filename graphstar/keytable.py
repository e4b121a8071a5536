"""A hash table that numbers 64-bit keys in the order in which they are first seen."""

from dataclasses import dataclass, field

import numpy as np

from graphstar.kernels import kernel


@dataclass
class KeyTable:
    """Open addressing over two flat arrays, so that a table can be saved and memory-mapped."""

    keys: np.ndarray = field(default_factory=lambda: np.zeros(512, np.int64))
    cells: np.ndarray = field(default_factory=lambda: np.full(1024, -1, np.int32))
    size: int = 0

    def find(self, keys: np.ndarray) -> np.ndarray:
        """Each key's number, or -1."""
        numbers = np.empty(len(keys), np.int32)
        _look_up(self.keys, self.cells, self.size, keys, numbers, False)
        return numbers

    def intern(self, keys: np.ndarray) -> np.ndarray:
        """Each key's number; a new key takes the next one."""
        numbers = np.empty(len(keys), np.int32)
        done = 0
        while True:
            more, self.size = _look_up(
                self.keys, self.cells, self.size, keys[done:], numbers[done:], True
            )
            done += more
            if done == len(keys):
                return numbers
            larger = KeyTable(
                np.zeros(4 * self.size, np.int64), np.full(8 * self.size, -1, np.int32)
            )
            larger.intern(self.keys)
            self.keys, self.cells = larger.keys, larger.cells


def factorize(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order of appearance, and each key's position among them."""
    table = KeyTable()
    numbers = table.intern(np.ascontiguousarray(keys, np.int64))
    return table.keys[: table.size], numbers


@kernel()
def _look_up(
    known: np.ndarray,
    cells: np.ndarray,
    size: int,
    keys: np.ndarray,
    numbers: np.ndarray,
    insert: bool,
) -> tuple[int, int]:
    """Fill ``numbers`` until ``known`` is full; return how many were filled, and the new size."""
    mask = len(cells) - 1
    for i, key in enumerate(keys):
        cell = ((key * -7046029254386353131) >> 32) & mask
        while cells[cell] >= 0 and known[cells[cell]] != key:
            cell = (cell + 1) & mask
        if insert and cells[cell] < 0:
            if size == len(known):
                return i, size
            known[size] = key
            cells[cell] = size
            size += 1
        numbers[i] = cells[cell]
    return len(keys), size
