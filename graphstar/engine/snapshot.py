"""A state as one file that is memory-mapped, so that a new process need not read the collection.

It holds ids, hashed terms and vectors, and no text; of a document that was removed before it was
saved, it holds none of these. It may be deleted at any time.
"""

import io
import mmap
import os
import pickle
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64, xxh3_64_digest

from graphstar.core.growable import Column, Directory, Lists, Strings, TermRows
from graphstar.core.index import DenseIndex, SparseIndex
from graphstar.core.online import OnlineCover
from graphstar.engine.erasure import erased
from graphstar.engine.state import Stamp, State
from graphstar.keytable import KeyTable
from graphstar.pipeline.settings import Settings
from graphstar.progress import log
from graphstar.store.address import snapshot_path
from graphstar.text.weights import Vocabulary

ALIGNMENT = 64
UNUSED_SECONDS = 30 * 24 * 3600
DRAFT_SECONDS = 3600
MAPPED = sys.platform != "win32"  # Windows cannot replace or delete a file while it is mapped.
_CLASSES = (
    *(State, Stamp, Settings, Vocabulary, OnlineCover, DenseIndex, SparseIndex),
    *(Column, Directory, Lists, Strings, TermRows, KeyTable),
)
_NUMPY = {
    ("numpy", "dtype"),
    ("numpy._core.numeric", "_frombuffer"),
    ("numpy._core.multiarray", "scalar"),
}


def save(state: State, uid: str) -> None:
    """Replace the collection's snapshot. Failing to is no error: the next process reads Neo4j."""
    buffers: list[pickle.PickleBuffer] = []
    _Pickler(pickled := io.BytesIO(), 5, buffer_callback=buffers.append).dump(state)
    parts = [pickled.getbuffer(), *(buffer.raw() for buffer in buffers)]
    parts.insert(0, np.array([len(parts), *map(len, parts)], "<i8").data.cast("B"))
    path = snapshot_path(uid)
    draft = path.with_suffix(f".{os.urandom(4).hex()}.draft")
    checksum = xxh3_64(_code())
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _sweep(path.parent)
        with draft.open("xb") as file:
            for part in parts:
                for piece in (part, bytes(-len(part) % ALIGNMENT)):
                    file.write(piece)
                    checksum.update(piece)
            file.write(checksum.digest())
        draft.replace(path)
    except OSError as error:
        log.warning(
            f"Cannot save a snapshot in {path.parent}: {error.strerror}. Set GRAPHSTAR_HOME."
        )
        with suppress(OSError):
            draft.unlink()


def load(uid: str) -> State | None:
    """The saved state, unless it is missing, damaged or from other code. Changes stay private."""
    try:
        with snapshot_path(uid).open("rb") as file:
            if MAPPED:
                data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
            else:
                data = np.fromfile(file, np.uint8).data
    except OSError, ValueError:
        return None
    checksum = xxh3_64(_code())
    checksum.update(data[:-8])
    if checksum.digest() != data[-8:]:
        return None
    count = int.from_bytes(data[:8], "little")
    parts, start = [], 0
    for size in [8 * (count + 1), *np.frombuffer(data, "<i8", count, 8).tolist()]:
        parts.append(data[start : start + size])
        start += size + -size % ALIGNMENT
    try:
        return _Unpickler(io.BytesIO(parts[1]), buffers=parts[2:]).load()
    except pickle.UnpicklingError as error:
        log.warning(f"The snapshot is not used: {error}.")
        return None


class _Pickler(pickle.Pickler):
    """Writes a state without its dead rows' contents."""

    def reducer_override(self, obj: Any) -> Any:
        return erased(obj).__reduce_ex__(5) if isinstance(obj, State) else NotImplemented


class _Unpickler(pickle.Unpickler):
    """Builds our containers and NumPy's arrays and nothing else, so a file cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        ours = {(kind.__module__, kind.__name__) for kind in _CLASSES}
        if (module, name) not in ours | _NUMPY:
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a snapshot")
        return super().find_class(module, name)


@cache
def _code() -> bytes:
    """A hash of all of graphstar's source, since any of it may give the arrays their meaning."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return xxh3_64_digest(b"".join(map(Path.read_bytes, sources)))


def _sweep(folder: Path) -> None:
    """Delete the drafts of killed processes, and the snapshots of long-forgotten collections."""
    for path in folder.iterdir():
        with suppress(OSError):
            age = time.time() - path.stat().st_mtime
            if age > (DRAFT_SECONDS if path.suffix == ".draft" else UNUSED_SECONDS):
                path.unlink()
