"""How long small commands take beside big work, and a refit beside a first load."""

import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import graphstar
from benchmarks.harness import best_of, load, print_table
from benchmarks.processes import ours, scratch, selected
from graphstar.document import Document
from graphstar.files.writers import write_rows

SPARE = 2_000  # documents that are kept back for the single adds
REST_SECONDS = 0.3  # between two small commands
QUIET_ROUNDS = 3
HIGHER = 1.1  # about what the automatic threshold is at half the size
KINDS = ("show", "search", "add")


def run(data: Path) -> None:
    [name] = selected(["arxiv"])
    documents = load(data, name)
    random.Random(0).shuffle(documents)
    spare, documents = documents[:SPARE], documents[SPARE:]
    half = len(documents) * 9 // 20
    with scratch() as folder:
        first, second = (
            _written(folder / f"{part}.jsonl", some)
            for part, some in (("first", documents[:half]), ("second", documents[half:]))
        )
        last = _written(folder / "last.jsonl", [spare.pop() for _ in range(100)])
        ours("add", _written(folder / "warm.jsonl", spare), "-c", "warm-up")
        ours("rebuild", "-c", "warm-up", "--threshold", 0.1)
        print(f"{name}: {len(documents):,} documents; seconds\n")
        print_table(["work, alone", "process"], _alone(first, second, last))
        ours("add", first, "-c", "live")
        header = ["beside", "took", "rounds"]
        header += [f"{kind}, {how}" for how in ("method", "process") for kind in KINDS]
        print_table(header, _beside(second, documents[0], spare, folder))


def _written(path: Path, documents: Sequence[Document]) -> Path:
    write_rows(
        ({"id": d.id, "title": d.title, "text": d.text, "date": d.date} for d in documents), path
    )
    return path


def _alone(first: Path, second: Path, last: Path) -> Iterator[Sequence[object]]:
    """The refit changes every weight and the threshold, and ends with the first load's graph."""
    yield "first load", f"{ours('add', first, second, last, '-c', 'whole').seconds:.1f}"
    with graphstar.open("whole") as whole:
        threshold = whole.status()["threshold"]
    ours("add", first, second, "-c", "other", "--threshold", round(HIGHER * threshold, 3))
    ours("add", last, "-c", "other")
    yield "refit", f"{ours('rebuild', '-c', 'other', '--threshold', 'auto').seconds:.1f}"


def _beside(
    second: Path, known: Document, spare: list[Document], folder: Path
) -> Iterator[Sequence[object]]:
    """The longest that each small command took. Methods and whole processes take turns."""
    query = known.title or known.content[:80]
    with graphstar.open("live") as live:

        def add_by_process() -> object:
            return ours("add", _written(folder / "one.jsonl", [spare.pop()]), "-c", "live")

        small: list[Callable[[], object]] = [
            partial(live.show, known.id),
            partial(live.search, query),
            lambda: live.add([replace(spare.pop(), fields={})]),
            partial(ours, "show", known.id, "-c", "live"),
            partial(ours, "search", query, "-c", "live"),
            add_by_process,
        ]
        for work in small:
            work()
        big = {
            "nothing": (),
            "a doubling add": ("add", second, "-c", "live"),
            "a refit": ("rebuild", "-c", "live"),
            "a drop of another collection": ("drop", "-c", "other", "--yes"),
            "an export": ("export", "-c", "live", "--output", folder / "export.jsonl"),
            "a verify": ("verify", "-c", "live"),
        }
        for what, arguments in big.items():
            yield what, *_longest(arguments, small)
        assert live.verify().ok


def _longest(arguments: Sequence[object], small: list[Callable[[], object]]) -> Iterator[object]:
    command = [sys.executable, "-m", "graphstar", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL) if arguments else None
    longest: dict[int, float] = defaultdict(float)
    started, rounds = time.perf_counter(), 0
    while process.poll() is None if process else rounds < QUIET_ROUNDS:
        for place, work in enumerate(small):
            longest[place] = max(longest[place], best_of(1, work)[0])
            time.sleep(REST_SECONDS)
        rounds += 1
    if process and process.returncode:
        raise RuntimeError(f"{arguments[0]} ended with {process.returncode}")
    yield from (f"{time.perf_counter() - started:.0f}" if process else "", rounds)
    yield from (f"{seconds:.2f}" for seconds in longest.values())
