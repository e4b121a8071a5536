"""What the benchmarks share: corpora, their vectors, timing and tables."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path
from scipy.sparse import csr_array

from graphstar.document import Document
from graphstar.text.cleaning import clean_content
from graphstar.text.counts import count_terms
from graphstar.text.language import detect_language
from graphstar.text.records import read_documents
from graphstar.text.tokens import Analyzer
from graphstar.text.weights import Vocabulary, weigh

MINILM = "Xenova/all-MiniLM-L6-v2"


def corpus_path(data: Path, name: str) -> Path:
    """The file that holds a corpus."""
    return data / f"{name}.jsonl.gz"


def load(data: Path, name: str) -> list[Document]:
    """A corpus's documents, in file order."""
    return read_documents(corpus_path(data, name))


def labels(documents: Sequence[Document]) -> list[list[str]]:
    """Each document's labels: none, one or several."""
    return [document.fields.get("labels") or [] for document in documents]


def tfidf(documents: Sequence[Document]) -> csr_array:
    """The default model's vectors: a column for each term key, and not normalised."""
    counts = count_terms(documents, Analyzer(detect_language(documents).language))
    return weigh(counts, Vocabulary.fit(counts))


def cache_folder() -> Path:
    """Where slow inputs and peers' results are kept: GRAPHSTAR_BENCH_CACHE, or the user's cache."""
    return Path(os.environ.get("GRAPHSTAR_BENCH_CACHE") or user_cache_path("graphstar") / "bench")


def minilm(data: Path, name: str) -> np.ndarray:
    """A corpus's MiniLM vectors, in file order. They are kept as NAME.npy in the cache folder."""
    folder = cache_folder()
    path = folder / f"{name}.npy"
    if not path.exists():
        from graphstar.text.embeddings import embed, load_encoder

        vectors = embed([clean_content(one)[0] for one in load(data, name)], load_encoder(MINILM))
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = folder / f"{name}.{os.getpid()}.npy"
        np.save(unfinished, vectors)
        unfinished.replace(path)
    return np.load(path)


def best_of[Result](runs: int, work: Callable[[], Result]) -> tuple[float, Result]:
    """The seconds that the quickest of several runs took, and the last one's result."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as it comes. Floats get three decimals; text is kept."""

    def line(cells: Iterable[object]) -> None:
        print("|", " | ".join(map(_cell, cells)), "|", flush=True)

    line(header)
    line("---" for _ in header)
    for row in rows:
        line(row)
    print(flush=True)


def _cell(value: object) -> str:
    if isinstance(value, int | np.integer):
        return f"{value:,}"
    return f"{value:,.3f}" if isinstance(value, float | np.floating) else str(value)
