"""scikit-learn's TF-IDF vectors, and their neighbours by sparse_dot_topn."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

from benchmarks.peers.records import Record


def vectorize(records: list[Record]) -> sparse.csr_matrix:
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True, dtype=np.float32)
    return vectorizer.fit_transform(f"{r.get('title', '')}\n{r.get('text', '')}" for r in records)


def neighbours(
    vectors: sparse.csr_matrix, most: int, threads: int, threshold: float | None = None
) -> sparse.csr_matrix:
    """Each row's ``most`` highest cosines, the one with itself among them."""
    return sp_matmul_topn(vectors, vectors.T.tocsr(), most, threshold, n_threads=threads)
