"""Names for groups of documents, and the words that two documents have in common."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from graphstar.text.document import Document
from graphstar.text.tokens import Analyzer, is_run
from graphstar.text.weights import Rarity
from graphstar.topics.phrases import Passage
from graphstar.topics.wording import Token, foreign_stop_words, read

_PHRASES = 4
_WIDTH = 48
_CANDIDATES = 30
# A group is read up to the first budget, shared among its documents within the other two.
_GROUP_CHARACTERS, _FEWEST_CHARACTERS, _MOST_CHARACTERS = 16_000, 400, 1_500
_COMPARED_CHARACTERS = 200_000
# What a phrase must score, as a share of the best one's score.
_WEAKEST = 0.2
_USUAL_IDF = 5.0

_key = itemgetter(0)


def label_groups(
    groups: Sequence[Sequence[Document]], analyzer: Analyzer, rarity: Rarity | None
) -> list[str]:
    """For each group, a few words or phrases that set it apart, as its documents write them.

    A term scores ``p ln(p / q)``, where ``p`` and ``q`` are the shares of the group and of the
    collection that hold it. A label depends on nothing but its group's documents, in any order, and
    ``rarity``. It is empty for a group with no terms.

    >>> texts = ["Crude oil prices rose", "The rise in crude oil", "Crude oil is dearer"]
    >>> label_groups([[Document(text, text) for text in texts]], Analyzer(), None)
    ['crude oil']
    """
    return [_label(group, analyzer, rarity) for group in groups]


def shared_terms(
    a: Document, b: Document, analyzer: Analyzer, rarity: Rarity | None, limit: int = 5
) -> list[str]:
    """The words that add most to two documents' TF-IDF similarity, as written, weightiest first."""
    rows = [read(document, analyzer, _COMPARED_CHARACTERS) for document in (a, b)]
    passage = _passage(rows)
    first, second = (Counter(map(_key, row)) for row in rows)
    keys = [key for key in first if key in second and key not in passage.spent]
    scores = _idf(keys, rarity) ** 2
    for counts in first, second:
        scores *= 1 + np.log([counts[key] for key in keys])
    ranked = (keys[i] for i in np.argsort(-scores, kind="stable"))
    found = (passage.take(key, words=1) for key in ranked)
    return list(islice(filter(None, found), max(limit, 0)))


def _label(group: Sequence[Document], analyzer: Analyzer, rarity: Rarity | None) -> str:
    share = _GROUP_CHARACTERS // (len(group) or 1)
    characters = min(max(share, _FEWEST_CHARACTERS), _MOST_CHARACTERS)
    # Copies of a text count once, or they would speak for the whole group.
    rows = sorted({read(document, analyzer, characters) for document in group})
    passage = _passage(rows)
    phrases: list[str] = []
    best = 0.0
    for key, score in _ranked(rows, passage, rarity):
        if len(phrases) == _PHRASES or score < _WEAKEST * best:
            break
        phrase = passage.take(key)
        if phrase and phrases and sum(map(_width, [*phrases, phrase])) > _WIDTH:
            break
        if phrase:
            phrases.append(phrase)
            best = best or score
    return ", ".join(phrases)


def _passage(rows: Sequence[Sequence[Token]]) -> Passage:
    tokens = list(chain.from_iterable(rows))
    return Passage(tokens, foreign_stop_words(tokens))


def _ranked(
    rows: Sequence[Sequence[Token]], passage: Passage, rarity: Rarity | None
) -> Iterator[tuple[int, float]]:
    """The best terms and their scores. Bare numbers are offered only if there is nothing else."""
    holders = Counter(chain.from_iterable({*map(_key, row)} for row in rows))
    uses = Counter(passage.keys)
    keys = [key for key in uses if key not in passage.spent]
    held = np.fromiter(map(holders.__getitem__, keys), float, len(keys))
    used = np.fromiter(map(uses.__getitem__, keys), float, len(keys))
    idf = _idf(keys, rarity)
    # The floor keeps an order among the terms of a group that is the whole collection.
    surprise = np.maximum(np.log(held / max(len(rows), 1)) + idf, idf / 20)
    scores = (held - 0.7) * (1 + np.log(used / held) / 2) * surprise
    order = np.argsort(-scores, kind="stable")
    named = (i for i in order if any(map(str.isalpha, passage.first(keys[i]).term)))
    for i in list(islice(named, _CANDIDATES)) or order[:_CANDIDATES]:
        yield keys[i], scores[i]


def _idf(keys: list[int], rarity: Rarity | None) -> np.ndarray:
    if rarity is None:
        return np.full(len(keys), _USUAL_IDF)
    return rarity.idf(np.array(keys, np.int64))


def _width(phrase: str) -> int:
    return len(phrase) * (1 + is_run(phrase))
