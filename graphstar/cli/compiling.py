"""Says why a first run is slow: Numba compiles each kernel once, and caches it on disk."""

import sys
from functools import cache
from typing import Any

from graphstar.progress import log

MESSAGE = "Compiling for this machine. It can take a minute; later runs reuse the result."
UNCACHED_MESSAGE = (
    "Compiling for this machine. It can take a minute; set NUMBA_CACHE_DIR to a folder that only "
    "you can write to, and later runs will reuse the result."
)


@cache
def announce_compilation() -> None:
    """Arrange one message for when a kernel is not in the cache, without importing Numba."""
    sys.meta_path.insert(0, _ImportWatcher())


class _ImportWatcher:
    """Finds no module. It only notices that Numba is being imported, and has loaded its events."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> None:
        if name.startswith("numba.") and hasattr(sys.modules.get("numba.core.event"), "register"):
            _listen()


@cache
def _listen() -> None:
    event: Any = sys.modules["numba.core.event"]

    class Listener(event.Listener):
        def on_start(self, compilation: Any) -> None:
            kernel = compilation.data["dispatcher"]
            if kernel.py_func.__module__.startswith("graphstar."):
                _tell(MESSAGE if kernel.stats.cache_path else UNCACHED_MESSAGE)

        def on_end(self, compilation: Any) -> None:
            pass

    event.register("numba:compile", Listener())


@cache
def _tell(message: str) -> None:
    log.info(message)
