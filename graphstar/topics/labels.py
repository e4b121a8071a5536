"""Names for groups of documents, and the words that two documents have in common."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import cache
from itertools import chain, islice
from operator import attrgetter
from textwrap import shorten
from typing import TYPE_CHECKING

import numpy as np

from graphstar.document import Document
from graphstar.text.tokens import Analyzer, is_run, term_key
from graphstar.text.weights import Vocabulary
from graphstar.topics.phrases import Passage
from graphstar.topics.wording import Token, is_fragment, read

if TYPE_CHECKING:
    from graphstar.topics.keywords import Keywords

_PHRASES = 4
_WIDTH = 52
_CANDIDATES = 12
_OTHER_LABELS = 8
# A group is read up to the first budget, shared among its documents within the other two.
_GROUP_CHARACTERS, _FEWEST_CHARACTERS, _MOST_CHARACTERS = 16_000, 400, 800
_SEARCHED_CHARACTERS, _COMPARED_CHARACTERS = 10_000, 200_000
_LEAD_TOKENS = 12
_USUAL_IDF = 5.0
_MOST_SURPRISE = 6.0
# English words that matter a little to similarity, and name no subject.
_VAGUE = """
    able according ago anywhere ask came come day everywhere give given go going gone good happen
    help just know last let like long look lot made make month need new next ok people possible put
    right see seem take tell thing think three time today told took tried try two use versus
    want way week went year yesterday monday tuesday wednesday thursday friday saturday sunday
    january february march april june july august september october november december
    million billion percent re fw fwd
"""


def label_groups(
    groups: Sequence[Sequence[Document]], analyzer: Analyzer, vocabulary: Vocabulary | None
) -> list[str]:
    """For each group, a few words or phrases that set it apart, as its documents write them.

    A term's score grows with ``p`` and with ``ln(p / q)``, where ``p`` and ``q`` are the shares
    of the group and of the collection that hold it. A label depends only on the ``vocabulary`` and
    on its group's documents, whatever their order. It is empty for a group with no terms.

    >>> texts = ["Crude oil prices rose", "The price of crude oil", "Crude oil, at any price"]
    >>> label_groups([[Document(text, text) for text in texts]], Analyzer(), None)
    ['crude oil, price, rose']
    """
    return [_label(group, analyzer, vocabulary) for group in groups]


def shared_terms(
    a: Document, b: Document, analyzer: Analyzer, vocabulary: Vocabulary | None, limit: int = 5
) -> list[str]:
    """The words that add most to two documents' TF-IDF similarity, as written, weightiest first."""
    rows = [read(document, analyzer, _COMPARED_CHARACTERS) for document in (a, b)]
    passage = Passage(rows)
    first, second = map(Counter, passage.rows)
    keys = [key for key in first if key in second and key not in passage.ignored]
    scores = _idf(keys, vocabulary) ** 2
    for counts in first, second:
        scores *= 1 + np.log([counts[key] for key in keys])
    for i in np.argsort(-scores, kind="stable"):
        if len(passage.phrases) >= limit:
            break
        passage.take(keys[i], words=1)
    return passage.phrases


def worded(keywords: Keywords, documents: Sequence[Document], analyzer: Analyzer) -> Iterator[str]:
    """A group's best label and then others, in the words of some of its ``documents``.

    Every word of a label is one of the ``keywords``, so it stands for the whole group.
    """
    rows = [read(document, analyzer, _MOST_CHARACTERS) for document in documents]
    keys = {place: int(keywords.keys[place]) for place in keywords.candidates()}
    # A leading term that no document opens with is looked for further down.
    lacking = set(islice(keys.values(), _PHRASES)) - {token.key for token in chain(*rows)}
    for document in reversed(documents):
        if lacking and len(document.content) > _MOST_CHARACTERS:
            row = read(document, analyzer, _SEARCHED_CHARACTERS)
            rows.append(row)
            lacking -= {token.key for token in row}
    passage, vague = Passage(rows), _vague_keys(analyzer.language)
    present = set(chain(*passage.rows))
    ignored = passage.ignored | present - set(keywords.keys.tolist())
    leading = Counter(chain.from_iterable(set(row[:_LEAD_TOKENS]) for row in passage.rows))
    fitness = {
        place: (0.25 if key in vague else _fitness(passage.first(key), keywords.vocabulary))
        * (1 + leading[key] / len(rows))
        for place, key in keys.items()
        if key in present and key not in ignored
    }
    ranked = [(score, keys[place]) for score, place in keywords.covering(fitness)]
    for skipped in range(min(max(1, len(ranked) - 2), _OTHER_LABELS)):
        passage.ignored = ignored
        yield _phrased(passage, ranked[:2] + ranked[2 + skipped :], documents, analyzer)
        passage = Passage(rows)


def label_keys(label: str, analyzer: Analyzer, given: Container[int] = ()) -> set[int]:
    """The keys of a label's terms. A word whose key is ``given`` is a term as it stands.

    >>> label_keys("crude oil, prices", Analyzer()) == set(map(term_key, ["crude", "oil", "price"]))
    True
    """
    parts = (
        [part] if term_key(part) in given else analyzer.terms(part) for part in label.split(", ")
    )
    return set(map(term_key, chain.from_iterable(parts)))


def _label(group: Sequence[Document], analyzer: Analyzer, vocabulary: Vocabulary | None) -> str:
    share = _GROUP_CHARACTERS // (len(group) or 1)
    characters = min(max(share, _FEWEST_CHARACTERS), _MOST_CHARACTERS)
    rows = (read(one, analyzer, characters) for one in sorted(group, key=attrgetter("id")))
    # Copies of a text count once, or they would speak for the whole group.
    passage = Passage([*{tuple(map(attrgetter("key"), row)): row for row in rows}.values()])
    ranked = _ranked(passage, vocabulary, _vague_keys(analyzer.language))
    return _phrased(passage, ranked, group, analyzer)


def _phrased(
    passage: Passage, ranked: list[tuple[float, int]], group: Sequence[Document], analyzer: Analyzer
) -> str:
    phrases = passage.phrases
    for score, key in ranked:
        if len(phrases) == _PHRASES or score < ranked[0][0] * (0.04 if len(phrases) < 3 else 0.1):
            break
        passage.take(key)
    while len(phrases) > 1 and sum(len(p) * (1 + is_run(p)) for p in phrases) > _WIDTH:
        phrases.pop()
    if any(map(any, passage.rows)) and (not phrases or len(set(chain(*passage.rows))) == 2):
        # Nearly all its words are stop words, as in "No comment", so only the text is readable.
        openings = Counter(analyzer.parts(one).own for one in group)
        return shorten(max(sorted(openings), key=openings.__getitem__), _WIDTH, placeholder="…")
    return ", ".join(phrases)


def _ranked(
    passage: Passage, vocabulary: Vocabulary | None, vague: set[int]
) -> list[tuple[float, int]]:
    """The best terms' scores and keys, best first."""
    rows = passage.rows
    holders = Counter(chain.from_iterable(map(set, rows)))
    # A document names its subject in its first words, so those count again.
    uses = Counter(chain(*rows, *(row[:_LEAD_TOKENS] for row in rows)))
    keys = [key for key in uses if key not in passage.ignored]
    if len(rows) > 3:
        keys = [key for key in keys if holders[key] > 1] or keys
    held = np.fromiter(map(holders.__getitem__, keys), float, len(keys))
    used = np.fromiter(map(uses.__getitem__, keys), float, len(keys))
    idf = _idf(keys, vocabulary)
    # The floor keeps an order among the terms of a group that is the whole collection.
    surprise = np.maximum(np.log(held / max(len(rows), 1)) + idf, idf / 20)
    scores = (held - 0.7) ** 1.2 * (1 + np.log(used / held)) * np.minimum(surprise, _MOST_SURPRISE)
    ranked = []
    fit = 0
    for i in np.argsort(-scores, kind="stable")[: 8 * _CANDIDATES].tolist():
        fitness = 0.25 if keys[i] in vague else _fitness(passage.first(keys[i]), vocabulary)
        ranked.append((scores[i] * fitness, keys[i]))
        fit += fitness == 1
        if fit == _CANDIDATES:
            break
    return sorted(ranked, key=lambda scored: -scored[0])


def _fitness(token: Token, vocabulary: Vocabulary | None) -> float:
    """How well a term serves as a name, up to one."""
    term = token.term
    if not any(map(str.isalpha, term)):
        return 0.01
    if not is_run(term):
        return 0.3 if is_fragment(token) else 1
    if len(term) > 2:
        return 1
    if len(term) == 1:
        return 0.2
    # Two characters that seldom meet, for all their use, are the ends of two words.
    pair, *singles = _idf([term_key(term), *map(term_key, term)], vocabulary)
    return min(1, 6 * np.exp(max(singles) - pair))


@cache
def _vague_keys(language: str) -> set[int]:
    return set(map(term_key, Analyzer(language).terms(_VAGUE))) if language == "english" else set()


def _idf(keys: list[int], vocabulary: Vocabulary | None) -> np.ndarray:
    if vocabulary is None:
        return np.full(len(keys), _USUAL_IDF)
    return vocabulary.idf(np.array(keys, np.int64))
