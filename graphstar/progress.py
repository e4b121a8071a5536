"""Messages and progress bars, both on stderr."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("graphstar")


@contextmanager
def progress(what: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """Yield a function to call with each amount done.

    A bar appears only on a terminal, and only once the work has taken a second.
    """
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount: None
        return
    from tqdm import tqdm

    with tqdm(desc=what, total=total, delay=1, leave=False, unit="", unit_scale=True) as bar:
        yield bar.update


def counted(number: int, noun: str) -> str:
    """``counted(1200, "star")`` is ``"1,200 stars"``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
