"""Stars beside every baseline, against known labels (the paper's Figures 3 to 5)."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

import numpy as np

from graphstar.baselines.grouping import Grouping
from graphstar.baselines.space import Space
from graphstar.evaluation.agreement import ari, bcubed, nmi
from graphstar.evaluation.best_cluster import best_clusters
from graphstar.evaluation.contenders import CONTENDERS, PARTITIONING, STAR, TOPICS
from graphstar.evaluation.outcome import (
    Bars,
    ExperimentOutcome,
    Lines,
    ResultTable,
    Row,
    mean_rows,
    method_bars,
    with_means,
)
from graphstar.evaluation.study import Study
from graphstar.pipeline.clustering import cluster
from graphstar.pipeline.linking import link
from graphstar.progress import progress

_BEST = (
    "Each label takes the cluster of lowest E from all of a method's settings, so these are best "
    "cases. p and r are means over the labels, E is computed from them, and mean_E is the mean of "
    "the labels' own E. Lower E is better. tried counts clusters, repeats included."
)
_DEFAULTS = (
    "What a user with no labels gets, scored on the documents that have one label. Higher is "
    "better. Seconds are processor time from vectors to groups, similarities included."
)


def compare(studies: Sequence[Study]) -> ExperimentOutcome:
    """Score each method's best cluster for each label, and its result with no options."""
    best, defaults = [], []
    per_label: dict[str, list[float]] = {name: [] for name in CONTENDERS}
    for study in studies:
        truth, space = study.truth, Space(study.clustering)
        shared = _shared_seconds(space)
        with progress("Comparing methods", len(CONTENDERS)) as advance:
            for name, contender in CONTENDERS.items():
                seconds, grouping = _timed(partial(contender.default, space))
                swept = contender.sweep(space, truth.shape[1])
                found = best_clusters(truth, chain(swept, grouping.groups))
                per_label[name] += found.e.tolist()
                row = {"collection": study.name, "method": name}
                best.append(row | found.summary() | {"tried": found.tried})
                scores = _agreement(study, grouping, contender.overlaps)
                defaults.append(row | scores | {"seconds": seconds + shared[contender.needs]})
                advance(1)
    e = {name: np.array(values) for name, values in per_label.items()}
    return ExperimentOutcome(
        "Clustering",
        [_head_to_head(e, STAR, rival) for rival in ("single", "average")] + [_leader(defaults)],
        [
            ResultTable("best-cluster", "The best cluster for each label", _BEST, with_means(best)),
            ResultTable("defaults", "With no options", _DEFAULTS, with_means(defaults)),
        ],
        [
            _ranked("Best cluster for each label", "mean E (lower is better)", best, "mean_E", 1),
            _ranked("With no options", "BCubed F1 (higher is better)", defaults, "bcubed", -1),
            *(_label_by_label(e, rival) for rival in ("single", "average")),
        ],
    )


def _shared_seconds(space: Space) -> dict[str | None, float]:
    """The time for the similarities that several methods use, once every kernel is loaded."""
    found = space.clustering
    few = Space(cluster(["oil price", "oil price rise", "cup final"]))
    for contender in CONTENDERS.values():
        contender.default(few)
    return {
        "edges": _timed(lambda: link(found.corpus, found.settings, found.linked.vocabulary))[0],
        "pairs": _timed(lambda: space.pairs)[0],
        None: 0.0,
    }


def _timed[Result](work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def _agreement(study: Study, grouping: Grouping, overlaps: bool) -> Row:
    rows = np.flatnonzero(np.diff(study.truth.indptr) == 1)
    scores: Row = dict.fromkeys(("bcubed", "nmi", "ari"))
    if len(rows) and not overlaps:
        both = study.truth[rows].indices, grouping.labels[rows]
        scores = {"bcubed": bcubed(*both).f1, "nmi": nmi(*both), "ari": ari(*both)}
    return {"groups": len(grouping.groups), **scores}


def _head_to_head(e: dict[str, np.ndarray], ours: str, rival: str) -> str:
    """A sentence that says for how many labels each of two methods has the better cluster."""
    gap = (e[ours] - e[rival]).round(9)
    return (
        f"Of {len(gap):,} labels, {ours} has the better cluster for {(gap < 0).sum():,} and "
        f"{rival} link for {(gap > 0).sum():,}; their mean E over all labels is "
        f"{e[ours].mean():.3f} and {e[rival].mean():.3f}."
    )


def _leader(rows: list[Row]) -> str:
    scores = {row["method"]: row["bcubed"] for row in mean_rows(rows) if row["bcubed"]}
    if not scores:
        return "No document has exactly one label, so BCubed, NMI and ARI are left out."
    leader = max(scores, key=scores.__getitem__)
    return f"With no options, the highest BCubed F1 is {scores[leader]:.3f} ({leader})."


def _ranked(title: str, label: str, rows: list[Row], column: str, sign: int) -> Bars:
    means = sorted(mean_rows(rows), key=lambda row: sign * (row[column] or 0))
    return method_bars(title, label, means, column)._replace(marked=(STAR, PARTITIONING, TOPICS))


def _label_by_label(e: dict[str, np.ndarray], rival: str) -> Lines:
    order = np.argsort(e[PARTITIONING], kind="stable")
    x, name = np.arange(1, len(order) + 1), f"{rival} link"
    return Lines(
        f"Partitioning star and {name}, label by label",
        "labels, in the order of the star's E",
        "E (lower is better)",
        {PARTITIONING: (x, e[PARTITIONING][order]), name: (x, e[rival][order])},
        dots=(name,),
    )
