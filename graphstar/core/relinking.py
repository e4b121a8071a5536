"""Takes a cover from one fit to the next a few edges at a time, with valid marks after each step.

A refit first gives every row its new vector, and keeps all edges. Each pair whose edge is then out
of date is judged again, once. Groups are named by the fingerprints of their vectors, which mean the
same in every process.
"""

import numpy as np

from graphstar.core import repair
from graphstar.core.duplicates import fingerprints
from graphstar.core.graph import Edges
from graphstar.core.growable import END, START, Directory, entries
from graphstar.core.index import DenseIndex, SparseIndex
from graphstar.core.online import NO_EDGES, NO_ROWS, CoverChange, OnlineCover
from graphstar.core.probe import SLACK
from graphstar.core.similarity import least_similarity, similarities
from graphstar.kernels import kernel
from graphstar.parallel import spans

NOTHING = CoverChange(NO_ROWS, NO_ROWS, None, NO_ROWS, NO_ROWS, NO_ROWS, NO_ROWS, NO_EDGES, NO_ROWS)


def take_index(
    cover: OnlineCover, index: SparseIndex | DenseIndex, prints: np.ndarray
) -> np.ndarray:
    """Give the rows other vectors, with these fingerprints, and leave the edges as they are.

    Returns the rows that have become copies or have ceased to be. They must be replaced at once.
    """
    living, groups = cover.living(), np.flatnonzero(cover.copies.values)
    groups = groups[prints[groups] != 0]
    _, places, counts = np.unique(prints[groups], return_inverse=True, return_counts=True)
    parted = cover.group(living[prints[living] != prints[cover.group(living)]])
    odd = np.union1d(groups[counts[places] > 1], parted)
    groups = np.setdiff1d(groups, odd)
    cover.index, cover.founders = index, Directory()
    cover.founders.put(prints[groups], groups)
    return living[np.isin(cover.group(living), odd)]


def groups_of(cover: OnlineCover, prints: np.ndarray) -> np.ndarray:
    """The living group that has each fingerprint, or -1."""
    groups = cover.founders.get(np.ascontiguousarray(prints).ravel()).astype(np.int64)
    groups[groups >= 0] = np.where(
        cover.copies.buffer[groups[groups >= 0]], groups[groups >= 0], -1
    )
    return groups.reshape(prints.shape)


def outdated_pairs(cover: OnlineCover, exact: OnlineCover, rank: np.ndarray) -> np.ndarray:
    """The fingerprints of the pairs that are not linked as in an ``exact`` cover of this fit.

    Groups that the other lacks are searched for. The pairs are in the order of their ``rank``, but
    all new weights come first: a step that adds or cuts edges moves marks all over the graph.
    """
    prints = fingerprints(cover.index.raw())
    here = groups_of(cover, fingerprints(exact.index.raw()))
    unknown = np.setdiff1d(
        np.flatnonzero(cover.copies.values * (prints != 0)), here[exact.copies.values > 0]
    )
    true, held = _all_edges(exact), _all_edges(cover)
    true = Edges(here[true.a], here[true.b], true.weight)
    true = true.take((true.a >= 0) & (true.b >= 0))
    true_keys, held_keys = _keys(true.a, true.b), _keys(held.a, held.b)
    _, i, j = np.intersect1d(true_keys, held_keys, assume_unique=True, return_indices=True)
    right = true.weight[i] == held.weight[j]
    parts = (
        np.delete(true_keys, i[right]),
        np.delete(held_keys, j),
        _keys(*pairs_at(cover, unknown).T),
    )
    pairs = _pairs(np.concatenate(parts))
    ranks, stays = np.sort(rank[pairs], axis=1), np.isin(_keys(*pairs.T), true_keys[i])
    return prints[pairs[np.lexsort((ranks[:, 1], ranks[:, 0], ~stays))]]


def pairs_at(cover: OnlineCover, groups: np.ndarray) -> np.ndarray:
    """Every pair with one of the ``groups`` that is linked, or perhaps should be."""
    which, others, _ = entries(cover.adjacency, groups)
    keys = [_keys(groups[which], others)]
    for span in spans(len(groups), cover.index.BLOCK):
        scores = cover.index.cosines(groups[span])
        which, others = np.nonzero(scores > max(cover.threshold - SLACK, 0))
        keys.append(_keys(groups[span][which], others))
    pairs = _pairs(np.concatenate(keys))
    return pairs[(pairs[:, 0] != pairs[:, 1]) & cover.copies.buffer[pairs].all(axis=1)]


def distinct_pairs(pairs: np.ndarray) -> np.ndarray:
    """Each pair once, less those that hold -1.

    >>> distinct_pairs(np.array([[4, 2], [2, 4], [-1, 3]])).tolist()
    [[2, 4]]
    """
    return _pairs(_keys(*pairs[(pairs >= 0).all(axis=1)].T))


def relink(cover: OnlineCover, pairs: np.ndarray) -> CoverChange:
    """Link some distinct pairs of groups as their vectors say, and repair the cover."""
    a, b = np.ascontiguousarray(pairs.T, np.int32)
    index, lists = cover.index, cover.adjacency
    weight = similarities(index.raw(), a, b, cover.measure, index.norms.values)
    weight[weight < least_similarity(cover.threshold)] = 0
    pool = lists.bounds.buffer, lists.targets.buffer, lists.values.buffer
    former = _set_weights(*pool, a, b, weight)
    _set_weights(*pool, b, a, weight)
    edges, differs = Edges(a, b, weight), weight != former
    made, changed = edges.take(differs & (former == 0)), edges.take(differs & (former > 0))
    cut = changed.take(changed.weight == 0)
    cover.add_edges(made)
    cover.edge_count -= len(cut.a)
    touched = np.unique(np.concatenate([*made[:2], *cut[:2]])).astype(np.int64)
    new_degree, new_home = repair.repair(cover.arrays(), touched)
    # Another weight can only give a satellite another home.
    is_center = cover.cells.buffer[:, repair.CENTER] > 0
    satellites = np.append(changed.a[is_center[changed.b]], changed.b[is_center[changed.a]])
    rehomed = repair.rehome(cover.arrays(), np.unique(satellites).astype(np.int64))
    made, changed = (Edges(cover.carrier(x), cover.carrier(y), w) for x, y, w in (made, changed))
    return NOTHING._replace(
        new_degree=new_degree, new_home=np.union1d(new_home, rehomed), edges=made, weights=changed
    )


def rewritten(cover: OnlineCover, groups: np.ndarray) -> CoverChange:
    """The change that writes all of some groups anew: their edges, their copies and their marks."""
    edges, members = cover.edges_and_rows(groups.astype(np.int64))
    copies = members[cover.carrier(members) != members]
    return NOTHING._replace(new_home=members, unlinked=members, edges=edges, copies=copies)


def made_exact(cover: OnlineCover, change: CoverChange) -> CoverChange:
    """An update, after which the older groups that its rows have joined are relinked too.

    Then a group's edges do not depend on whether a copy came before or after another one left.
    """
    joined = np.setdiff1d(cover.group(change.added), change.added)
    later = relink(cover, pairs_at(cover, joined)) if len(joined) else NOTHING
    if not any(len(edges.a) for edges in (later.edges, later.weights)):
        return change
    again = rewritten(cover, joined)
    ends = np.stack([cover.group(change.edges.a), cover.group(change.edges.b)])
    others = change.edges.take(~np.isin(ends, joined).any(axis=0))
    return change._replace(
        new_degree=np.union1d(change.new_degree, later.new_degree),
        new_home=np.unique(np.concatenate([change.new_home, later.new_home, again.new_home])),
        unlinked=np.union1d(change.unlinked, again.unlinked),
        edges=Edges.concatenate([others, again.edges]),
        copies=np.union1d(change.copies, again.copies),
        bereft=np.concatenate([change.bereft, *later.weights[:2]]),
    )


def _all_edges(cover: OnlineCover) -> Edges:
    groups = np.flatnonzero(cover.copies.values)
    which, others, weights = entries(cover.adjacency, groups)
    edges = Edges(groups[which], others, weights)
    return edges.take((edges.a < others) & (cover.copies.buffer[others] > 0))


def _keys(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)


def _pairs(keys: np.ndarray) -> np.ndarray:
    keys = np.sort(keys)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


@kernel()
def _set_weights(
    bounds: np.ndarray,
    targets: np.ndarray,
    values: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Set the weights of the edges that exist, where 0 deletes one. Return the former weights."""
    former = np.zeros(len(a))
    for i, row in enumerate(a):
        for at in range(bounds[row, START], bounds[row, END]):
            if targets[at] == b[i]:
                former[i], values[at] = values[at], weights[i]
                if weights[i] == 0:
                    bounds[row, END] -= 1
                    targets[at], values[at] = targets[bounds[row, END]], values[bounds[row, END]]
                break
    return former
