"""Topics against known classes, beside two usual recipes on the same vectors.

A corpus of more than 8,000 documents is sampled, for all three methods alike, since UMAP is slow.
The recipes' labels are cached under a hash of the vectors: only the first run takes minutes.
"""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash
from scipy import sparse
from sklearn.cluster import HDBSCAN
from sklearn.neighbors import NearestNeighbors

import graphstar
from benchmarks.harness import cache_folder, labels, load, minilm, print_table, tfidf
from benchmarks.peers.leiden import communities
from graphstar.core.duplicates import fingerprints
from graphstar.core.similarity import Vectors
from graphstar.evaluation.agreement import bcubed, nmi
from graphstar.topics.neighbours import unit_rows

ENGLISH = ["news-events", "googlenews-t", "tweet89", "tweets269", "banking77", "bbc"]
CLUTO = ["tr11", "tr23", "tr41", "fbis", "re0", "wap", "oh0"]
CORPORA = {"TF-IDF": [*CLUTO, *ENGLISH, "10kgnad-test", "thucnews"], "MiniLM": ENGLISH}
METHODS = ["graphstar", "10-NN + Leiden", "UMAP + HDBSCAN"]
MOST_DOCUMENTS = 8000


class Score(NamedTuple):
    f1: float
    nmi: float
    clusters: int


def nearest(vectors: Vectors, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Exact cosine distances and rows of each row's ``k`` nearest others."""
    return NearestNeighbors(n_neighbors=k, metric="cosine").fit(vectors).kneighbors()


def leiden(vectors: Vectors) -> np.ndarray:
    """Neo4j's usual recipe: modularity of the weighted graph of ten nearest neighbours."""
    distances, rows = nearest(vectors, 10)
    weights = np.maximum(1 - distances, 0).ravel()
    graph = sparse.csr_array(
        (weights, rows.ravel(), np.arange(0, rows.size + 1, 10)), shape=(len(rows), len(rows))
    )
    return communities(graph)


def umap_hdbscan(vectors: Vectors) -> np.ndarray:
    """BERTopic's pipeline with its default settings, given exact neighbours. Noise is -1."""
    from umap import UMAP

    distances, rows = nearest(vectors, 14)
    with_self = np.c_[np.arange(len(rows)), rows], np.c_[np.zeros(len(rows)), distances]
    reducer = UMAP(15, 5, "cosine", min_dist=0.0, precomputed_knn=with_self, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        points = reducer.fit_transform(vectors)
    return HDBSCAN(min_cluster_size=10, copy=True).fit_predict(points)


def cached(recipe: Callable[[Vectors], np.ndarray], vectors: Vectors) -> np.ndarray:
    """A recipe's labels, computed once for the same vectors."""
    folder = cache_folder()
    path = folder / f"{recipe.__name__}-{xxhash.xxh3_64_hexdigest(fingerprints(vectors).data)}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        np.save(path, recipe(vectors if isinstance(vectors, np.ndarray) else unit_rows(vectors)))
    return np.load(path)


def score(truth: list[str], found: np.ndarray) -> Score:
    """Noise counts as one group or as a group for each document, whichever gives the higher F1."""
    apart = np.where(found < 0, -1 - np.arange(len(found)), found)
    best = max(found, apart, key=lambda groups: bcubed(truth, groups).f1)
    return Score(bcubed(truth, best).f1, nmi(truth, best), len(np.unique(found[found >= 0])))


def compare(data: Path, name: str, model: str) -> list[Score]:
    """The score of each of ``METHODS`` on one corpus."""
    everything = load(data, name)
    rows = np.sort(np.random.default_rng(0).permutation(len(everything))[:MOST_DOCUMENTS])
    documents = [everything[row] for row in rows]
    records: list[dict[str, object]]
    if model == "MiniLM":
        vectors = minilm(data, name)[rows]
        records = [{"id": d.id, "vector": v} for d, v in zip(documents, vectors, strict=True)]
    else:
        vectors = tfidf(documents)
        records = [
            {"id": d.id, "title": d.title, "text": d.text, "terms": d.terms} for d in documents
        ]
    topic = {row["id"]: row["topic"] for row in graphstar.cluster(records).rows()}
    ours = np.array([topic[document.id] for document in documents])
    truth = [label for (label,) in labels(documents)]
    peers = cached(leiden, vectors), cached(umap_hdbscan, vectors)
    return [score(truth, found) for found in (ours, *peers)]


def table(data: Path, model: str) -> Iterator[list[object]]:
    """A row for each corpus and one of means. The lead is in F1, over that row's better peer."""
    results = []
    for name in CORPORA[model]:
        ours, *peers = scores = compare(data, name, model)
        lead = ours.f1 - max(peer.f1 for peer in peers)
        results.append((lead, name, scores))
        yield [name, *(cell for found in scores for cell in found), f"{lead:+.3f}"]
    means = np.mean([scores for _, _, scores in results], axis=0)
    cells = (cell for f1, information, _ in means for cell in (f1, information, ""))
    yield ["mean", *cells, f"{means[0, 0] - means[1:, 0].max():+.3f}"]
    lead, name, _ = min(results)
    yield [f"worst: {name}", *[""] * means.size, f"{lead:+.3f}"]


def run(data: Path) -> None:
    columns = [column for method in METHODS for column in (f"{method} F1", "NMI", "clusters")]
    for model in CORPORA:
        print_table([model, *columns, "lead"], table(data, model))
