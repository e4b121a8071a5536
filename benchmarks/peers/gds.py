"""Vectors to topics in Neo4j, by Graph Data Science: load, project, 10-NN, Leiden, write back."""

import numpy as np

from benchmarks.peers.bolt import connect, write
from benchmarks.peers.records import read

# The procedure stores 32-bit floats, which are quicker to write and compare than SET's doubles.
MERGE_DOCUMENTS = """
UNWIND $rows AS row
MERGE (d:`{label}` {{id: row.record.id}}) SET d += row.record
WITH d, row CALL db.create.setNodeVectorProperty(d, 'vector', row.vector)
"""
STEPS = (
    "CALL gds.graph.project($label, $label, '*',"
    " {nodeProperties: 'vector', readConcurrency: $threads})",
    "CALL gds.knn.mutate($label, {nodeProperties: {vector: 'COSINE'}, topK: 10,"
    " mutateRelationshipType: 'NEAR', mutateProperty: 'weight', concurrency: $threads})",
    "CALL gds.graph.relationships.toUndirected($label, {relationshipType: 'NEAR',"
    " mutateRelationshipType: 'BOTH', aggregation: 'MAX', concurrency: $threads})",
    "CALL gds.leiden.write($label, {relationshipTypes: ['BOTH'], writeProperty: 'topic',"
    " relationshipWeightProperty: 'weight', concurrency: $threads})",
    "CALL gds.graph.relationship.write($label, 'NEAR', 'weight')",
    "CALL gds.graph.drop($label) YIELD graphName",
)
MOST_THREADS = 4  # the limit of the free edition


def main(source: str, vectors: str, label: str, threads: str) -> None:
    pairs = zip(read(source), np.load(vectors), strict=True)
    rows = ({"record": record, "vector": vector.tolist()} for record, vector in pairs)
    with connect() as driver, driver.session(database="neo4j") as session:
        write(driver, MERGE_DOCUMENTS.format(label=label), rows)
        for step in STEPS:
            session.run(step, label=label, threads=min(int(threads), MOST_THREADS)).consume()
