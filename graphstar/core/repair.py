"""Kernels that bring a star cover up to date after rows have come and gone.

Rows with one vector form a *group*, numbered by the row that founded it. The graph joins groups.
Rows and groups that are gone stay in the arrays, and are skipped.
"""

from typing import Any, NamedTuple

import numpy as np

from graphstar.core.growable import END, START
from graphstar.kernels import kernel

# The columns of CoverArrays.cells. The first three describe a row, the others a group.
GROUP, ALIVE, NEXT, CARRIER, DEGREE, CENTER, HOME, FLAGS = range(8)
# The bits of FLAGS, all clear between calls.
SEEN, QUEUED, NEW_DEGREE, MOVED = 1, 2, 4, 8

_int64: Any = np.int64  # A list in Numba holds integers of a single type.
# Below, ``[0][:0]`` is an empty list whose type Numba can infer.


class CoverArrays(NamedTuple):
    """The state of an ``OnlineCover`` as plain arrays, which is what kernels can take.

    ``cells`` has the columns named above. ``copies`` counts each group's living rows, and
    ``similarity`` is a group's similarity to its home center. ``bounds`` says where a group's edges
    lie in ``neighbours`` and ``weights``, and ``offsets`` where a row's id lies in ``letters``.
    """

    cells: np.ndarray
    copies: np.ndarray
    similarity: np.ndarray
    bounds: np.ndarray
    neighbours: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray
    letters: np.ndarray


@kernel()
def regroup(
    arrays: CoverArrays, removed: np.ndarray, first: int, last: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Take ``removed`` out of their groups and put rows ``first`` to ``last`` into theirs.

    Returns the groups touched, their former carriers (-1 for a new group) and the edges lost.
    """
    cells, copies = arrays.cells, arrays.copies
    touched = [0][:0]
    for row in removed:
        cells[row, ALIVE] = 0
        _add_once(cells, touched, cells[row, GROUP])
    for row in range(first, last):
        group = cells[row, GROUP]
        cells[row, ALIVE], cells[row, NEXT], cells[row, CARRIER], cells[row, HOME] = 1, -1, -1, -1
        if group != row:
            cells[row, NEXT], cells[group, NEXT] = cells[group, NEXT], row
        _add_once(cells, touched, group)
    former, lost = np.empty(len(touched), np.int64), 0
    for i, group in enumerate(touched):
        former[i], cells[group, CARRIER], cells[group, FLAGS] = cells[group, CARRIER], -1, 0
        members = _members(cells, group)
        copies[group] = len(members)
        for row in members:
            if cells[group, CARRIER] < 0 or _precedes(arrays, row, cells[group, CARRIER]):
                cells[group, CARRIER] = row
        if not members:
            lost += len(_neighbours(arrays, group))
    return np.array(touched), former, lost


@kernel()
def repair(arrays: CoverArrays, touched: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Repair the cover around ``touched``. Return the rows with a new degree, and with a new home.

    Whether a group is a center depends only on its neighbours of higher rank. So the groups whose
    rank, or whose center's rank, has changed are visited in order of rank, and a group that gains
    or loses its center mark queues only its neighbours of lower rank.
    """
    cells, copies = arrays.cells, arrays.copies
    seen = [0][:0]
    for group in touched:
        if copies[group]:
            _add_once(cells, seen, group)
        for at in _neighbours(arrays, group):
            _add_once(cells, seen, arrays.neighbours[at])
    for i in range(len(seen)):
        group = seen[i]
        degree = copies[group] - 1
        for at in range(arrays.bounds[group, START], arrays.bounds[group, END]):
            other = arrays.neighbours[at]
            degree += copies[other]
            if cells[group, CENTER] and copies[other]:
                _add_once(cells, seen, other)
        if degree != cells[group, DEGREE]:
            cells[group, DEGREE] = degree
            cells[group, FLAGS] |= NEW_DEGREE

    heap = [0][:0]
    for group in seen:
        _push(arrays, heap, group)
    while heap:
        group = _pop(arrays, heap)
        center = 1
        for at in range(arrays.bounds[group, START], arrays.bounds[group, END]):
            other = arrays.neighbours[at]
            if cells[other, CENTER] and copies[other] and _outranks(arrays, other, group):
                center = 0
                break
        if center != cells[group, CENTER]:
            cells[group, CENTER] = center
            for at in _neighbours(arrays, group):
                other = _int64(arrays.neighbours[at])
                _add_once(cells, seen, other)
                if _outranks(arrays, group, other):
                    _push(arrays, heap, other)

    new_degree, new_home = [0][:0], [0][:0]
    for group in seen:
        rehomed = _choose_home(arrays, group)
        if rehomed or cells[group, FLAGS] & NEW_DEGREE:
            for row in _members(cells, group):
                (new_home if rehomed else new_degree).append(row)
        cells[group, FLAGS] = 0
    return np.array(new_degree), np.array(new_home)


@kernel()
def rehome(arrays: CoverArrays, groups: np.ndarray) -> np.ndarray:
    """Choose the homes of some groups again, and return the rows that this changes."""
    rows = [0][:0]
    for group in groups:
        if _choose_home(arrays, group):
            rows.extend(_members(arrays.cells, group))
    return np.array(rows)


@kernel()
def edges_and_rows(
    arrays: CoverArrays, moved: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The edges at the ``moved`` groups (as groups and pool positions), and those groups' rows."""
    cells = arrays.cells
    for group in moved:
        cells[group, FLAGS] = MOVED
    groups, positions, rows = [0][:0], [0][:0], [0][:0]
    for group in moved:
        rows.extend(_members(cells, group))
        for at in _neighbours(arrays, group):
            if arrays.neighbours[at] > group or not cells[arrays.neighbours[at], FLAGS]:
                groups.append(group)
                positions.append(at)
    for group in moved:
        cells[group, FLAGS] = 0
    return np.array(groups), np.array(positions), np.array(rows)


@kernel()
def _choose_home(arrays: CoverArrays, group: int) -> bool:
    """Set a group's home to its most similar center, and say whether that changed anything."""
    cells = arrays.cells
    home, best = cells[group, CARRIER], 1.0
    if not cells[group, CENTER]:
        best = 0.0
        for at in range(arrays.bounds[group, START], arrays.bounds[group, END]):
            other = arrays.neighbours[at]
            if cells[other, CENTER] and arrays.copies[other]:
                center, weight = cells[other, CARRIER], arrays.weights[at]
                if weight > best or (weight == best and _precedes(arrays, center, home)):
                    home, best = center, weight
    changed = home != cells[group, HOME] or best != arrays.similarity[group]
    cells[group, HOME], arrays.similarity[group] = home, best
    return changed


@kernel()
def _add_once(cells: np.ndarray, seen: list[int], group: int) -> None:
    if not cells[group, FLAGS] & SEEN:
        cells[group, FLAGS] |= SEEN
        seen.append(group)


@kernel()
def _members(cells: np.ndarray, group: int) -> list[int]:
    """A group's living rows. Removed rows are cut out of its linked list on the way."""
    members, last = [0][:0], _int64(group)
    row = last
    while row >= 0:
        if cells[row, ALIVE]:
            members.append(row)
            last = row
        else:
            cells[last, NEXT] = cells[row, NEXT]
        row = _int64(cells[row, NEXT])
    return members


@kernel()
def _neighbours(arrays: CoverArrays, group: int) -> list[int]:
    """The pool positions of a group's living neighbours."""
    span = range(arrays.bounds[group, START], arrays.bounds[group, END])
    return [at for at in span if arrays.copies[arrays.neighbours[at]]]


@kernel()
def _precedes(arrays: CoverArrays, a: int, b: int) -> bool:
    """Whether row ``a`` has the smaller id."""
    i, j = arrays.offsets[a], arrays.offsets[b]
    while i < arrays.offsets[a + 1] and j < arrays.offsets[b + 1]:
        if arrays.letters[i] != arrays.letters[j]:
            return arrays.letters[i] < arrays.letters[j]
        i, j = i + 1, j + 1
    return j < arrays.offsets[b + 1]


@kernel()
def _outranks(arrays: CoverArrays, a: int, b: int) -> bool:
    """Whether group ``a`` has the higher degree or, at equal degrees, the smaller id."""
    cells = arrays.cells
    if cells[a, DEGREE] != cells[b, DEGREE]:
        return cells[a, DEGREE] > cells[b, DEGREE]
    return _precedes(arrays, cells[a, CARRIER], cells[b, CARRIER])


# heapq cannot take this order, since ids of any length break its ties.
@kernel()
def _push(arrays: CoverArrays, heap: list[int], group: int) -> None:
    if arrays.cells[group, FLAGS] & QUEUED:
        return
    arrays.cells[group, FLAGS] |= QUEUED
    at = len(heap)
    heap.append(group)
    while at > 0 and _outranks(arrays, group, heap[(at - 1) // 2]):
        heap[at] = heap[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at] = group


@kernel()
def _pop(arrays: CoverArrays, heap: list[int]) -> int:
    top, last, at = heap[0], heap.pop(), 0
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        if child + 1 < len(heap) and _outranks(arrays, heap[child + 1], heap[child]):
            child += 1
        if _outranks(arrays, last, heap[child]):
            break
        heap[at], at = heap[child], child
    if heap:
        heap[at] = last
    return top
