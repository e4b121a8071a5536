"""Lets a process's threads take turns at an object."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, Protocol


class Shared(Protocol):
    """An object that several threads may use."""

    mutex: threading.RLock


def exclusive[Owner: Shared, **Arguments, Result](
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Run a method under its object's ``mutex``, which no Ctrl-C can leave locked.

    Python 3.14 looks for signals between taking a lock and entering its ``with`` block.

    >>> from types import SimpleNamespace
    >>> exclusive(lambda owner: 7)(SimpleNamespace(mutex=threading.RLock()))
    7
    """

    @wraps(method)
    def locked(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            owner.mutex.acquire()
            return method(owner, *args, **kwargs)
        finally:
            try:  # noqa: SIM105 (calling `suppress` would be one more place for a signal)
                owner.mutex.release()
            except RuntimeError:
                pass  # the wait for it was interrupted

    return locked
