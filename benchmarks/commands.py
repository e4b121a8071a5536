"""Every command and shipped query, on a small and a large collection, with the server up.

Each is timed as a whole process, and as a method of an open collection. A figure is the median of
three runs, or a single run if that is slow. A method's first call, which may have to load the
collection's state, has a column of its own.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import graphstar
from benchmarks.harness import best_of, corpus_path, print_table
from benchmarks.processes import Cost, ours, repeated, scratch, selected
from graphstar.shipped import shipped
from graphstar.store import statements

EXAMPLES = "examples"
PATIENCE = 2
LONG_AGO = "1970-01-01"
HEADER = ("process s", "MB", "first call s", "later calls s")

Command = tuple[str, list[object], Callable[[], object]]


def run(data: Path) -> None:
    small = shipped("examples") / "news.jsonl"
    with scratch() as folder:
        list(rows("warm-up", small, folder, patience=0))
        for name in selected((EXAMPLES, "arxiv")):
            source = small if name == EXAMPLES else corpus_path(data, name)
            print_table((name, *HEADER), rows(name, source, folder, PATIENCE))


def rows(name: str, source: Path, folder: Path, patience: float) -> Iterator[list[object]]:
    backup = folder / "backup.jsonl"
    for words in ("--help", "db status"):
        yield [words, *repeated(partial(ours, *words.split()), patience), "", ""]
    yield ["add", *ours("add", source, "-c", name), "", ""]
    with graphstar.open(name) as held:
        for title, arguments, method in (*reads(held), *queries(held), *jobs(held, backup)):
            process = repeated(partial(ours, "-c", name, *arguments), patience)
            first = call(method).seconds
            later = repeated(partial(call, method), patience).seconds if first < patience else ""
            yield [title, *process, first, later]
        dropping = ours("drop", "--yes", "-c", name)
        yield ["add a backup", *ours("add", backup, "-c", name), "", ""]
        yield ["drop", *dropping, call(held.drop).seconds, ""]


def call(method: Callable[[], object]) -> Cost:
    return Cost(best_of(1, method)[0], megabytes=0)


def reads(held: graphstar.Collection) -> Iterator[Command]:
    """Lists are as long as their commands print. Others ask about the largest star or topic."""
    center, topic = held.stars(limit=1)[0]["star"], held.topics(limit=1)[0]
    yield "status", ["status"], held.status
    yield "collections", ["collections"], held.collections
    yield "profile list", ["profile", "list"], held.profiles
    for name in ("stars", "topics", "events"):
        method = partial(getattr(held, name), limit=20)
        yield name, [name], method
        yield f"{name} --since", [name, "--since", LONG_AGO], partial(method, since=LONG_AGO)
    of_topic = partial(held.stars, limit=20, topic=topic["topic"])
    yield "stars --topic", ["stars", "--topic", topic["topic"]], of_topic
    yield "show", ["show", center], partial(held.show, center)
    words = topic["label"]
    yield "search", ["search", words], partial(held.search, words)
    yield "search --like", ["search", "--like", center], partial(held.search, like=center)
    organized = partial(held.search, words, organize=True)
    yield "search --organize", ["search", words, "--organize"], organized


def queries(held: graphstar.Collection) -> Iterator[Command]:
    center, topic = held.stars(limit=1)[0]["star"], held.topics(limit=1)[0]["topic"]
    for name in statements.names("queries"):
        key = topic if name.startswith("topic") else center
        method = partial(held.cypher, name, id=key)
        yield f"cypher {name}", ["cypher", name, "--param", f"id={key}"], method


def jobs(held: graphstar.Collection, backup: Path) -> Iterator[Command]:
    """What reads or writes the whole collection."""
    table, page = backup.with_name("rows.jsonl"), backup.with_name("map.html")
    yield "export", ["export", "--output", table], partial(held.export, table)
    yield "backup", ["export", "--backup", "--output", backup], partial(held.backup, backup)
    yield "map", ["map", "--output", page], partial(held.map, page)
    yield "thresholds", ["thresholds"], held.thresholds
    yield "verify", ["verify"], held.verify
    yield "topics refresh", ["topics", "refresh"], held.refresh_topics
    yield "rebuild", ["rebuild"], held.rebuild
