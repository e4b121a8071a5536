"""A cache for a function of short pieces of text."""

from collections.abc import Callable

_ENTRIES = 250_000
_LENGTH = 32


class Memo[Value](dict[str, Value]):
    """A function's results for short strings, in bounded memory.

    Unlike ``lru_cache`` it keeps no long string alive, and a hit costs one dictionary look-up.
    """

    def __init__(self, function: Callable[[str], Value]) -> None:
        self.function = function

    def __missing__(self, chunk: str) -> Value:
        value = self.function(chunk)
        if len(chunk) <= _LENGTH:
            if len(self) >= _ENTRIES:
                self.clear()
            self[chunk] = value
        return value
