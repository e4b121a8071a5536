"""Topic quality after a shuffled stream in batches of 100, beside a build in one go."""

import random
from collections.abc import Sequence
from pathlib import Path

import graphstar
from benchmarks.harness import labels, load, print_table
from benchmarks.processes import selected
from graphstar.evaluation.agreement import bcubed

CORPORA = ("tr41", "oh0", "re0", "wap", "bbc", "fbis", "tweet89", "googlenews-t", "banking77")
BATCH = 100


def run(data: Path) -> None:
    header = ["corpus", "F1 at once", "F1 streamed", "difference"]
    print_table(header, (_row(data, name) for name in selected(CORPORA)))


def _row(data: Path, name: str) -> Sequence[object]:
    documents = load(data, name)
    random.Random(0).shuffle(documents)
    with graphstar.open(name) as collection:
        for start in range(0, len(documents), BATCH):
            collection.add(documents[start : start + BATCH])
        topics = {row["id"]: row["topic"] for row in collection.export()}
    truth = [own[0] for own in labels(documents)]
    built = bcubed(truth, [row["topic"] for row in graphstar.cluster(documents).rows()]).f1
    streamed = bcubed(truth, [topics[document.id] for document in documents]).f1
    return name, built, streamed, streamed - built
