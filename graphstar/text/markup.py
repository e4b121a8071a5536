"""The text that a reader of some HTML would take for its content."""

import re

from lxml.etree import HTMLParser

_SKIPPED = {"script", "style", "template", "svg", "noscript", "nav", "footer", "aside", "select"}
_INLINE = {"a", "b", "i", "u", "s", "em", "strong", "span", "font", "small", "sub", "sup", "mark"}
_MAIL_CLASS = re.compile(r"gmail_(quote|signature)|yahoo_quoted|moz-(signature|cite-prefix)").search
# The parser searches its open elements for each closing tag, so unbounded depth is quadratic.
_DEEPEST = 512
_FED_CHARACTERS = 4_096


class _Reader:
    """Takes the parser's events. No tree is built."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.skipping = [False]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.skipping.append(
            self.skipping[-1]
            or tag in _SKIPPED
            or (tag == "blockquote" and attributes.get("type") == "cite")
            or _MAIL_CLASS(attributes.get("class", "")) is not None
        )
        if tag not in _INLINE:
            self.parts.append("\n")

    def end(self, tag: str) -> None:
        self.skipping.pop()
        if tag not in _INLINE and tag != "br":
            self.parts.append("\n")

    def data(self, text: str) -> None:
        if not self.skipping[-1]:
            self.parts.append(text)

    def close(self) -> str:
        return "".join(self.parts)


def html_text(html: str) -> str:
    """The text of HTML, a block to a line, without scripts, navigation or quoted mail."""
    found = []
    at = 0
    while at < len(html):
        reader = _Reader()
        parser = HTMLParser(target=reader, encoding="utf-8", huge_tree=True)
        while at < len(html) and len(reader.skipping) < _DEEPEST:
            end = html.find(">", at + _FED_CHARACTERS) + 1 or len(html)
            parser.feed(html[at:end].encode("utf-8", "replace"))
            at = end
        found.append(parser.close())
    return "".join(found)
