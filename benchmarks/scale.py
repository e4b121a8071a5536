"""Time and memory from ten thousand to a million generated documents; see ``stories.py``.

Each step is a whole process. Each size has a new, warmed server, which chooses its own memory.
The documents that are added later are the newest, and those that are removed are a random sample.
"""

import os
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import orjson
import psutil

import graphstar
from benchmarks.harness import print_table
from benchmarks.processes import WARM_UP, ours, scratch, selected, write_records
from benchmarks.stories import generate
from graphstar.evaluation.agreement import bcubed
from graphstar.store.local import LocalServer

SIZES = ("10000", "100000", "1000000")
CHANGES = 1000

Facts = dict[str, object]


def run(data: Path) -> None:
    for size in map(int, selected(SIZES)):
        with scratch() as folder, patch.dict(os.environ, GRAPHSTAR_HOME=str(folder / "home")):
            server, facts = LocalServer(), Facts()
            try:
                server.start(keep=True)
                list(steps(WARM_UP, folder, {}))
                header = f"{size:,} documents", "seconds", "client's peak MB", "server's MB after"
                print_table(header, steps(size, folder, facts))
            finally:
                server.stop()
            # Only a stopped server has written everything, and its files do not shrink in a drop.
            facts["store MB"] = megabytes(server.status().folder / "data/databases")
            print_table(list(facts), [list(facts.values())])


def steps(size: int, folder: Path, facts: Facts) -> Iterator[list[object]]:
    """A row for each step. ``facts`` is filled with what the first add made."""
    records, server = generate(size + 1 + CHANGES), psutil.Process(LocalServer().status().pid)
    first, one, more = (
        write_records(folder / f"{name}.jsonl", islice(records, count))
        for name, count in (("first", size), ("one", 1), ("more", CHANGES))
    )

    def step(title: str, *arguments: object) -> list[object]:
        return [title, *ours(*arguments), round(server.memory_info().rss / 1e6)]

    yield step("add", "add", first)
    with graphstar.open() as collection:
        status, words = collection.status(), collection.topics(limit=1)[0]["label"]
    exported = folder / "rows.jsonl"
    yield step("export", "export", "--output", exported)
    with exported.open("rb") as lines:
        found = [(row["id"], row["story"], row["topic"]) for row in map(orjson.loads, lines)]
    ids, stories, topics = zip(*found, strict=True)
    facts |= {name: status[name] for name in ("documents", "threshold", "edges", "stars", "topics")}
    facts |= {"stories": len(set(stories)), "BCubed F1": bcubed(stories, topics).f1}

    yield step("add 1", "add", one)
    yield step(f"add {CHANGES:,}", "add", more)
    yield step(f"remove {CHANGES:,}", "remove", "--yes", *random.Random(0).sample(ids, CHANGES))
    yield step("search", "search", words)
    yield step("topics", "topics")
    yield step("map", "map", "--output", folder / "map.html")
    yield step("verify", "verify")
    facts["client's files MB"] = megabytes(folder / "home") - megabytes(folder / "home/neo4j")
    yield step("drop", "drop", "--yes")


def megabytes(folder: Path) -> int:
    return round(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6)
