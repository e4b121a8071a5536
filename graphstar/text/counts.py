"""Term counts: a sparse row for each document, and a column for each possible term key."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import accumulate, chain

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, vstack

from graphstar.parallel import in_threads
from graphstar.progress import progress
from graphstar.text.cleaning import clean
from graphstar.text.document import Document
from graphstar.text.memo import Memo
from graphstar.text.tokens import KEY_SPACE, Analyzer, term_key

_BULK_CHARACTERS = 30_000
_BLOCK_CHARACTERS = 8_000_000
_FLOAT32 = np.finfo(np.float32)


def term_matrix(indptr: ArrayLike, keys: ArrayLike, counts: ArrayLike) -> csr_array:
    """Rows of term counts or weights from CSR arrays. Keys must ascend within each row."""
    indptr = np.asarray(indptr, np.int64)
    return csr_array(
        (np.asarray(counts, np.float32), np.asarray(keys, np.int64), indptr),
        shape=(len(indptr) - 1, KEY_SPACE),
    )


def count_terms(documents: Sequence[Document], analyzer: Analyzer) -> csr_array:
    """Count each document's ``terms``, as given, or else the terms of its cleaned content.

    A row depends on its document alone. Time is linear in the text, and memory beyond the result
    is bounded, since long inputs are counted in blocks.
    """
    count_block = partial(_count_block, keys=_chunk_keys(analyzer.language))
    blocks = _blocks(documents)
    if len(blocks) == 1:
        return count_block(documents)
    parts = []
    with progress("Counting terms", len(documents)) as advance:
        for part in in_threads(count_block, blocks):
            parts.append(part)
            advance(part.shape[0])
    return vstack(parts, format="csr")


@cache
def _chunk_keys(language: str) -> Memo[tuple[int, ...]]:
    terms = Analyzer(language).terms
    return Memo(lambda chunk: tuple(map(term_key, terms(chunk))))


def _blocks(documents: Sequence[Document]) -> list[Sequence[Document]]:
    blocks, start, size = [], 0, 0
    for end, document in enumerate(documents):
        if size > _BLOCK_CHARACTERS:
            blocks.append(documents[start:end])
            start, size = end, 0
        size += len(document.text or document.title or "")
    return [*blocks, documents[start:]]


def _count_block(documents: Sequence[Document], keys: Memo[tuple[int, ...]]) -> csr_array:
    texts = [clean(document.content) if document.terms is None else "" for document in documents]
    if sum(map(len, texts)) < _BULK_CHARACTERS:
        chunks = (map(keys.__getitem__, text.split()) for text in texts)
        counts = _from_rows([Counter(chain.from_iterable(row)) for row in chunks])
    else:
        from graphstar.text.chunks import count_chunks

        counts = term_matrix(*count_chunks(texts, keys.__getitem__))
    if any(document.terms for document in documents):
        counts += _from_rows([_keyed(document.terms or {}) for document in documents])
    return counts


def _keyed(terms: Mapping[str, float]) -> dict[int, float]:
    """Counts by key, held within the positive numbers that float32 can store."""
    counts = np.clip(list(terms.values()), _FLOAT32.tiny, _FLOAT32.max)
    return dict(zip(map(term_key, terms), counts.tolist(), strict=True))


def _from_rows(rows: Sequence[Mapping[int, float]]) -> csr_array:
    matrix = term_matrix(
        [0, *accumulate(map(len, rows))],
        list(chain.from_iterable(rows)),
        list(chain.from_iterable(row.values() for row in rows)),
    )
    matrix.sort_indices()
    return matrix
