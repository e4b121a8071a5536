"""Describes groups of one layer: a label for each, and its most typical documents."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from graphstar.core.duplicates import fingerprints
from graphstar.core.similarity import Vectors
from graphstar.core.unit import unit_rows
from graphstar.document import Document
from graphstar.text.tokens import Analyzer
from graphstar.text.weights import Vocabulary
from graphstar.topics.centroids import products_of
from graphstar.topics.keywords import Keywords
from graphstar.topics.labels import label_keys, worded

NO_TERMS_LABEL = "(no terms)"

_COUNTED, _COMPARED, _READ, _TYPICAL = 500, 50, 8, 5  # documents of a group
_SHOWN_TERMS = 4
_GROUPS_AT_ONCE = 256


class Source(NamedTuple):
    """A collection's documents by their rows."""

    counts: sparse.csr_array
    vectors: Vectors
    documents: Callable[[np.ndarray], list[Document]]
    analyzer: Analyzer
    vocabulary: Vocabulary


class Group(NamedTuple):
    """The ``rows`` of its distinct documents, and how it is described now.

    The words ``above``, of a parent that has other parts too, tell it from none of those.
    """

    rows: np.ndarray
    above: str = ""
    words: str = ""


class Description(NamedTuple):
    """A group's label, and the rows of its most typical documents, best first."""

    words: str
    typical: list[int]


def rows_by_group(rows: np.ndarray, groups: np.ndarray) -> dict[int, np.ndarray]:
    """The ``rows`` of each group.

    >>> rows_by_group(np.array([5, 6, 7]), np.array([2, 1, 2]))
    {1: array([6]), 2: array([5, 7])}
    """
    order = np.argsort(groups, kind="stable")
    found, starts = np.unique(groups[order], return_index=True)
    return dict(zip(found.tolist(), np.split(rows[order], starts[1:]), strict=False))


def describe(
    groups: Mapping[int, Group], source: Source, taken: Iterable[str] = ()
) -> dict[int, Description]:
    """Labels differ from each other and from those ``taken``, where the documents allow it.

    A group keeps its words while they describe it well. Ids and the order of rows have no effect.
    """
    found, used = {}, set(map(_unordered, taken))
    # Those with a label come first, so that a newcomer cannot take it from them.
    order = sorted(groups, key=lambda key: (not groups[key].words, -len(groups[key].rows), key))
    for start in range(0, len(order), _GROUPS_AT_ONCE):
        drafts = {
            key: _Draft.of(groups[key], source) for key in order[start : start + _GROUPS_AT_ONCE]
        }
        rows = np.concatenate([draft.rows[draft.shown] for draft in drafts.values()])
        read = dict(zip(rows.tolist(), source.documents(rows), strict=True))
        for key, draft in drafts.items():
            documents = [read[row] for row in draft.rows[draft.shown].tolist()]
            words = draft.words if _unordered(draft.words) not in used else ""
            if not words:
                words = next(labels := worded(draft.keywords, documents, source.analyzer))
                free = (one for one in chain([words], labels) if _unordered(one) not in used)
                words = next(free, words)
            used.add(_unordered(words))
            found[key] = Description(words, draft.typical(documents, source.analyzer))
    return found


class _Draft(NamedTuple):
    """What the numbers say of a group, and which of its documents are to be ``shown``."""

    rows: np.ndarray
    keywords: Keywords
    fit: np.ndarray
    shown: list[int]
    words: str

    @classmethod
    def of(cls, group: Group, source: Source) -> _Draft:
        vectors = source.vectors[group.rows]
        chosen = np.argsort(fingerprints(vectors), kind="stable")[:_COUNTED]
        rows, unit = group.rows[chosen], unit_rows(vectors[chosen])
        fit = _centrality(unit)
        above = label_keys(group.above, source.analyzer)
        keywords = Keywords.of(source.counts[rows], source.vocabulary, above)
        shown = np.argsort(-fit, kind="stable")[:_READ].tolist()
        # A label that is a document's text, stop words and all, serves only until there are terms.
        keys_of = partial(label_keys, analyzer=source.analyzer, given=keywords.keys)
        all_terms = all(map(keys_of, group.words.replace(", ", " ").split()))
        if all_terms and keywords.support(keys_of(group.words)):
            return cls(rows, keywords, fit, shown, group.words)
        users = (int(keywords.rows(at)[0]) for at in islice(keywords.candidates(), _SHOWN_TERMS))
        return cls(rows, keywords, fit, list(dict.fromkeys([*shown, *users])), "")

    def typical(self, documents: list[Document], analyzer: Analyzer) -> list[int]:
        """Of the documents nearest the centroid, those whose titles say most come first."""
        scores = dict(zip(self.keywords.keys.tolist(), self.keywords.scores.tolist(), strict=True))
        best = max(scores.values(), default=1)

        def worth(place: int) -> float:
            title = (documents[place].title or "")[:200]
            said = sum(scores.get(key, 0) for key in label_keys(title, analyzer)) / best
            return float(self.fit[self.shown[place]] * (1 + min(said, 1)))

        places = sorted(range(min(_READ, len(self.rows))), key=worth, reverse=True)
        return [int(self.rows[self.shown[place]]) for place in places[:_TYPICAL]]


def _centrality(unit: Vectors) -> np.ndarray:
    """How like the others each row is. A few near copies count for no more than any neighbours."""
    alike = products_of(unit, unit[:_COMPARED])
    np.fill_diagonal(alike, alike.mean())
    return np.minimum(alike, 2 * alike.mean()).mean(axis=1).round(4)


def _unordered(label: str) -> frozenset[str]:
    return frozenset(label.casefold().split(", "))
