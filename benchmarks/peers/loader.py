"""A file to a similarity graph in Neo4j: TF-IDF, a threshold join, and MERGE. No topics."""

from scipy import sparse

from benchmarks.peers.bolt import MERGE_DOCUMENTS, connect, write
from benchmarks.peers.records import read
from benchmarks.peers.tfidf import neighbours, vectorize

MERGE_EDGES = """
UNWIND $rows AS row
MATCH (a:`{label}` {{id: row.a}})
MATCH (b:`{label}` {{id: row.b}})
MERGE (a)-[r:NEAR]->(b) SET r.weight = row.weight
"""


def main(source: str, label: str, threshold: str, most: str, threads: str) -> None:
    records = read(source)
    found = neighbours(vectorize(records), int(most), int(threads), float(threshold))
    edges = sparse.triu(found, 1)
    ids = [record["id"] for record in records]
    pairs = zip(edges.row.tolist(), edges.col.tolist(), edges.data.tolist(), strict=True)
    rows = ({"a": ids[a], "b": ids[b], "weight": weight} for a, b, weight in pairs)
    with connect() as driver:
        write(driver, MERGE_DOCUMENTS.format(label=label), records)
        write(driver, MERGE_EDGES.format(label=label), rows)
