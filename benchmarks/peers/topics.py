"""A file to topics: TF-IDF, ten nearest neighbours, Leiden, and a row for each document."""

import json
from pathlib import Path

from benchmarks.peers.leiden import communities
from benchmarks.peers.records import read
from benchmarks.peers.tfidf import neighbours, vectorize


def main(source: str, output: str, threads: str) -> None:
    records = read(source)
    topics = communities(neighbours(vectorize(records), 11, int(threads)))
    with Path(output).open("w", encoding="utf-8") as stream:
        for record, topic in zip(records, topics.tolist(), strict=True):
            stream.write(json.dumps(record | {"topic": topic}) + "\n")
