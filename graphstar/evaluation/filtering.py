"""Filtering: its measures, and the comparison in the paper's Table 2."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from graphstar.core.online import OnlineCover
from graphstar.document import Document
from graphstar.errors import InputError
from graphstar.evaluation.filter_runs import Trial, run_centroids, run_default, run_star, run_svm
from graphstar.evaluation.retrieval import online_cover
from graphstar.pipeline.clustering import cluster
from graphstar.pipeline.linking import link
from graphstar.pipeline.settings import Options
from graphstar.progress import progress

CENTROID_THRESHOLDS = np.r_[0.05:0.5:0.025, 0.5:0.96:0.05].round(3)
# STAR's thresholds, as shares of the way from the automatic one to 1.
STAR_STEPS = np.array([-0.04, 0, 0.07, 0.16, 0.3])
CUTS = np.arange(-16, 11) / 20
# The relevant documents that a topic needs for its own results to count as much as all topics'.
TRUST = 5


class Outcome(NamedTuple):
    """The counts by which a filter is scored. Each is a number, or an array with one for each run.

    Attributes
    ----------
    hits : ndarray
        How many relevant documents were accepted.
    false_alarms : ndarray
        How many irrelevant documents were accepted.
    relevant : ndarray
        How many documents are relevant.

    Examples
    --------
    >>> int(Outcome.of([1, 1, 0], [1, 0, 1]).false_alarms)
    1
    """

    hits: np.ndarray
    false_alarms: np.ndarray
    relevant: np.ndarray

    @classmethod
    def of(cls, accepted: ArrayLike, truth: ArrayLike, axis: int = 0) -> Outcome:
        """Count a filter's verdicts against the judgements.

        Parameters
        ----------
        accepted, truth : array-like of bool
            Whether each document was accepted, and whether it is relevant. They are broadcast.
        axis : int
            The axis along which the documents lie.

        Returns
        -------
        Outcome
            The counts, over that axis.

        Examples
        --------
        >>> found = Outcome.of([1, 1, 1, 0], [1, 1, 0, 1])
        >>> round(float(found.f), 3), int(found.utility(3, 2)), int(found.utility(4, 1))
        (0.667, 4, 7)
        """
        taken, wanted = np.broadcast_arrays(np.asarray(accepted, bool), np.asarray(truth, bool))
        return cls((taken & wanted).sum(axis), (taken & ~wanted).sum(axis), wanted.sum(axis))

    @property
    def f(self) -> np.ndarray:
        """The harmonic mean of precision and recall."""
        return 2 * self.hits / np.maximum(self.hits + self.false_alarms + self.relevant, 1)

    def utility(self, gain: int, loss: int) -> np.ndarray:
        """TREC's linear utility. Its F1 is ``utility(3, 2)``, and its F3 is ``utility(4, 1)``.

        Parameters
        ----------
        gain, loss : int
            What a relevant document earns if it is accepted, and what an irrelevant one costs.

        Returns
        -------
        ndarray
            The gains less the losses.

        Examples
        --------
        >>> int(Outcome.of([1, 1, 0], [1, 0, 1]).utility(3, 2))
        1
        """
        return gain * self.hits - loss * self.false_alarms


def filtering_experiment(
    documents: Sequence[Document],
    labels: Sequence[Sequence[str]],
    *,
    least: int | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> list[dict[str, Any]]:
    """Compare the filters on labelled documents, as the paper's Table 2 does.

    Documents are split by their field ``split``, which says ``train`` or ``test``, or else two to
    one at random. Term weights come from the training documents. Each topic's thresholds are chosen
    by filtering the last third of the training documents.

    Parameters
    ----------
    documents : sequence of Document
        The documents, such as ``read_documents`` returns.
    labels : sequence of sequence of str
        Each document's topics.
    least : int, optional
        How many test documents a topic needs in order to count. The default is 20, or as many as
        the third largest topic has if that is fewer.
    seed : int
        The seed of the random split and order.
    **options
        The options of ``graphstar.cluster``.

    Returns
    -------
    list of dict
        A row for each filter: ``method``, the number of ``topics``, and the means over them of
        ``F``, ``3R-2N``, ``4R-N`` and ``best-case F``. Only the last uses the thresholds that do
        best on the test documents.

    Raises
    ------
    InputError
        If there are fewer than 3 training documents, or no topic has enough test documents.

    Examples
    --------
    >>> texts = ["oil prices rise", "cup final tonight"] * 9
    >>> documents = [Document(str(n), f"{text} item{n}") for n, text in enumerate(texts)]
    >>> rows = filtering_experiment(documents, [["oil"], ["cup"]] * 9)
    >>> {row["method"]: row["F"] for row in rows}["default"]
    1.0
    """
    return compare_filters(*prepare_trial(documents, labels, least, seed, **options))


def compare_filters(trial: Trial, cover: OnlineCover) -> list[dict[str, Any]]:
    """The rows of ``filtering_experiment``, for a prepared trial."""
    validation = trial.validation_split()
    steps = (cover.threshold + STAR_STEPS * (1 - cover.threshold)).clip(0.05, 1)
    runs = []
    with progress("Filtering", 7) as advance:
        for part in (validation, trial):
            runs.append(run_centroids(part, CENTROID_THRESHOLDS))
            advance(1)
            runs[-1]["STAR"] = run_star(part, steps, cover.measure)
            advance(1)
            runs[-1]["linear SVM, tuned cut"] = _at_cuts(run_svm(part))
            advance(1)
        static, moving = run_default(trial, cover)
        svm_fed = _at_cuts(run_svm(trial, moving))
        advance(1)
    chosen = {name: _choose(run, validation) for name, run in runs[0].items()}
    rows = [_row(name, run, chosen[name], trial) for name, run in runs[1].items()]
    zero, tuned = int(np.abs(CUTS).argmin()), chosen["linear SVM, tuned cut"]
    return [
        *rows[:-1],
        _row("default", _at_cuts(static), zero, trial),
        _row("default, with feedback", _at_cuts(moving), zero, trial),
        _row("linear SVM", runs[1]["linear SVM, tuned cut"], zero, trial),
        rows[-1],
        _row("linear SVM, tuned cut, same feedback", svm_fed, tuned, trial),
    ]


def prepare_trial(
    documents: Sequence[Document],
    labels: Sequence[Sequence[str]],
    least: int | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> tuple[Trial, OnlineCover]:
    """The split documents' vectors and topics, and the cover of the training documents.

    With no ``least``, a topic needs 20 test documents, or else as many as the third largest has.
    """
    train, test = _split(documents, seed)
    sizes = Counter(chain.from_iterable({*labels[row]} for row in test))
    taught = {*chain.from_iterable(labels[row] for row in train)}
    sizes = Counter({topic: size for topic, size in sizes.items() if topic in taught})
    least = least or min([20, *(size for _, size in sizes.most_common(3))])
    topics = sorted((topic for topic, size in sizes.items() if size >= least), key=str)
    if len(train) < 3 or not topics:
        raise InputError(
            f"Filtering needs 3 training documents, and a label that one of them shares with "
            f"{least} test documents. Give more labelled documents."
        )
    found = cluster([documents[row] for row in train + test], **options)
    corpus = found.corpus.take(found.arrival)
    known = corpus.take(np.arange(len(train)))
    linked = link(known, found.settings)
    cover = online_cover(known, linked, found.settings)
    truth = np.array([[topic in labels[row] for topic in topics] for row in train + test])
    vectors = corpus.vectors(found.settings, linked.vocabulary)
    return Trial(corpus.ids, vectors, truth, len(train)), cover


def _split(documents: Sequence[Document], seed: int) -> tuple[list[int], list[int]]:
    """The training and the test rows.

    They are split by the field ``split`` and ordered by date, as far as the documents have those.
    Otherwise two thirds are drawn for training, and the order is random.
    """
    order = np.random.default_rng(seed).permutation(len(documents)).tolist()
    parts = [str(document.fields.get("split")).lower() for document in documents]
    train, test = ([row for row in order if parts[row] == name] for name in ("train", "test"))
    if not (train and test):
        return order[: len(order) * 2 // 3], order[len(order) * 2 // 3 :]
    if all(documents[row].date for row in train + test):
        for rows in (train, test):
            rows.sort(key=lambda row: (documents[row].date, row))
    return train, test


def _at_cuts(scores: np.ndarray) -> np.ndarray:
    return scores > CUTS[:, None, None]


def _choose(accepted: np.ndarray, validation: Trial) -> np.ndarray:
    """Each topic's best threshold. For a topic with few relevant documents, all topics count."""
    outcome = Outcome.of(accepted, validation.truth[validation.known :], axis=1)
    merit = outcome.relevant * outcome.f + TRUST * outcome.f.mean(axis=1, keepdims=True)
    return merit.argmax(axis=0)


def _row(name: str, accepted: np.ndarray, chosen: np.ndarray | int, trial: Trial) -> dict[str, Any]:
    every = Outcome.of(accepted, trial.truth[trial.known :], axis=1)
    topics = np.arange(trial.truth.shape[1])
    outcome = Outcome(*(column[chosen, topics] for column in every))
    return {
        "method": name,
        "topics": len(topics),
        "F": float(outcome.f.mean()),
        "3R-2N": float(outcome.utility(3, 2).mean()),
        "4R-N": float(outcome.utility(4, 1).mean()),
        "best-case F": float(every.f.max(axis=0).mean()),
    }
