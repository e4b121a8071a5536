"""Compares a stored graph with what its vectors imply."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from graphstar.files.values import brief
from graphstar.mirror.plain import PlainVectors, plain_cover
from graphstar.mirror.stored import StoredGraph

TOLERANCE = 1e-6  # A similarity may fall short of the threshold by this much.
ROUNDING = 1e-9  # Two correct float64 sums may differ by this much.
SAMPLED_ABOVE, SAMPLE = 100_000, 2_000
EXAMPLES = 10


@dataclass
class Report:
    """What ``verify`` found. A report is true if nothing is wrong.

    Attributes
    ----------
    documents, edges : int
        How many are stored.
    stars : int
        How many stars the stored vectors give.
    sampled : int or None
        How many documents were searched for missing edges, if not all of them were.
    counts : Counter of str
        The number of problems of each kind.
    problems : list of str
        Up to ten examples of each kind.

    Examples
    --------
    >>> Report(documents=3, edges=1, counts=Counter({"missing edge": 1})).ok
    False
    """

    documents: int
    edges: int
    stars: int = 0
    sampled: int | None = None
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether the stored graph, stars and topics are all as they should be."""
        return not self.counts

    def __bool__(self) -> bool:
        return self.ok

    def _note(self, kind: str, detail: str) -> None:
        """Count a problem, and keep it if it is among the first of its kind."""
        self.counts[kind] += 1
        if self.counts[kind] <= EXAMPLES:
            self.problems.append(f"{kind}: {detail}")

    def _expect(self, kind: str, subject: str, stored: Any, right: Any) -> None:
        """Note a problem if a stored value differs from the right one by more than rounding."""
        close = (
            isinstance(stored, float)
            and isinstance(right, float)
            and abs(stored - right) <= ROUNDING
        )
        if stored != right and not close:
            self._note(
                kind, f"{brief(subject)} has {brief(stored)}, and should have {brief(right)}"
            )


def validate(
    stored: StoredGraph,
    vectors: Any,
    threshold: float,
    measure: str,
    groups: Sequence[Mapping[str, Any]],
    claims: Mapping[str, int],
    *,
    full: bool = False,
    formers: Sequence[tuple[Any, float, str]] = (),
) -> Report:
    """Check edges, weights, copies, degrees, marks, home stars, topics and the header's ``claims``.

    During a refit, a pair may still follow one of the ``formers``: vectors, threshold, measure.
    Memory is proportional to the vectors plus the edges.
    """
    report, ids = Report(len(stored.ids), len(stored.a)), stored.ids
    plain = PlainVectors(vectors, measure)
    carrier = plain.first_copies()
    earlier = [(PlainVectors(rows, how), _least(cut)) for rows, cut, how in formers]
    edges = _true_edges(stored, plain, carrier, _least(threshold), earlier, full, report)
    degrees, stars = plain_cover(carrier, edges)
    for row, (key, marks, first) in enumerate(
        zip(ids, stored.marks, carrier.tolist(), strict=True)
    ):
        node = stars.nodes[first]
        center = node["center"] and row == first
        report.stars += center
        report._expect("duplicate link", key, marks.carriers, [] if row == first else [ids[first]])
        report._expect("degree", key, marks.degree, degrees[row])
        report._expect("center mark", key, marks.center, center)
        report._expect("StarCenter label", key, marks.labelled, center)
        report._expect("home star", key, marks.star, ids[node["home"]])
        report._expect("similarity to the home star", key, marks.similarity, node["similarity"])
        report._expect("topic link", key, marks.topics, [marks.topic])
    _check_tree(stored, groups, report)
    for name, right in (("documents", len(ids)), ("edges", edges.nnz // 2)):
        report._expect(f"count of {name}", "the collection", claims[name], right)
    return report


def _least(threshold: float) -> float:
    return max(threshold - TOLERANCE, 1e-12)


def _check_tree(stored: StoredGraph, groups: Sequence[Mapping[str, Any]], report: Report) -> None:
    """Each document's path must run up the links from its subtopic, and the sizes must add up."""
    linked = {group["id"]: group["parents"] for group in groups}
    counted: Counter[int] = Counter()
    for key, marks in zip(stored.ids, stored.marks, strict=True):
        topics = [parent for part in marks.subtopics for parent in linked.get(part, ())]
        areas = [parent for part in marks.topics for parent in linked.get(part, ())]
        report._expect("subtopic link", key, topics, [marks.topic])
        report._expect("topic path", key, marks.topic_path, [*areas, marks.topic, *marks.subtopics])
        counted.update([*areas, *marks.topics, *marks.subtopics])
    for group in groups:
        layer, size = group["layer"], counted[group["id"]] or "been deleted"
        subject, parent = f"{layer} {group['id']}", group["parent"]
        report._expect(f"{layer} size", subject, group["size"], size)
        report._expect("parent link", subject, group["parents"], [parent] * (layer != "area"))


def _true_edges(
    stored: StoredGraph,
    plain: PlainVectors,
    carrier: np.ndarray,
    least: float,
    earlier: list[tuple[PlainVectors, float]],
    full: bool,
    report: Report,
) -> sparse.csr_array:
    """The right edges between carriers, as a symmetric matrix. Notes how the stored ones differ."""
    count = len(carrier)

    def note(kind: str, keys: np.ndarray, detail: Any = lambda i: "") -> None:
        for i, key in enumerate(keys[:EXAMPLES].tolist()):
            a, b = (brief(stored.ids[end]) for end in divmod(key, count))
            report._note(kind, f"{a} and {b}{detail(i)}")
        if len(keys) > EXAMPLES:
            report.counts[kind] += len(keys) - EXAMPLES

    all_keys = stored.a.astype(np.int64) * count + stored.b
    keys, first, times = np.unique(all_keys, return_index=True, return_counts=True)
    note("repeated edge", keys[times > 1])
    a, b, weights = stored.a[first], stored.b[first], stored.weights[first]
    true = plain.similarities(a, b)
    reaches = true >= least - ROUNDING
    for former, former_least in earlier:
        was = former.similarities(a, b)
        stands = (was >= former_least - ROUNDING) & (abs(weights - was) <= ROUNDING)
        true, reaches = np.where(stands, was, true), reaches | stands
    belongs = reaches & (a != b) & (carrier[a] == a) & (carrier[b] == b)
    note("extra edge", keys[~belongs], lambda i: f" are linked, at {true[~belongs][i]:.6g}")
    wrong = belongs & ~(abs(weights - true) <= ROUNDING)
    note(
        "weight",
        keys[wrong],
        lambda i: f" have {weights[wrong][i]:.9g}, and should have {true[wrong][i]:.9g}",
    )
    # A right weight is kept as stored, so that rounding cannot break a tie another way.
    found_keys, found_weights = [keys[belongs]], [np.where(wrong, true, weights)[belongs]]

    some = among = np.flatnonzero((carrier == np.arange(count)) & (plain.squares > 0))
    if count > SAMPLED_ABOVE and not full:
        some = np.random.default_rng().choice(among, min(SAMPLE, len(among)), replace=False)
        report.sampled = len(some)
    present = np.append(keys, count * count)
    for low, high in plain.close_pairs(some, among, least):
        absent = np.unique(low * count + high)
        absent = absent[present[present.searchsorted(absent)] != absent]
        for former, former_least in earlier:
            was = former.similarities(absent // count, absent % count)
            absent = absent[was >= former_least + ROUNDING]
        similarity = plain.similarities(absent // count, absent % count)
        found_keys.append(absent[similarity >= least + ROUNDING])
        found_weights.append(similarity[similarity >= least + ROUNDING])
    missing = np.unique(np.concatenate([keys[:0], *found_keys[1:]]))
    note("missing edge", missing)

    keys, first = np.unique(np.concatenate(found_keys), return_index=True)
    ends = (end.astype(np.int32) for end in np.divmod(keys, max(1, count)))
    upper = sparse.csr_array((np.concatenate(found_weights)[first], tuple(ends)), (count, count))
    return upper + upper.T
