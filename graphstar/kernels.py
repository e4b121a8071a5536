"""How every hot loop is compiled."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.registry import CPUDispatcher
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
        dispatcher = numba.njit(cache=cached, nogil=True, **options)(function)
        if isinstance(dispatcher, CPUDispatcher):  # not so under NUMBA_DISABLE_JIT
            dispatcher.__class__ = _Interruptible
        return dispatcher

    return compiled


class _Interruptible(CPUDispatcher):
    """Numba makes a ``SystemError`` of a Ctrl-C that it meets as it returns several arrays."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        try:
            return super().__call__(*arguments, **named)
        except SystemError as error:
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            if cause is None or isinstance(cause, Exception):
                raise
            raise cause from None


@cache
def _has_cache(package: Path) -> bool:
    """Whether one of the places that Numba tries, in its order, can be written to."""
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    places = [Path(chosen).absolute()] if chosen else []
    places += [package / "__pycache__", Path(AppDirs("numba", False).user_cache_dir)]
    return any(map(can_write, places))
