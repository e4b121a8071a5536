"""Finds the wording that a collection's templates and footers repeat, and sets it aside.

A phrase is four words in a row, or a whole line that is shorter, with all numbers alike.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

FORMS = 2**20  # Term keys below this number stand for forms.

_WORDS_IN_PHRASE = 4
_SHORTEST_RUN = 6  # words; a shorter one is set aside only if it is nearly all of its line
_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")

type Phrase = tuple[str, ...]


class Parts(NamedTuple):
    """A text's ``own`` words and its ``asides``. If it is only a template, which ``form``."""

    own: str
    asides: str
    form: int = 0


def phrases(line: str) -> Iterator[Phrase]:
    """The phrases of one line, in order.

    >>> list(phrases("Order 17 has now shipped")), list(phrases("## Steps"))
    ([('order', '0', 'has', 'now'), ('0', 'has', 'now', 'shipped')], [('steps',)])
    """
    words = [word.lower() if word.isalpha() else "0" for word in _WORD.findall(line)]
    if len(words) < _WORDS_IN_PHRASE:
        return iter([tuple(words)] if words else [])
    return zip(words, words[1:], words[2:], words[3:], strict=False)


class Templates:
    r"""Phrases that recur whatever the subject, from a text with one on a line, commonest first.

    >>> Templates("steps to reproduce").split("Steps to reproduce:\nPrint twice")
    Parts(own='Print twice', asides='Steps to reproduce:', form=0)
    """

    def __init__(self, listed: str) -> None:
        self._ranks = {tuple(line.split()): rank for rank, line in enumerate(listed.splitlines())}
        self._lines = listed.splitlines()

    def split(self, text: str) -> Parts:
        """A text that has no words of its own, but for names and numbers, is kept whole."""
        if not self._lines:
            return Parts(text, "")
        own, asides, leaders = [], [], set()
        for line in text.split("\n"):
            found = list(phrases(line))
            if self._ranks.keys().isdisjoint(found):
                own.append(line)
                continue
            kept, aside, leader = self._split_line(line, found)
            own += [kept] * bool(kept.strip())
            if aside:
                asides.append(aside)
                leaders.add(leader)
        if not asides:
            return Parts(text, "")
        parts = Parts("\n".join(own).strip(), "\n".join(asides))
        said = sum(map(_is_telling, _WORD.findall(parts.own)))
        if said > 2 or 8 * said > len(_WORD.findall(parts.asides)):
            return parts
        name = "\n".join(sorted(leaders)).encode(errors="replace")
        return Parts(text, "", 1 + xxh3_64_intdigest(name) % (FORMS - 1))

    def _split_line(self, line: str, found: list[Phrase]) -> tuple[str, str, str]:
        """What is kept of a line, what is set aside, and the commonest of its phrases."""
        words = list(_WORD.finditer(line))
        covered, rank = [False] * len(words), len(self._lines)
        for start, phrase in enumerate(found):
            if phrase in self._ranks:
                covered[start : start + len(phrase)] = [True] * len(phrase)
                rank = min(rank, self._ranks[phrase])
        least = 1 if sum(covered) >= 0.7 * len(words) else _SHORTEST_RUN
        kept, aside, done = [], [], 0
        for is_covered, run in groupby(range(len(words)), covered.__getitem__):
            places = list(run)
            if is_covered and len(places) >= least:
                start = words[places[0]].start() if places[0] else 0
                end = words[places[-1] + 1].start() if places[-1] + 1 < len(words) else len(line)
                kept.append(line[done:start])
                aside.append(line[start:end])
                done = end
        return ". ".join(filter(None, [*kept, line[done:]])), " ".join(aside), self._lines[rank]


def _is_telling(word: str) -> bool:
    """Whether a word is more than a name or a number filled in, or a little word beside one."""
    return word.isalpha() and not word[0].isupper() and (len(word) > 3 or not word.isascii())
