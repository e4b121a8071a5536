"""Kernels that bring a star cover up to date after rows have come and gone.

Rows with one vector form a *group*, numbered by the row that founded it. The graph joins groups.
Rows and groups that are gone stay in the arrays, and are skipped.
"""

from typing import Any, NamedTuple

import numpy as np

from graphstar.core.growable import END, START
from graphstar.kernels import kernel

# The columns of Board.cells. The first three describe a row, the others a group.
GROUP, ALIVE, NEXT, CARRIER, DEGREE, CENTER, HOME, FLAGS = range(8)
# The bits of FLAGS, all clear between calls.
SEEN, QUEUED, NEW_DEGREE, NEW_HOME, MOVED = 1, 2, 4, 8, 16

_wide: Any = np.int64  # lists and heaps hold one type of integer


class Board(NamedTuple):
    """The arrays that the kernels work on."""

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
    board: Board, removed: np.ndarray, first: int, last: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Take ``removed`` out of their groups and put rows ``first`` to ``last`` into theirs.

    Returns the groups touched, their former carriers (-1 for a new group) and the edges lost.
    """
    cells, copies = board.cells, board.copies
    touched = [0][:0]
    for row in removed:
        cells[row, ALIVE] = 0
        _note(cells, touched, cells[row, GROUP])
    for row in range(first, last):
        group = cells[row, GROUP]
        cells[row, ALIVE], cells[row, NEXT], cells[row, CARRIER], cells[row, HOME] = 1, -1, -1, -1
        if group != row:
            cells[row, NEXT], cells[group, NEXT] = cells[group, NEXT], row
        _note(cells, touched, group)
    former, lost = np.empty(len(touched), np.int64), 0
    for i, group in enumerate(touched):
        former[i], cells[group, CARRIER], cells[group, FLAGS] = cells[group, CARRIER], -1, 0
        members = _members(cells, group)
        copies[group] = len(members)
        for row in members:
            if cells[group, CARRIER] < 0 or _precedes(board, row, cells[group, CARRIER]):
                cells[group, CARRIER] = row
        if not members:
            lost += len(_neighbours(board, group))
    return np.array(touched), former, lost


@kernel()
def repair(board: Board, touched: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mend the cover around ``touched``; return the rows with a new degree, and with a new home.

    A group's mark depends on higher-ranked neighbours alone. So each group whose rank, or whose
    center's rank, has changed is visited in rank order, and a flip queues only lower ranks.
    """
    cells, copies = board.cells, board.copies
    seen = [0][:0]
    for group in touched:
        if copies[group]:
            _note(cells, seen, group)
        for at in _neighbours(board, group):
            _note(cells, seen, board.neighbours[at])
    for i in range(len(seen)):
        group = seen[i]
        degree = copies[group] - 1
        for at in range(board.bounds[group, START], board.bounds[group, END]):
            other = board.neighbours[at]
            degree += copies[other]
            if cells[group, CENTER] and copies[other]:
                _note(cells, seen, other)
        if degree != cells[group, DEGREE]:
            cells[group, DEGREE] = degree
            cells[group, FLAGS] |= NEW_DEGREE

    heap = [0][:0]
    for group in seen:
        _push(board, heap, group)
    while heap:
        group = _pop(board, heap)
        center = 1
        for at in range(board.bounds[group, START], board.bounds[group, END]):
            other = board.neighbours[at]
            if cells[other, CENTER] and copies[other] and _outranks(board, other, group):
                center = 0
                break
        if center != cells[group, CENTER]:
            cells[group, CENTER] = center
            for at in _neighbours(board, group):
                other = _wide(board.neighbours[at])
                _note(cells, seen, other)
                if _outranks(board, group, other):
                    _push(board, heap, other)

    new_degree, new_home = [0][:0], [0][:0]
    for group in seen:
        rehomed = _choose_home(board, group)
        if rehomed or cells[group, FLAGS] & NEW_DEGREE:
            for row in _members(cells, group):
                (new_home if rehomed else new_degree).append(row)
        cells[group, FLAGS] = 0
    return np.array(new_degree), np.array(new_home)


@kernel()
def carried(board: Board, moved: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The edges at the ``moved`` groups (as groups and pool positions), and those groups' rows."""
    cells = board.cells
    for group in moved:
        cells[group, FLAGS] = MOVED
    groups, positions, rows = [0][:0], [0][:0], [0][:0]
    for group in moved:
        rows.extend(_members(cells, group))
        for at in _neighbours(board, group):
            if board.neighbours[at] > group or not cells[board.neighbours[at], FLAGS]:
                groups.append(group)
                positions.append(at)
    for group in moved:
        cells[group, FLAGS] = 0
    return np.array(groups), np.array(positions), np.array(rows)


@kernel()
def _choose_home(board: Board, group: int) -> bool:
    cells = board.cells
    home, best = cells[group, CARRIER], 1.0
    if not cells[group, CENTER]:
        best = 0.0
        for at in range(board.bounds[group, START], board.bounds[group, END]):
            other = board.neighbours[at]
            if cells[other, CENTER] and board.copies[other]:
                center, weight = cells[other, CARRIER], board.weights[at]
                if weight > best or (weight == best and _precedes(board, center, home)):
                    home, best = center, weight
    changed = home != cells[group, HOME]
    cells[group, HOME], board.similarity[group] = home, best
    return changed


@kernel()
def _note(cells: np.ndarray, seen: list[int], group: int) -> None:
    if not cells[group, FLAGS] & SEEN:
        cells[group, FLAGS] |= SEEN
        seen.append(group)


@kernel()
def _members(cells: np.ndarray, group: int) -> list[int]:
    """A group's living rows. Dead ones are cut from its chain on the way."""
    members, last = [0][:0], _wide(group)
    row = last
    while row >= 0:
        if cells[row, ALIVE]:
            members.append(row)
            last = row
        else:
            cells[last, NEXT] = cells[row, NEXT]
        row = _wide(cells[row, NEXT])
    return members


@kernel()
def _neighbours(board: Board, group: int) -> list[int]:
    """The pool positions of a group's living neighbours."""
    span = range(board.bounds[group, START], board.bounds[group, END])
    return [at for at in span if board.copies[board.neighbours[at]]]


@kernel()
def _precedes(board: Board, a: int, b: int) -> bool:
    """Whether row ``a`` has the smaller id."""
    i, j = board.offsets[a], board.offsets[b]
    while i < board.offsets[a + 1] and j < board.offsets[b + 1]:
        if board.letters[i] != board.letters[j]:
            return board.letters[i] < board.letters[j]
        i, j = i + 1, j + 1
    return j < board.offsets[b + 1]


@kernel()
def _outranks(board: Board, a: int, b: int) -> bool:
    cells = board.cells
    if cells[a, DEGREE] != cells[b, DEGREE]:
        return cells[a, DEGREE] > cells[b, DEGREE]
    return _precedes(board, cells[a, CARRIER], cells[b, CARRIER])


# heapq cannot take this order, since ids of any length break its ties.
@kernel()
def _push(board: Board, heap: list[int], group: int) -> None:
    if board.cells[group, FLAGS] & QUEUED:
        return
    board.cells[group, FLAGS] |= QUEUED
    at = len(heap)
    heap.append(group)
    while at > 0 and _outranks(board, group, heap[(at - 1) // 2]):
        heap[at] = heap[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at] = group


@kernel()
def _pop(board: Board, heap: list[int]) -> int:
    top, last, at = heap[0], heap.pop(), 0
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        if child + 1 < len(heap) and _outranks(board, heap[child + 1], heap[child]):
            child += 1
        if _outranks(board, last, heap[child]):
            break
        heap[at], at = heap[child], child
    if heap:
        heap[at] = last
    return top
