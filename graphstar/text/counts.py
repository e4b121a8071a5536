"""Term counts: a sparse row for each document, and a column for each possible term key."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from graphstar.document import Document
from graphstar.parallel import in_threads
from graphstar.progress import progress
from graphstar.text.memo import Memo
from graphstar.text.templates import Parts
from graphstar.text.tokens import EDGE_SIGNS, KEY_SPACE, Analyzer, term_key

ASIDE_COUNT = 0.05  # enough to be found by, and too little to make two documents alike

_FORM_COUNT = 1e-3
_BULK_CHARACTERS = 400_000
_BLOCK_CHARACTERS = 2_000_000
_EMPTY_ROW = csr_array((1, KEY_SPACE), dtype=np.float32)
_FLOAT32 = np.finfo(np.float32)


def term_matrix(indptr: ArrayLike, keys: ArrayLike, counts: ArrayLike) -> csr_array:
    """Rows of term counts or weights from CSR arrays. Keys must ascend within each row."""
    indptr, keys = np.asarray(indptr, np.int64), np.asarray(keys, np.int64)
    counts = np.asarray(counts, np.float32)
    if len(indptr) == 2 and len(keys) == indptr[1]:
        # SciPy's constructor would take longer than counting and weighing one document.
        row = copy(_EMPTY_ROW)
        row.indptr, row.indices, row.data = indptr, keys, counts
        return row
    return csr_array((counts, keys, indptr), shape=(len(indptr) - 1, KEY_SPACE))


def count_terms(documents: Sequence[Document], analyzer: Analyzer) -> csr_array:
    """Count each document's ``terms``, as given, or else the terms of its cleaned content.

    A term that only its asides hold counts ``ASIDE_COUNT``. A text that is nothing but a template
    gains the number of its form as a term. A row depends on its document alone.
    Time is linear in the text, and memory in the result, since long inputs are counted in blocks.
    """
    asides, forms = [""] * len(documents), [0] * len(documents)

    def own_texts(block: slice) -> list[str]:
        parts = [
            analyzer.parts(document) if document.terms is None else Parts("", "")
            for document in documents[block]
        ]
        asides[block], forms[block] = [one.asides for one in parts], [one.form for one in parts]
        return [one.own for one in parts]

    sizes = [len(document.text or document.title or "") for document in documents]
    counts = _count(own_texts, sizes, analyzer)
    if any(asides):
        counts = counts.maximum(_count_asides(asides, analyzer))
    if any(forms):
        keys, starts = list(filter(None, forms)), np.cumsum([False, *map(bool, forms)])
        counts += term_matrix(starts, keys, np.full(len(keys), _FORM_COUNT))
    if any(document.terms for document in documents):
        counts += _from_rows([_keyed(document.terms or {}) for document in documents])
    return counts


def _count_asides(asides: list[str], analyzer: Analyzer) -> csr_array:
    """Count the terms of the asides. Few documents have any, so the others are left out."""
    texts = list(filter(None, asides))
    found = _count(texts.__getitem__, list(map(len, texts)), analyzer)
    indptr = found.indptr[np.cumsum([False, *map(bool, asides)])]
    return term_matrix(indptr, found.indices, np.full(found.nnz, ASIDE_COUNT))


def _count(texts: Callable[[slice], list[str]], sizes: list[int], analyzer: Analyzer) -> csr_array:
    if sum(sizes) >= _BULK_CHARACTERS:
        return _count_in_bulk(texts, np.cumsum(sizes), analyzer)
    keys_of = _chunk_keys(analyzer).__getitem__
    chunks = (map(keys_of, text.split()) for text in texts(slice(None)))
    return _from_rows([Counter(chain.from_iterable(row)) for row in chunks])


@lru_cache(maxsize=8)
def _chunk_keys(analyzer: Analyzer) -> Memo[tuple[int, ...]]:
    def keys_of(chunk: str) -> tuple[int, ...]:
        if chunk.isalnum() and chunk.isascii():
            [stem] = analyzer.stems([chunk])
            return (term_key(stem),) if stem else ()
        if (bare := chunk.strip(EDGE_SIGNS)) != chunk:
            return memo[bare]
        return tuple(map(term_key, analyzer.terms(chunk)))

    memo = Memo(keys_of)
    return memo


def _count_in_bulk(
    texts: Callable[[slice], list[str]], ends: np.ndarray, analyzer: Analyzer
) -> csr_array:
    from graphstar.text.chunks import ChunkCounter

    count = ChunkCounter(analyzer).count
    cuts = np.flatnonzero(np.diff(ends // _BLOCK_CHARACTERS)) + 1
    blocks = [slice(*span) for span in pairwise([0, *cuts, len(ends)])]
    parts = []
    with progress("Counting terms", len(ends)) as advance:
        for indptr, *part in in_threads(lambda block: count(texts(block)), blocks):
            parts.append((np.diff(indptr), *part))
            advance(len(indptr) - 1)
    lengths, keys, counts = map(np.concatenate, zip(*parts, strict=True))
    return term_matrix(np.append(0, lengths.cumsum()), keys, counts)


def _keyed(terms: Mapping[str, float]) -> dict[int, float]:
    """Counts by key, held within the positive numbers that float32 can store."""
    counts = np.clip(list(terms.values()), _FLOAT32.tiny, _FLOAT32.max)
    return dict(zip(map(term_key, terms), counts.tolist(), strict=True))


def _from_rows(rows: Sequence[Mapping[int, float]]) -> csr_array:
    indptr = [0, *accumulate(map(len, rows))]
    keys = np.fromiter(chain.from_iterable(rows), np.int64, indptr[-1])
    counts = np.fromiter(chain.from_iterable(row.values() for row in rows), np.float32, indptr[-1])
    if len(rows) == 1:
        order = keys.argsort()
        return term_matrix(indptr, keys[order], counts[order])
    matrix = term_matrix(indptr, keys, counts)
    matrix.sort_indices()
    return matrix
