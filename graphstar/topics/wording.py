"""Documents as rows of tokens that remember how they were written."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple

import regex

from graphstar.document import Document
from graphstar.text.memo import Memo
from graphstar.text.tokens import (
    EDGE_SIGNS,
    Analyzer,
    is_run,
    languages,
    normalize,
    scripts,
    term_key,
    words,
)

_HIRAGANA = regex.compile(r"\p{Hiragana}").match
_LAST_CHUNK = regex.compile(r"(?r)\s\S{0,30}\Z")
# Chinese stop words that, unlike the others, are hardly ever part of a longer word.
_PARTICLES = frozenset("的了是吗呢吧啊这那们這們嗎")
# English words and names that are function words elsewhere, and so say nothing of the language.
_LOOKALIKES = {
    *("ai", "al", "ali", "ben", "bin", "car", "dan", "die", "door", "era", "eu", "hat", "kim"),
    *("la", "man", "men", "met", "mine", "net", "sea", "son", "sin", "ten", "tom", "van", "war"),
}


class Token(NamedTuple):
    """A term as written. ``tail`` is what it adds to a phrase that ends with the token before it.

    Overlapping pairs of characters stand for an unsegmented script, so their tail is one character.
    A token with no ``term`` is a gap that no phrase crosses: a stop word or punctuation.
    """

    key: int
    term: str
    written: str
    tail: str


GAP = Token(0, "", "", "")


def read(document: Document, analyzer: Analyzer, characters: int) -> tuple[Token, ...]:
    """The tokens of a document's title and first ``characters``, or of its commonest ``terms``.

    The row ends with a gap, so that rows can be joined.
    """
    if document.terms and not document.text:
        commonest = sorted(document.terms.items(), key=itemgetter(1, 0), reverse=True)
        given = _given_tokens(analyzer)
        uses = (given[term] * (1 + (count > 2)) for term, count in commonest[: characters // 10])
        return (*chain.from_iterable(uses), GAP)
    text = analyzer.parts(document).own
    if len(text) > characters:
        text = _LAST_CHUNK.sub("", text[: characters + 1])
    if document.title:
        text = text.replace("\n", " . ", 1)
    tokens = map(_chunk_tokens(analyzer).__getitem__, text.split())
    return (*chain.from_iterable(tokens), GAP)


def foreign_stop_words(tokens: Sequence[Token]) -> set[int]:
    """The keys of the stop words of any other language that the tokens seem to be written in."""
    listed = _stop_word_languages()
    counts = Counter(map(attrgetter("written"), tokens))
    total = len(tokens) - counts[""]
    hits: dict[str, Counter[str]] = defaultdict(Counter)
    for written in counts.keys() & listed.keys():
        for language in listed[written]:
            hits[language][written.lower()] += counts[written]
    kinds = 1 + (total > 8) + (total > 60)
    stop_words = {
        word
        for found in hits.values()
        if len(found.keys() - _LOOKALIKES) >= kinds and found.total() > total / 12
        for word in found
    }
    return {t.key for t in tokens if t.written.lower() in stop_words} if stop_words else set()


def is_fragment(token: Token) -> bool:
    """Whether a word is the end of a compound, or looks like a stray word of another language."""
    word = token.written
    stray = len(word) < 3 and word in _stop_word_languages()
    return stray or token.tail.startswith("-")


@cache
def _stop_word_languages() -> dict[str, list[str]]:
    listed = defaultdict(list)
    for language in languages():
        for word in language.stop_words:
            # Case folding turned each ß into ss.
            for written in {word, word.title(), word.replace("ss", "ß")}:
                listed[written].append(language.name)
    return listed


@lru_cache(maxsize=8)
def _given_tokens(analyzer: Analyzer) -> Memo[tuple[Token, ...]]:
    skipped = {"", *analyzer.stop_words}
    return Memo(
        lambda term: (
            ()
            if term.strip().casefold() in skipped
            else (Token(term_key(term), term, term, ""), GAP)
        )
    )


@lru_cache(maxsize=8)
def _chunk_tokens(analyzer: Analyzer) -> Memo[tuple[Token, ...]]:
    def tokens_of(chunk: str) -> tuple[Token, ...]:
        if chunk.isascii():
            if chunk.isalnum():
                [stem] = analyzer.stems([chunk])
                return (Token(term_key(stem), stem, chunk, f" {chunk}") if stem else GAP,)
            if chunk[:-1].isalnum() and chunk[-1] in EDGE_SIGNS:
                return *memo[chunk[:-1]], GAP
        return tuple(_tokens(analyzer, normalize(chunk)))

    memo = Memo(tokens_of)
    return memo


def _tokens(analyzer: Analyzer, chunk: str) -> Iterator[Token]:
    found = words(chunk)
    terms = [[] if is_run(word) else analyzer.word_terms(word) for word in found]
    # A compound with a single term, such as e-mail or top-up, is only readable whole.
    if len(found) > 1 and sum(map(len, terms)) == 1 and not any(map(is_run, found)):
        compound = "-".join(found)
        if compound in chunk:
            found, terms = [compound], [max(terms)]
    end = 0
    for word, term in zip(found, terms, strict=True):
        start = chunk.find(word, end)
        between = chunk[end:start] if start else " "
        if start and not (end and between == "-"):
            yield GAP
        end = start + len(word)
        if term:
            if word[1:2] == "." and word[0].isalpha() and chunk.startswith(".", end):
                word, end = word + ".", end + 1
            yield Token(term_key(term[0]), term[0], word, between + word)
        elif is_run(word):
            yield from _run_tokens(word)
        else:
            yield GAP
    if end < len(chunk):
        yield GAP


def _run_tokens(run: str) -> Iterator[Token]:
    stop_words = _stop_word_languages()
    for stretch, characters in scripts(run):
        yield GAP
        if (_HIRAGANA(stretch) and stretch != run) or stretch in stop_words:
            continue
        if len(characters) < 2:
            term = stretch.rstrip("ー") or stretch
            yield Token(term_key(term), term, stretch, "")
        for first, second in pairwise(characters):
            pair = first + second
            if pair in stop_words or not _PARTICLES.isdisjoint(pair):
                yield GAP
            else:
                yield Token(term_key(pair), pair, pair, second)
    yield GAP
