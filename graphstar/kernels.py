"""Compiles the hot loops with Numba, and caches the machine code on disk."""

import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.misc.appdirs import AppDirs

from graphstar.folders import can_write

MESSAGE = "Compiling for this machine. It can take a minute; later runs reuse the result."
UNCACHED_MESSAGE = (
    "Compiling for this machine. It can take a minute; set NUMBA_CACHE_DIR to a folder that only "
    "you can write to, and later runs will reuse the result."
)
# _LoadOnlyCache uses private methods of Numba. A release newer than this one keeps its own cache
# class, which is only slower.
_NEWEST_CHECKED_NUMBA = (0, 68)


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """``numba.njit`` for a function that releases the interpreter lock.

    The machine code is cached where Numba has a folder for it, and else compiled by each process.
    A temporary folder would not do: Numba's cache holds pickles, which run when they are read.

    >>> kernel(error_model="numpy")(lambda a, b: a / b)(1.0, 0.0)
    inf
    """

    def compiled(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(nogil=True, **options)(function)
        if not isinstance(dispatcher, CPUDispatcher):  # NUMBA_DISABLE_JIT is set.
            return dispatcher
        dispatcher.__class__ = _Interruptible
        source = Path(function.__code__.co_filename).absolute()
        if source.is_file() and _has_cache(source.parent):
            if numba.version_info.short <= _NEWEST_CHECKED_NUMBA:
                dispatcher._cache = _LoadOnlyCache(function)  # type: ignore[attr-defined]
            else:
                dispatcher.enable_caching()
        return dispatcher

    return compiled


class _Interruptible(CPUDispatcher):
    """Lets Ctrl-C through, which Numba turns into a ``SystemError`` as it returns arrays."""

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


class _LoadOnlyCache(FunctionCache):
    """Loads machine code without setting up the compiler, which takes longer than most commands.

    Numba's own class first imports the implementation of everything that it can compile, and
    SciPy's linear algebra with it. Cached code needs only the memory runtime. If a kernel is not in
    the cache, the compiler sets itself up as usual.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            try:
                return self._load_overload(sig, target_context)
            except AttributeError, ImportError:
                # Numba unpickles the argument types before it checks that the cache is current,
                # and an upgrade may have renamed one of them.
                self.flush()
        return None


class _CompilationListener(event.Listener):
    """Says why a first run is slow."""

    def on_start(self, compilation: Any) -> None:
        dispatcher = compilation.data["dispatcher"]
        if dispatcher.py_func.__module__.startswith("graphstar."):
            _announce_once(MESSAGE if dispatcher.stats.cache_path else UNCACHED_MESSAGE)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompilationListener())


@cache
def _announce_once(message: str) -> None:
    # The command line shows this logger's debug messages. A Python program has to ask for them.
    logging.getLogger("graphstar.kernels").debug(message)


@cache
def _has_cache(package: Path) -> bool:
    """Whether one of the places that Numba tries, in its order, can be written to."""
    chosen = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    places = [Path(chosen).absolute()] if chosen else []
    places += [package / "__pycache__", Path(AppDirs("numba", False).user_cache_dir)]
    return any(map(can_write, places))
