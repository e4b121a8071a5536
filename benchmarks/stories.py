"""Generates a year of short documents that tell stories, in an invented language.

Word frequencies follow Zipf's law, and the vocabulary grows with the root of the text's length.
Story sizes have a heavy tail, and a story's documents come in a burst. A document mixes its story's
words with those of a theme that many stories share, with general words and with English stop words.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

LONERS, COPIES = 0.03, 0.05
LARGEST_STORY = 3000
STORY_WORDS, THEME_WORDS = 60, 300
SHARES = {"story": 0.35, "theme": 0.1, "general": 0.25, "stop": 0.3}
STOP_WORDS = ("the", "of", "to", "and", "in", "a", "for", "on", "is", "with", "at", "as", "by")
SYLLABLES = [onset + vowel for onset in "bdfghjklmnprstvz" for vowel in "aiou"]
START = np.datetime64("2025-01-01T00:00:00")
DAY = 24 * 60 * 60


def generate(count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Records with ``id``, ``text``, ``date`` and the number of their ``story``, oldest first."""
    random = np.random.default_rng(seed)
    story = _stories(random, count)
    texts = _texts(random, story)
    told_before = np.flatnonzero(story[1:] == story[:-1]) + 1
    for row in told_before[random.random(len(told_before)) < COPIES]:
        texts[row] = texts[row - 1]
    breaks = random.uniform(0, 365 * DAY, story[-1] + 1)
    lasts = random.lognormal(np.log(DAY), 1, story[-1] + 1)
    seconds = (breaks[story] + random.exponential(lasts[story])).astype(np.int64)
    order = np.argsort(seconds, kind="stable")
    dates = np.datetime_as_string(START + seconds[order]).tolist()
    for number, (row, date) in enumerate(zip(order.tolist(), dates, strict=True)):
        yield {"id": f"d{number:07}", "text": texts[row], "date": date, "story": int(story[row])}


def _stories(random: Generator, count: int) -> np.ndarray:
    """Each document's story, ascending. A loner has one to itself."""
    loners = round(LONERS * count)
    sizes = np.minimum(1 + random.lognormal(2.3, 1.2, count), LARGEST_STORY).astype(np.int64)
    sizes[:loners] = 1
    return np.searchsorted(np.cumsum(sizes), np.arange(count), side="right")


def _texts(random: Generator, story: np.ndarray) -> list[str]:
    stories = story[-1] + 1
    themes = round(stories**0.5)
    theme = _zipf(random, themes, stories)
    story_words = _ranks(random, stories * STORY_WORDS, 300).reshape(stories, -1)
    theme_words = _ranks(random, themes * THEME_WORDS, 100).reshape(themes, -1)

    lengths = 6 + random.negative_binomial(6, 0.3, len(story))
    told = np.repeat(story, lengths)
    kind = random.choice(len(SHARES), len(told), p=list(SHARES.values()))
    own, shared, general, stop = (np.flatnonzero(kind == k) for k in range(len(SHARES)))
    tokens = np.empty(len(told), np.int64)
    tokens[own] = story_words[told[own], _zipf(random, STORY_WORDS, len(own))]
    tokens[shared] = theme_words[theme[told[shared]], _zipf(random, THEME_WORDS, len(shared))]
    tokens[general] = _ranks(random, len(general), 20)
    tokens[stop] = ~_zipf(random, len(STOP_WORDS), len(stop))

    ranks, tokens = np.unique(tokens, return_inverse=True)
    words = np.array([_word(rank) for rank in ranks.tolist()], object)[tokens].tolist()
    ends = [0, *np.cumsum(lengths).tolist()]
    return [" ".join(words[start:end]).capitalize() + "." for start, end in pairwise(ends)]


def _zipf(random: Generator, choices: int, size: int) -> np.ndarray:
    weights = 1 / np.arange(1, choices + 1)
    return random.choice(choices, size, p=weights / weights.sum())


def _ranks(random: Generator, size: int, head: int) -> np.ndarray:
    """Ranks of words in an endless vocabulary.

    A rank's chance is level up to ``head``, falls as 1/rank through the next 500 times as many, and
    then as its square: the two regimes that large corpora show.
    """
    return (head * 500 ** random.random(size) * random.pareto(1, size)).astype(np.int64)


def _word(rank: int) -> str:
    """Commoner words are shorter. Negative ranks are the stop words."""
    if rank < 0:
        return STOP_WORDS[~rank]
    word, rank = "", rank + len(SYLLABLES)
    while rank:
        rank, digit = divmod(rank, len(SYLLABLES))
        word += SYLLABLES[digit]
    return word + "k"  # an ending that no stemmer strips and no stop word has
