"""How every hot loop is compiled."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.misc.appdirs import AppDirs

from graphstar.folders import can_write


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``numba.njit`` for a function that releases the interpreter lock.

    The machine code is cached where Numba has a folder for it, and else compiled by each process.
    A temporary folder would not do: Numba's cache holds pickles, which run when they are read.

    >>> kernel(error_model="numpy")(lambda a, b: a / b)(1.0, 0.0)
    inf
    """

    def compiled(function: Callable[..., Any]) -> Any:
        source = Path(function.__code__.co_filename).absolute()
        cached = source.is_file() and _has_cache(source.parent)
        return numba.njit(cache=cached, nogil=True, **options)(function)

    return compiled


@cache
def _has_cache(package: Path) -> bool:
    """Whether one of the places that Numba tries, in its order, can be written to."""
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    places = [Path(chosen).absolute()] if chosen else []
    places += [package / "__pycache__", Path(AppDirs("numba", False).user_cache_dir)]
    return any(map(can_write, places))
