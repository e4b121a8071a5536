"""Says why a filter accepted a document."""

import numpy as np

from graphstar.core.similarity import Vectors
from graphstar.document import Document
from graphstar.filtering.classic import CentroidFilter, StarFilter
from graphstar.filtering.learned import LinearFilter
from graphstar.text.tokens import Analyzer, is_run, term_key, words

WORDS, CHARACTERS = 4, 20_000

Filter = LinearFilter | CentroidFilter | StarFilter


def reason(
    by: Filter,
    document: Document,
    vector: Vectors,
    score: float,
    example: str | None,
    analyzer: Analyzer,
) -> str:
    """Explain a match in one line.

    ``example`` is the id of the judged document behind the verdict. An empty id stands for the
    profile's query.
    """
    name = "the query" if example == "" else example
    if isinstance(by, StarFilter):
        if name is None:
            return f"{score:.0%} of its judged neighbours are relevant"
        return f"in the star of {name}, which is relevant"
    if isinstance(by, CentroidFilter):
        target = f"the star of {name}" if by.by_star else "the centroid"
        return f"similarity {score:.2f} to {target} reaches {by.threshold:.2f}"
    if isinstance(vector, np.ndarray):
        return f"closest to {name}"
    weights = by.contributions(vector)
    best = [i for i in np.argsort(-weights, kind="stable")[:WORDS] if weights[i] > 0]
    written = _written(document, vector.indices[best].tolist(), analyzer)
    return f"{', '.join(written)}; closest to {name}".removeprefix("; ")


def _written(document: Document, keys: list[int], analyzer: Analyzer) -> list[str]:
    """The terms of those keys, as the document first writes them."""
    forms = {term_key(term): term for term in document.terms or ()}
    for word in dict.fromkeys(words(document.content[:CHARACTERS])):
        if all(key in forms for key in keys):
            break
        for term in analyzer.word_terms(word):
            forms.setdefault(term_key(term), term if is_run(word) else word)
    return [forms[key] for key in keys if key in forms]
