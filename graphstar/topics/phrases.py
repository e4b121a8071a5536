"""Grows a term into the phrase that it usually stands in."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from graphstar.text.tokens import is_run
from graphstar.topics.wording import GAP, Token

_PAIRS = 11
_LONGEST = 40


class Passage:
    """Tokens, ending in a gap, from which phrases are taken. No term is given out twice."""

    def __init__(self, tokens: list[Token], ignored: set[int]) -> None:
        self.tokens = tokens
        self.keys = [token.key for token in tokens]
        self.spent = {GAP.key, *ignored}
        self._terms: list[str] = []

    def first(self, key: int) -> Token:
        """The first token of a term."""
        return self.tokens[self.keys.index(key)]

    def take(self, key: int, words: int = 3) -> str:
        """The usual phrase of at most ``words`` round a term, or nothing if that would repeat."""
        if key in self.spent:
            return ""
        starts, length = list(self._places(key)), 1
        term = self.tokens[starts[0]].term
        if any(_akin(term, taken) for taken in self._terms):
            return ""
        self.spent.add(key)
        unsegmented = is_run(term)
        # A lone pair of characters is seldom a word, so its one occurrence may stand as evidence.
        needed = max(0.6 * len(starts), 1) if unsegmented else max(0.5 * len(starts), 2)
        while length < (_PAIRS if unsegmented else words):
            offset, neighbour, count = max(
                (self._neighbour(starts, offset) for offset in (length, -1)),
                key=lambda found: found[2],
            )
            if count < needed:
                break
            starts = [at + min(offset, 0) for at in starts if self.keys[at + offset] == neighbour]
            length += 1
            self.spent.add(neighbour)
        self._terms += (token.term for token in self.tokens[starts[0] : starts[0] + length])
        phrase = _usual(Counter(self._written(start, length) for start in starts))
        return phrase if len(phrase) <= _LONGEST else phrase[: _LONGEST - 1] + "…"

    def _places(self, key: int) -> Iterator[int]:
        at = -1
        with suppress(ValueError):
            while True:
                yield (at := self.keys.index(key, at + 1))

    def _neighbour(self, starts: list[int], offset: int) -> tuple[int, int, int]:
        """The offset, the commonest unspent key at that offset from the starts, and its count."""
        keys = (self.keys[start + offset] for start in starts)
        counts = Counter(key for key in keys if key not in self.spent)
        return offset, *(counts.most_common(1) or [(GAP.key, 0)])[0]

    def _written(self, start: int, length: int) -> str:
        first, *rest = self.tokens[start : start + length]
        return first.written + "".join(token.tail for token in rest)


def _akin(a: str, b: str) -> bool:
    """Whether two terms look like forms of one word that the stemmer did not join."""
    short, long = sorted((a, b), key=len)
    if is_run(short):
        return len(short) == 1 and short in long
    return len(short) > 3 and len(long) - len(short) < 4 and long.startswith(short)


def _usual(forms: Counter[str]) -> str:
    """The commonest form, with capitals discounted, since headlines and sentences add them."""

    def weight(form: str) -> float:
        return forms[form] * (0.1 if form.isupper() else 0.3 if form[0].isupper() else 1)

    return max(forms, key=weight)
