"""From a collection's rows to the members of its tree, and the place of those with no terms."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from graphstar.core.similarity import Vectors
from graphstar.document import Document
from graphstar.text.templates import FORMS
from graphstar.topics.tree import Members

SECONDS_A_DAY = 24 * 3600

_FEWEST_OF_A_FORM = 5


def days_of(documents: Iterable[Document]) -> np.ndarray:
    """Each document's date in days since 1970, to the second, or NaN.

    >>> days_of([Document("a", "It jams")])
    array([nan])
    """
    seconds = [one.date.timestamp() // 1 if one.date else np.nan for one in documents]
    return np.array(seconds, float) / SECONDS_A_DAY


def forms_of(counts: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
    """For each row, the template that it is nothing but, or 0.

    >>> from graphstar.text.counts import term_matrix
    >>> forms_of(term_matrix([0, 1, 2, 2], [7, 2**40], [1, 1]), np.arange(3)).tolist()
    [7, 0, 0]
    """
    filled = counts.indptr[rows] < counts.indptr[rows + 1]
    forms = np.zeros(len(rows), np.int64)
    forms[filled] = counts.indices[counts.indptr[rows[filled]]]
    return np.where(forms < FORMS, forms, 0)


def members_of(
    vectors: Vectors, forms: np.ndarray, member: np.ndarray, days: np.ndarray | None
) -> Members:
    """From the distinct documents, and each document's ``member`` among them, or -1, and date.

    Copies have the date of the earliest. With no ``days``, dates do not count.

    >>> found = members_of(np.eye(1), np.zeros(1, int), np.array([0, 0, -1]), np.arange(3.0))
    >>> found.copies.tolist(), found.days.tolist()
    ([2], [0.0])
    """
    known, earliest = member >= 0, np.full(len(forms), np.nan)
    if days is not None:
        np.fmin.at(earliest, member[known], days[known])
    forms = np.where(np.bincount(forms)[forms] >= _FEWEST_OF_A_FORM, forms, 0)
    return Members(vectors, np.bincount(member[known], minlength=len(forms)), earliest, forms)
