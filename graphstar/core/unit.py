"""Rows scaled to length 1, in which the kernels look for candidates."""

from contextlib import AbstractContextManager, nullcontext

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from graphstar.core.similarity import Vectors
from graphstar.keytable import factorize


def unit_rows(vectors: Vectors, norms: np.ndarray) -> Vectors:
    """Float32 rows of length 1 (or 0), given their squared norms. Unused sparse columns go."""
    scale = 1 / np.sqrt(np.where(norms > 0, norms, 1))
    if isinstance(vectors, np.ndarray):
        return np.multiply(vectors, scale[:, None], out=np.empty_like(vectors))
    keys, columns = factorize(vectors.indices)
    data = (vectors.data * np.repeat(scale, np.diff(vectors.indptr))).astype(np.float32)
    indptr = vectors.indptr.astype(sparse.get_index_dtype(maxval=len(data)))
    return sparse.csr_array((data, columns, indptr), shape=(len(norms), len(keys)))


def serial_blas(vectors: Vectors) -> AbstractContextManager[object]:
    """Keep BLAS to one thread while ours multiply tiles of many dense rows."""
    if isinstance(vectors, np.ndarray) and len(vectors) > 1024:
        return threadpool_limits(1, "blas")
    return nullcontext()
