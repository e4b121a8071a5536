"""How still topics hold while a collection grows fourfold in thirty adds, and then turns over.

Every other one of the twenty largest topics is named at the start. A topic has kept its subject if
the known class that was commonest in it still is.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

import graphstar
from benchmarks.harness import labels, load, print_table
from benchmarks.processes import narrowed
from benchmarks.quality import HELD_OUT, MOST_DOCUMENTS
from graphstar.collection import Collection
from graphstar.evaluation.agreement import bcubed

TUNED_ON = ("googlenews-t", "banking77", "thucnews", "20newsgroups")
ADDS = 30
FEWEST = 5  # documents, for a topic to have a subject


def run(data: Path) -> None:
    header = ["moved per add, %", "named keep subject", "others keep subject", "F1 built"]
    header += ["F1 grown", "difference", "named keep subject after turnover"]
    for part, names in (("held out", HELD_OUT), ("tuned on", TUNED_ON)):
        print_table([part, *header], (_row(data, name) for name in narrowed(names)))


def _row(data: Path, name: str) -> Sequence[object]:
    documents = load(data, name)
    random.Random(0).shuffle(documents)
    documents = documents[:MOST_DOCUMENTS]
    truth = {one.id: own[0] for one, own in zip(documents, labels(documents), strict=True)}
    cuts = np.linspace(len(documents) // 4, len(documents), ADDS + 1).astype(int).tolist()
    with graphstar.open(name) as collection:
        collection.add(documents[: cuts[0]])
        topics, moved = _topics(collection), []
        subjects = _subjects(topics, truth)
        listed = [row["topic"] for row in collection.topics() if row["size"] >= FEWEST]
        named, others = listed[:20:2], sorted(set(listed) - set(listed[:20:2]))
        for topic in named:
            collection.rename_topic(topic, f"Name {topic}")
        for start, stop in pairwise(cuts):
            collection.add(documents[start:stop])
            before, topics = topics, _topics(collection)
            moved.append(np.mean([topics[key] != topic for key, topic in before.items()]))
        grown = _subjects(topics, truth)
        # The oldest half goes, and with it every document that was there at the naming.
        for old in np.array_split(np.arange(len(documents) // 2), 5):
            collection.remove([documents[row].id for row in old])
        turned = _subjects(_topics(collection), truth)

    def kept(some: list[int], now: dict[int, str]) -> str:
        return f"{sum(now.get(topic) == subjects[topic] for topic in some)} of {len(some)}"

    classes = list(truth.values())
    built = bcubed(classes, [row["topic"] for row in graphstar.cluster(documents).rows()]).f1
    f1 = bcubed(classes, [topics[key] for key in truth]).f1
    held = kept(named, grown), kept(others, grown)
    return name, 100 * np.mean(moved), *held, built, f1, f1 - built, kept(named, turned)


def _topics(collection: Collection) -> dict[str, int]:
    statement = "MATCH (d:StarDocument {collection: $collection}) RETURN d.id AS id, d.topic AS t"
    return {row["id"]: row["t"] for row in collection.cypher(statement)}


def _subjects(topics: dict[str, int], truth: dict[str, str]) -> dict[int, str]:
    classes: dict[int, Counter[str]] = defaultdict(Counter)
    for key, topic in topics.items():
        classes[topic][truth[key]] += 1
    return {topic: max(sorted(found), key=found.__getitem__) for topic, found in classes.items()}
