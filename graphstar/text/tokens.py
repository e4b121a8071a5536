"""From text to words as they are written, and from words to terms and their keys.

Stored term counts depend on every rule here and on ``stopwords.txt``: a change in what they give
needs a new ``TOKENIZER`` in ``store/header.py``, which has collections counted again.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex
from Stemmer import Stemmer, algorithms
from xxhash import xxh3_64_intdigest

from graphstar.document import Document
from graphstar.errors import InputError
from graphstar.files.values import composed
from graphstar.text.cleaning import clean_content
from graphstar.text.templates import Parts, Templates

KEY_SPACE = 2**62

# A word holds no other ASCII punctuation than these: anywhere, and between two of its characters.
# The bulk counter relies on that to cut text before the rules below see it.
WORD_SIGNS = "+#"
WORD_JOINERS = "'.,&"
# The commonest punctuation around a word. No word starts or ends with any of it.
EDGE_SIGNS = '.,:;!?()"'

# Scripts written without spaces, and Korean, whose particles cling to the word before them.
_RUN = r"[[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Line_Break=SA}]&&[\p{L}\p{M}\p{Nl}]]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_RUN}]"
_INNER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_RUN}]"
_WORD = regex.compile(
    rf"""(?: (?i: [cdjlmnst] | (?:jus|lors|puis)?qu | (?:a|da|de|ne|su)ll | un ) ' (?=\p{{L}}{{2}})
           | (?i: [cdjlmnst] | (?:jus|lors|puis)?qu ) ' (?=[aàyAÀY]) )?  # an elided word
    (   {_RUN}+
      | [A-Za-z] (?: \.[A-Za-z] )+ (?!{_INNER})                           # U.S
      | [A-Z]{{1,2}} & [A-Z] (?!{_INNER})                                 # AT&T
      | [A-Za-z] (?: \+\+ | \# ) (?!{_INNER})                             # C++
      | {_LETTER} {_INNER}* (?: (?: ' | (?<=\d) [.,] (?=\d) ) {_LETTER} {_INNER}* )*
    )""",
    regex.VERBOSE | regex.VERSION1,
)
_STARTS_RUN = regex.compile(_RUN, regex.VERSION1).match
_SCRIPTS = regex.compile(r"(\p{Han}+)|([\p{Katakana}ー]+)|([^\p{Han}\p{Katakana}]+)").findall
_CHARACTERS = regex.compile(r"[เ-ไເ-ໄ]?\P{M}\p{M}*").findall
_CLITIC = regex.compile(r"'(?i:s|d|m|ll|re|ve)$")
# Apostrophes become one; soft hyphens, joiners and direction marks do not show; ™ would become TM.
_RESPELLED = regex.compile(r"[’ʼ´™\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f]")
# What writers add or leave out at will: Arabic's and Hebrew's vowel marks, the stroke that
# stretches a word, and Russian's stress mark.
_OPTIONAL = regex.compile(r"[[[\u0591-\u06ed]&&\p{Mn}]\u0640]|\u0301(?<=[а-яА-Я].)", regex.V1)
_ARABIC_VARIANTS = str.maketrans("أإآٱىیةک", "ااااييهك")
_RESPELLINGS = {"’": "'", "ʼ": "'", "´": "'", "™": " "}
_ACRONYMS = frozenset({"US", "WHO"})


class Language(NamedTuple):
    """A language's English name, its ISO 639-1 codes and its case-folded function words."""

    name: str
    codes: list[str]
    stop_words: frozenset[str]


@cache
def languages() -> list[Language]:
    """The languages of ``stopwords.txt``, where each is a line of names above lines of words."""
    found = []
    for entry in files(__package__).joinpath("stopwords.txt").read_text("utf-8").split("\n\n"):
        heading, _, listed = entry.partition("\n")
        name, *codes = heading.split()
        found.append(Language(name, codes, frozenset(_folded(listed).split())))
    return found


def term_key(stem: str) -> int:
    """A term's column in every matrix of counts: 62 bits of its XXH3 hash."""
    return xxh3_64_intdigest(stem.encode("utf-8", "surrogatepass")) >> 2


def term_keys(stems: Iterable[str]) -> np.ndarray:
    """The ``term_key`` of each term that an analyzer gave."""
    hashes = np.fromiter(map(xxh3_64_intdigest, map(str.encode, stems)), np.uint64)
    return (hashes >> 2).view(np.int64)


def normalize(text: str) -> str:
    """The text in NFKC, with plain apostrophes and no invisible or optional signs."""
    if text.isascii():
        return text
    text = _RESPELLED.sub(lambda sign: _RESPELLINGS.get(sign[0], ""), text)
    return _OPTIONAL.sub("", composed(text, "NFKC"))


def _folded(word: str) -> str:
    return word.lower() if word.isascii() else word.casefold().translate(_ARABIC_VARIANTS)


def words(text: str) -> list[str]:
    """The words of a text in NFKC, with their case. A run of an unsegmented script is one word.

    >>> words("L’été: AT&T's 4.5% rise")
    ['été', 'AT&T', 's', '4.5', 'rise']
    """
    if text.isascii() and text.isalnum():
        return [text]
    found = _WORD.findall(normalize(text))
    return [_CLITIC.sub("", word) if "'" in word else word for word in found]


def is_run(word: str) -> bool:
    """Whether a word is a run of a script that is indexed by its characters."""
    return not word.isascii() and _STARTS_RUN(word) is not None


class Analyzer:
    """Turns text into terms, with one language's stop words and Snowball stemmer.

    Any script works under any language. ``"none"`` keeps every word, unstemmed. The user's own
    ``stop_words`` are stemmed and left out. With ``cleaning``, documents are cleaned first, and
    the phrases of the ``templates`` are set aside.
    """

    def __init__(
        self,
        language: str = "english",
        stop_words: tuple[str, ...] = (),
        cleaning: bool = True,
        templates: str = "",
    ) -> None:
        for known in languages():
            if language.lower() in (known.name, *known.codes):
                break
        else:
            choices = ", ".join(sorted(known.name for known in languages()))
            raise InputError(f"Unknown language {language!r}. Choose one of: {choices}.")
        self.language = known.name
        self.stop_words = known.stop_words
        self._stem = Stemmer(known.name, 0).stemWord if known.name in algorithms() else str
        self.cleaning, self.templates = cleaning, templates
        self._templates = Templates(templates)
        self._arguments = known.name, stop_words, cleaning, templates
        self._stop_terms: frozenset[str] = frozenset()
        # A run's single characters belong to other words too.
        self._stop_terms = frozenset(
            term
            for word in stop_words
            for term in self.terms(word)
            if len(term) > 1 or len(word) == 1
        )
        self.stop_words |= self._stop_terms

    def __reduce__(self) -> tuple[type, tuple[str, tuple[str, ...], bool, str]]:
        return Analyzer, self._arguments

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Analyzer) and self._arguments == other._arguments

    def __hash__(self) -> int:
        return hash(self._arguments)

    def with_templates(self, templates: str) -> Analyzer:
        """The same analyzer with other templates."""
        return Analyzer(*self._arguments[:3], templates)

    def uncleaned(self) -> Analyzer:
        """The same analyzer, for texts that have been cleaned already."""
        return Analyzer(*self._arguments[:2], cleaning=False)

    def parts(self, document: Document) -> Parts:
        """A document's own words, and its asides: signatures, quoted mail and templates.

        >>> Analyzer().parts(Document("a", "<p>It jams</p>")).own
        'It jams'
        """
        own, asides = clean_content(document, self.cleaning)
        if not (self.templates and self.cleaning):
            return Parts(own, asides)
        own, more, form = self._templates.split(own)
        return Parts(own, f"{asides}\n{more}" if more else asides, form)

    def terms(self, text: str) -> list[str]:
        """The terms of a text, in order.

        >>> Analyzer().terms("The runners were running in 東京")
        ['runner', 'run', '東', '京', '東京']
        """
        return [term for word in words(text) for term in self.word_terms(word)]

    def word_terms(self, word: str) -> list[str]:
        """A word's stem, or a run's pieces; nothing for a stop word or a lone letter or digit."""
        if is_run(word):
            return [piece for piece in _pieces(word) if piece not in self.stop_words]
        if word[1:2] == "." and word[0].isalpha():
            folded = word.replace(".", "").lower()
            stop_words = self.stop_words if word.islower() else self._stop_terms
            return [] if folded in stop_words else [folded]
        return [stem for stem in self.stems([word]) if stem]

    def stems(self, plain: list[str]) -> list[str]:
        """The term of each word that is no run and no abbreviation, or "" if it has none."""
        stem, stop_words = self._stem, self.stop_words
        dotless = "ı" if self.language == "turkish" else "I"
        stems = [
            stem(folded) or folded
            if len(folded := _folded(word.replace("I", dotless).replace("İ", "i"))) > 1
            and (folded not in stop_words or word in _ACRONYMS)
            else ""
            for word in plain
        ]
        if self._stop_terms:
            return ["" if term in self._stop_terms else term for term in stems]
        return stems


def scripts(run: str) -> Iterator[tuple[str, list[str]]]:
    """Each stretch of one script in a run, with its characters. A katakana word has none."""
    for han, katakana, other in _SCRIPTS(run):
        yield han or katakana or other, [*han] or _CHARACTERS(other)


def _pieces(run: str) -> list[str]:
    """Han gives its characters and their pairs, katakana its whole words, other scripts pairs."""
    pieces: list[str] = []
    for han, katakana, other in _SCRIPTS(run):
        characters = han or _CHARACTERS(other)
        if han or (len(characters) == 1 and other == run):
            pieces += characters
        elif katakana:
            pieces.append(katakana.rstrip("ー") or katakana)
        pieces += map("".join, pairwise(characters))
    return pieces
