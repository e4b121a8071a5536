"""The headers and the body of a mail as text."""

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses
from typing import Any

from graphstar.files.html_text import shown_text
from graphstar.files.readers.source import codec_for, decoded, guess_encoding

_QUOTED = re.compile(r"(>*) ?(.*)", re.S)
# Neighbours are decoded together, as some programs split a character between two.
_WORD = r"=\?[\w*.:-]{1,50}\?[BbQq]\?[ ->@-~]*+\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD}){{0,500}}", re.ASCII)


class MailDecoder:
    r"""Decodes the parts of one message; ``encoding`` is for those whose own charset fails.

    ``guesses`` lists the codecs that were used in place of a wrong or missing charset.

    >>> from email import message_from_bytes
    >>> mail = message_from_bytes(b"To: =?latin1?q?Caf=E9?= <a@example.org>\n\nOpen.")
    >>> decoder = MailDecoder(None)
    >>> decoder.header(mail, "to"), decoder.addresses(mail, "to"), decoder.body(mail, [])
    ('Café <a@example.org>', ['Café <a@example.org>'], 'Open.')
    """

    def __init__(self, encoding: str | None) -> None:
        self._encoding = encoding
        self.guesses: list[str] = []
        if encoding:
            decoded(bytes(4), encoding, "")  # refuses an unknown name

    def header(self, message: Message, name: str) -> str:
        """The first header of this lower-case name, on one line; empty if there is none."""
        return self._words(next(iter(_raw(message, name)), ""), message)

    def addresses(self, message: Message, name: str) -> list[str]:
        """Each address under the headers of this lower-case name."""
        raw = _raw(message, name)
        found = [f"{who} <{at}>" if who else at for who, at in getaddresses(raw) if at]
        return [self._words(address, message) for address in found or raw if address]

    def body(self, part: Any, attachments: list[str]) -> str:
        """All the text that a mail program shows. The names of files go to ``attachments``."""
        kind = part.get_content_type()
        if part.is_multipart():
            inner = part.get_payload()
            if kind == "multipart/alternative":
                inner = sorted(inner, key=lambda each: each.get_content_type() != "text/plain")
                return next(filter(None, [self.body(each, attachments) for each in inner]), "")
            texts = [self.body(each, attachments) for each in inner]
            if kind == "message/rfc822":
                texts.insert(0, self.header(inner[0], "subject"))
            return "\n\n".join(filter(None, texts))
        # A multipart with no parts has lost its boundary, and what is left is text.
        readable = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
        if not readable or part.get_content_disposition() == "attachment":
            attachments.append(self._words(_file_name(part) or kind, part))
            return ""
        text = self._text(part.get_payload(decode=True), part.get_content_charset())
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if kind == "text/html":
            return shown_text(text)
        if str(part.get_param("format")).lower() == "flowed":
            text = _unflowed(text, str(part.get_param("delsp")).lower() == "yes")
        return text.strip()

    def _words(self, value: str, message: Message) -> str:
        if not value.isascii():
            data = value.encode(errors="surrogateescape")
            value = self._text(data, message.get_content_charset(), certain=False)
        return " ".join(_ENCODED_WORDS.sub(self._encoded, value).split())

    def _encoded(self, words: re.Match[str]) -> str:
        try:
            parts = decode_header(" ".join(words[0].split()))
        except HeaderParseError:
            return words[0]
        return "".join(self._text(data, charset) for data, charset in parts)

    def _text(self, data: bytes, charset: str | None, *, certain: bool = True) -> str:
        guessed = "utf-8" if data.isascii() else guess_encoding(data)
        declared = codec_for((charset or "").partition("*")[0])
        # Programs label UTF-8 as Latin-1 far more often than Latin-1 passes for UTF-8.
        if guessed == "utf-8" and (declared in (None, "ascii", "cp1252") or not certain):
            declared = guessed
        if declared:
            with suppress(UnicodeError, LookupError):
                return data.decode(declared).lstrip("\ufeff")
        codec = self._encoding or guessed or "cp1252"
        self.guesses += [] if self._encoding else [codec]
        return data.decode(codec, "replace")


def _raw(message: Message, name: str) -> list[str]:
    return [value for key, value in message.raw_items() if key.lower() == name]


def _file_name(part: Message) -> str | None:
    try:
        return part.get_filename()
    except TypeError, ValueError:
        return None


def _unflowed(text: str, delete_space: bool) -> str:
    """Text of RFC 3676, with the lines that end in a space joined to the next."""
    parts: list[str] = []
    open_quotes = None
    for line in text.split("\n"):
        quotes, words = next(_QUOTED.finditer(line)).groups()
        if quotes != open_quotes or words == "-- ":
            parts.append(f"\n{quotes} " if quotes else "\n")
        flows = words.endswith(" ") and words != "-- "
        parts.append(words[:-1] if flows and delete_space else words)
        open_quotes = quotes if flows else None
    return "".join(parts)
