"""The topic tree against known classes, beside two peers on the same vectors; and its labels.

A corpus of more than 8,000 documents is sampled, for all methods alike. No constant of the method
was chosen on the ``HELD_OUT`` corpora. Name ``million`` in GRAPHSTAR_BENCH_ONLY, or leave that
unset, for the generated stories, which take some minutes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from Stemmer import Stemmer

import graphstar
from benchmarks import stories
from benchmarks.harness import labels, load, minilm, print_table, tfidf
from benchmarks.peers.leiden import communities
from benchmarks.processes import narrowed
from graphstar.core.similarity import Vectors
from graphstar.core.unit import unit_rows
from graphstar.document import Document
from graphstar.evaluation.agreement import bcubed
from graphstar.pipeline.clustering import Clustering

HELD_OUT = ["tr41", "wap", "oh0", "bbc", "tweets269", "news-events"]
TUNED_ON = ["tr11", "tr23", "fbis", "re0", "googlenews-t", "tweet89", "banking77", "crisis13"]
TUNED_ON += ["20newsgroups", "10kgnad-test", "thucnews"]
ENGLISH = ["bbc", "tweets269", "news-events", "googlenews-t", "tweet89", "banking77", "crisis13"]
LABELLED = ["bbc", "news-events", "tweets269", "hadoop-bugs", "20newsgroups", "reuters21578"]
RESOLUTIONS = (0.3, 1, 4)
MOST_DOCUMENTS = 8000

_STEM = Stemmer("english").stemWords
_WORDS = re.compile(r"[^\W_]+").findall


def neighbour_graph(vectors: Vectors) -> sparse.csr_array:
    """Neo4j's usual recipe starts from each row's ten nearest others, weighted by cosine."""
    distances, rows = NearestNeighbors(n_neighbors=10, metric="cosine").fit(vectors).kneighbors()
    parts = np.maximum(1 - distances, 0).ravel(), rows.ravel(), np.arange(0, rows.size + 1, 10)
    return sparse.csr_array(parts, shape=(len(rows), len(rows)))


def evoc_layers(vectors: np.ndarray) -> Iterator[np.ndarray]:
    """EVoC's layers with its default settings, and each one's noise given to the nearest group."""
    from evoc import EVoC

    for layer in EVoC(random_state=0).fit(vectors).cluster_layers_:
        sums = [vectors[layer == group].sum(axis=0) for group in range(layer.max() + 1)]
        yield np.where(layer < 0, (vectors @ unit_rows(np.array(sums)).T).argmax(axis=1), layer)


def paths_of(found: Clustering, documents: Sequence[Document]) -> np.ndarray:
    """The documents' areas, topics and subtopics, as three rows."""
    paths = {row["id"]: row["topic_path"] for row in found.rows()}
    return np.array([paths[document.id] for document in documents]).T


def compare(data: Path, name: str, model: str) -> list[float]:
    """F1 of our three layers, of Leiden at its resolutions, and for MiniLM of EVoC's best layer."""
    everything = load(data, name)
    rows = np.sort(np.random.default_rng(0).permutation(len(everything))[:MOST_DOCUMENTS])
    documents = [everything[row] for row in rows]
    truth = [own[0] for own in labels(documents)]
    if model == "MiniLM":
        vectors = minilm(data, name)[rows]
        pairs = zip(documents, vectors, strict=True)
        found = graphstar.cluster([{"id": d.id, "date": d.date, "vector": v} for d, v in pairs])
        others = [max(bcubed(truth, layer).f1 for layer in evoc_layers(vectors))]
    else:
        vectors, found, others = unit_rows(tfidf(documents)), graphstar.cluster(documents), []
    graph = neighbour_graph(vectors)
    groupings = *paths_of(found, documents), *(communities(graph, r) for r in RESOLUTIONS)
    return [bcubed(truth, grouping).f1 for grouping in groupings] + others


def scores(data: Path, names: Sequence[str], model: str) -> Iterator[list[object]]:
    """A row for each corpus, and one of means. The leads are those of the best and topic layers."""
    rows = []
    for name in names:
        found = compare(data, name, model)
        best = max(found[:3])
        leads = [best - max(found[3:6]), found[1] - found[4], *(best - x for x in found[6:])]
        rows.append(found + leads)
        yield [name, *rows[-1]]
    if rows:
        yield ["mean", *np.mean(rows, axis=0)]


def label_row(data: Path, name: str) -> list[object]:
    """How far labels describe their topics, with words matched by stem in the raw text."""
    held: dict[str, list[set[str]]] = defaultdict(list)
    rows = list(graphstar.cluster(load(data, name)).rows())
    for row in filter(lambda row: row["topic"], rows):
        text = f"{row.get('title', '')} {row.get('text', '')}".lower()
        held[f"{row['topic']}\n{row['label']}"].append(set(_STEM(_WORDS(text))))
    covered, shares = 0, []
    for key, documents in held.items():
        words = set(_STEM(_WORDS(key.partition("\n")[2].lower())))
        covered += sum(not words.isdisjoint(document) for document in documents)
        shares += [np.mean([word in document for document in documents]) for word in words]
    largest = max(map(len, held.values())) / len(rows)
    rare = sum(share < 0.05 for share in shares)
    return [name, len(held), largest, covered / len(rows), len(shares), rare, min(shares)]


def million_row() -> list[object]:
    records = list(stories.generate(1_000_000))
    found = graphstar.cluster(records)
    truth = [document.fields["story"] for document in found.documents]
    return ["1,000,000", *(bcubed(truth, layer).f1 for layer in found.topic_path.T)]


def run(data: Path) -> None:
    layers = ["areas", "topics", "subtopics"]
    columns = [*layers, *(f"Leiden {resolution}" for resolution in RESOLUTIONS)]
    leads = ["best over best Leiden", "topics over Leiden 1"]
    for part, names in (("held out", narrowed(HELD_OUT)), ("tuned on", narrowed(TUNED_ON))):
        print_table([f"TF-IDF, {part}", *columns, *leads], scores(data, names, "TF-IDF"))
        header = [f"MiniLM, {part}", *columns, "best EVoC", *leads, "best over best EVoC"]
        print_table(header, scores(data, [name for name in names if name in ENGLISH], "MiniLM"))
    header = ["labels", "topics", "largest", "hold a word", "words", "under 5%", "rarest"]
    print_table(header, (label_row(data, name) for name in narrowed(LABELLED)))
    print_table(["generated stories", *layers], (million_row() for _ in narrowed(["million"])))
