"""Finds the wording that a collection's templates and footers repeat, and sets it aside.

A phrase is four words in a row, or a whole line that is shorter, with all numbers alike.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

FORMS = 2**20  # Term keys below this number stand for forms.

_WORDS_IN_PHRASE = 4
_SHORTEST_RUN, _MOST = 6, 0.7  # Shorter runs are set aside only if they are most of their line.
_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+|[{_UNSPACED}]")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_LONG_WORD = re.compile(rf"(?<![^\W_])[^\W\d_]{{4,}}+(?![^\W_])|[{_UNSPACED}]")
_STOPS = (".", "!", "?")
_MOST_NAMES = 4  # words in the gaps of one line

type Phrase = tuple[str, ...]


class Parts(NamedTuple):
    """A text's ``own`` words and its ``asides``. If it is only a template, which ``form``."""

    own: str
    asides: str
    form: int = 0


class _Folding(dict[int, str]):
    """For ``str.translate``: letters in lower case, digits as 0, and spaces between the words."""

    def __missing__(self, code: int) -> str:
        sign = chr(code)
        folded = sign.lower() if sign.isalpha() else "0" if _WORD.match(sign) else " "
        self[code] = folded = f" {folded} " if _IS_UNSPACED(sign) else folded
        return folded


_FOLDING = _Folding({ord("\n"): "\n"})


def phrases(text: str) -> Iterator[list[Phrase]]:
    r"""The phrases of each line, in order.

    >>> list(phrases("Order 17 has now shipped\n## Steps"))
    [[('order', '0', 'has', 'now'), ('0', 'has', 'now', 'shipped')], [('steps',)]]
    """
    for line in text.translate(_FOLDING).split("\n"):
        words = line.split()
        if "0" in line:
            words = ["0" if "0" in word else word for word in words]
        if len(words) < _WORDS_IN_PHRASE:
            yield [tuple(words)] if words else []
        else:
            yield list(zip(words, words[1:], words[2:], words[3:], strict=False))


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
        own, asides, leaders, gaps, has_line = [], [], set(), [], False
        known = self._ranks.keys()
        for line, found in zip(text.split("\n"), phrases(text), strict=True):
            plain = known.isdisjoint(found)
            kept, aside, leader = (line, "", "") if plain else self._split_line(line, found)
            if not aside or kept.strip():
                own.append(kept)
            if aside:
                asides.append(aside)
                leaders.add(leader)
                gaps.append(kept)
            elif not has_line and not line.rstrip().endswith(","):  # as a greeting does
                has_line = bool(_LONG_WORD.search(line))
        if not asides:
            return Parts(text, "")
        parts = Parts("\n".join(own).strip(), "\n".join(asides))
        if has_line or not _are_filled_in(gaps, parts.asides):
            return parts
        # A short line may be a greeting with a common name, so the long ones tell forms apart.
        long = {leader for leader in leaders if leader.count(" ") == _WORDS_IN_PHRASE - 1}
        name = "\n".join(sorted(long or leaders)).encode(errors="replace")
        return Parts(text, "", 1 + xxh3_64_intdigest(name) % (FORMS - 1))

    def _split_line(self, line: str, found: list[Phrase]) -> tuple[str, str, str]:
        """What is kept of a line, what is set aside, and the commonest of its phrases."""
        ranks = list(map(self._ranks.get, found))
        leader = self._lines[min(rank for rank in ranks if rank is not None)]
        if None not in ranks:
            return "", line, leader
        runs: list[list[int]] = []
        for start in (place for place, rank in enumerate(ranks) if rank is not None):
            if not runs or start > runs[-1][1]:
                runs.append([start, start])
            runs[-1][1] = start + _WORDS_IN_PHRASE
        if sum(stop - start for start, stop in runs) < _MOST * (len(found) + _WORDS_IN_PHRASE - 1):
            runs = [run for run in runs if run[1] - run[0] >= _SHORTEST_RUN]
        if not runs:
            return line, "", leader
        starts = [0, *[word.start() for word in _WORD.finditer(line)][1:], len(line)]
        cuts = [0, *(starts[end] for run in runs for end in run), len(line)]
        pieces = [line[start:stop] for start, stop in pairwise(cuts)]
        return ". ".join(filter(None, pieces[::2])), " ".join(pieces[1::2]), leader


def _are_filled_in(gaps: list[str], template: str) -> bool:
    """Whether a template's gaps hold only names and numbers, and the odd word between two."""
    found = [list(_LONG_WORD.finditer(gap)) for gap in gaps]
    said = [word for words in found for word in words if not word[0][0].isupper()]
    if max(map(len, found)) > _MOST_NAMES or len(said) > min(2, len(template.split()) // 8):
        return False
    return not any(word.string.startswith(_STOPS, word.end()) for word in said)
