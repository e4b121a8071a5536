"""What the benchmarks of whole processes share: running one, and choosing and writing its input."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import orjson

from graphstar.store.address import Address

FOLDER = Path(__file__).parent
CORPORA = ("tweets269", "reuters21578", "arxiv")
# Documents in a warm-up: enough to take the paths that graphstar keeps for large inputs.
WARM_UP = 12_000


class Cost(NamedTuple):
    """A process's wall time and peak resident memory."""

    seconds: float
    megabytes: int


def selected(usual: Sequence[str]) -> Sequence[str]:
    """The corpora or sizes that GRAPHSTAR_BENCH_ONLY lists with commas, or else the usual ones."""
    return os.environ.get("GRAPHSTAR_BENCH_ONLY", "").replace(",", " ").split() or usual


def narrowed(usual: Sequence[str]) -> list[str]:
    """Those of the usual ones that are ``selected``."""
    return [name for name in usual if name in selected(usual)]


def ours(*arguments: object) -> Cost:
    """Run a graphstar command."""
    return _measure("graphstar", arguments, {})


def peer(recipe: str, *arguments: object, server: Address | None = None) -> Cost:
    """Run a module of ``benchmarks.peers``."""
    settings = {"PYTHONPATH": str(FOLDER.parent)}
    if server:
        settings |= {"NEO4J_URI": server.uri, "NEO4J_PASSWORD": server.password}
    return _measure("benchmarks.peers", (recipe, *arguments), settings)


def repeated(work: Callable[[], Cost], patience: float) -> Cost:
    """The median of three runs, or the only one if it took more than ``patience`` seconds."""
    first = work()
    return first if first.seconds > patience else sorted([first, work(), work()])[1]


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for inputs and outputs, deleted afterwards."""
    with TemporaryDirectory(prefix="graphstar-bench-") as folder:
        yield Path(folder)


def write_records(path: Path, records: Iterable[Mapping[str, Any]]) -> Path:
    """Write JSON Lines, and return the path."""
    with path.open("wb") as stream:
        stream.writelines(orjson.dumps(record) + b"\n" for record in records)
    return path


def _measure(module: str, arguments: Sequence[object], settings: dict[str, str]) -> Cost:
    environment = os.environ | settings
    # Without cached bytecode, every start would compile each module that it imports.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = ["-m", module, *map(str, arguments)]
    done = subprocess.run(
        [sys.executable, "-IS", FOLDER / "stopwatch.py", sys.executable, "-P", *command],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(command[1:8])} ended with {done.returncode}:\n{done.stderr}")
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, round(peak / 1e6))
