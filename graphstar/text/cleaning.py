"""Sorts a text into its own words, its asides, and what is never content.

Markup and links are dropped. Asides, such as a signature or the mail that a reply quotes, are words
that somebody wrote: they stay searchable, and only count for little. So a rule that misjudges a
line cannot lose it. Every rule takes linear time, and stored counts depend on all of them.
"""

import re
from typing import NamedTuple

from graphstar.text.document import Document
from graphstar.text.links import without_links
from graphstar.text.markup import without_markup
from graphstar.text.replies import split_reply

_BROKEN_WORD = re.compile(r"\b([^\W\d_]{2,40})[-‐\xad] ?\r?\n[ \t]{0,8}([^\W\d_]{2,40})")
_LINE_END_HYPHEN = re.compile(r"\n(?:(?<=[-‐\xad]\n)|(?<=[-‐\xad][ \r]\n)|(?<=[-‐\xad] \r\n))")


class Cleaned(NamedTuple):
    """What a text says itself, and the words that only surround it.

    >>> Cleaned("My card is lost.", "Kind regards").own
    'My card is lost.'
    """

    own: str
    asides: str = ""


def clean(text: str) -> Cleaned:
    r"""A text's own words and its asides.

    >>> clean("<p>My card is <b>lost</b>: https://example.com/a</p>")
    Cleaned(own='My card is lost:', asides='')
    >>> clean("My card is lost.\n-- \nExample Bank")
    Cleaned(own='My card is lost.', asides='-- \nExample Bank')
    """
    text, margins = without_markup(text)
    text, halves = _unbroken(without_links(text))
    text, around = split_reply(text)
    asides = f"{without_links(margins)}\n{around}\n{halves}" if margins or around or halves else ""
    return Cleaned(text.strip(), asides.strip())


def clean_content(document: Document, cleaning: bool = True) -> Cleaned:
    r"""Title and text, cleaned apart, so that a subject line is not taken for the whole message.

    >>> clean_content(Document("a", "Thanks,\nmy card was declined.", "Help")).own
    'Help\nThanks,\nmy card was declined.'
    """
    if not cleaning:
        return Cleaned(document.content)
    if document.title and document.text:
        title, text = clean(document.title), clean(document.text)
        return Cleaned(f"{title.own}\n{text.own}", f"{title.asides}\n{text.asides}".strip())
    return clean(document.content)


def _unbroken(text: str) -> tuple[str, str]:
    """Join the words that a line's end has broken, and give their halves too.

    Only a dictionary could tell ``inter-national`` from ``well-known``, so the halves are asides.
    """
    if "\n" not in text or not _LINE_END_HYPHEN.search(text):
        return text, ""
    halves: list[str] = []

    def join(word: re.Match[str]) -> str:
        compound = "-" in (text[word.start() - 1 : word.start()], text[word.end() : word.end() + 1])
        if compound or not word[2].islower():
            return word[0]
        halves.extend(word.groups())
        return word[1] + word[2]

    return _BROKEN_WORD.sub(join, text), " ".join(halves)
