"""Grows a term into the phrase that it usually stands in."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, chain, filterfalse
from operator import add, attrgetter

from graphstar.text.tokens import is_run
from graphstar.topics.wording import GAP, Token, foreign_stop_words

_PAIRS = 23
_LONGEST = 48


class Passage:
    """Rows of tokens from which ``phrases`` are taken. No term is given out twice."""

    def __init__(self, rows: Sequence[Sequence[Token]]) -> None:
        self._tokens = list(chain.from_iterable(rows))
        self._ends = list(accumulate(map(len, rows)))
        self._keys = list(map(attrgetter("key"), self._tokens))
        self.rows = [
            self._keys[end - len(row) : end] for row, end in zip(rows, self._ends, strict=True)
        ]
        self.ignored = {GAP.key, *foreign_stop_words(self._tokens)}
        self.phrases: list[str] = []
        self._taken: dict[int, str] = {}
        # For a term that is a phrase by itself: its place in ``phrases``, and the rows holding it.
        self._alone: dict[int, tuple[int, int]] = {}

    def first(self, key: int) -> Token:
        """The first token that has this key."""
        return self._tokens[self._keys.index(key)]

    def take(self, key: int, words: int = 4) -> None:
        """Add the usual phrase of at most ``words`` round a term, unless it would repeat one.

        The phrase replaces a word taken before if that mostly stands in it.
        """
        term = self.first(key).term
        if key in self._taken or any(_akin(term, taken) for taken in self._taken.values()):
            return
        starts, length = self._grow(key, _PAIRS if is_run(term) else words, is_run(term))
        if not length:
            return
        inside = self._tokens[starts[0] : starts[0] + length]
        self._taken |= {token.key: token.term for token in inside}
        phrase = _usual(Counter(self._written(starts, length)))
        phrase = phrase if len(phrase) <= _LONGEST else phrase[: _LONGEST - 1] + "…"
        place = next((self._alone.pop(t.key)[0] for t in inside if t.key in self._alone), None)
        if place is not None:
            self.phrases[place] = phrase
            return
        if length == 1:
            self._alone[key] = len(self.phrases), self._holders(starts)
        self.phrases.append(phrase)

    def _grow(self, key: int, limit: int, unsegmented: bool) -> tuple[list[int], int]:
        """Where the term's usual phrase starts, and its number of tokens."""
        starts, inside = self._places(key), [key]
        uses, holders = len(starts), self._holders(starts)
        # A pair of characters used once is seldom a word, so it grows to its whole clause.
        fewest = 1 if unsegmented else 2
        sides = [True, False]
        while sides and 0 < len(inside) < limit:
            neighbour, kept, right = max(
                ((*self._beside(starts, len(inside) if side else -1), side) for side in sides),
                key=lambda option: len(option[1]),
            )
            share = 0.6 if unsegmented or len(inside) > 1 else 0.4
            held = self._holders(kept) if len(kept) >= max(share * uses, fewest) else 0
            if 2 * held <= holders:
                break
            if self._may_join(neighbour, held, inside):
                starts = [start - (not right) for start in kept]
                inside.insert(len(inside) if right else 0, neighbour)
                continue
            sides.remove(right)
            if unsegmented and neighbour not in inside:
                # The character at this end belongs to a word that is already taken.
                starts = [start + (not right) for start in kept]
                inside.pop(-1 if right else 0)
        return starts, len(inside)

    def _may_join(self, key: int, held: int, inside: list[int]) -> bool:
        """Whether a term is free, or a lone word with half its rows among the ``held``."""
        if key in self._alone and self._taken.keys().isdisjoint(inside):
            return 2 * held >= self._alone[key][1]
        return key not in self._taken and key not in inside

    def _places(self, key: int) -> list[int]:
        places = [-1]
        with suppress(ValueError):
            while True:
                places.append(self._keys.index(key, places[-1] + 1))
        return places[1:]

    def _holders(self, places: list[int]) -> int:
        return len({bisect(self._ends, place) for place in places})

    def _beside(self, starts: list[int], offset: int) -> tuple[int, list[int]]:
        """The commonest term at an offset from the starts, and the starts that have it."""
        keys = [self._keys[start + offset] for start in starts]
        counts = Counter(filterfalse(self.ignored.__contains__, keys))
        best = max(counts, key=counts.__getitem__, default=None)
        return best or GAP.key, [at for at, key in zip(starts, keys, strict=True) if key == best]

    def _written(self, starts: list[int], length: int) -> list[str]:
        forms = [self._tokens[start].written for start in starts]
        for offset in range(1, length):
            tails = (self._tokens[start + offset].tail for start in starts)
            forms = list(map(add, forms, tails, strict=True))
        return forms


def _akin(a: str, b: str) -> bool:
    """Whether two terms look like forms of one word that the stemmer did not join."""
    short, long = (a, b) if len(a) < len(b) else (b, a)
    if is_run(short):
        return len(short) == 1 and short in long
    if short[:4] != long[:4]:
        return len(short) > 2 and long == f"{short}s"
    shared = max(len(long) - 3, min(len(short), 6))
    return short[:shared] == long[:shared]


def _usual(forms: Counter[str]) -> str:
    """The commonest form. Headlines and sentences add capitals, and a hyphen keeps a word whole."""

    def weight(form: str) -> float:
        case = 0.1 if form.isupper() else 0.3 if form[0].isupper() else 1
        return forms[form] * case * (4 if "-" in form else 1)

    return max(forms, key=weight)
