"""Removes what is never content: tags, comments, attachments, embedded data and links.

Plain text passes a few quick searches, and patterns that can fail repeat within bounds.
"""

import re

# A lone <P> or <BR> is as likely a ticker or a formula, so it takes more to be HTML.
_HTML = re.compile(
    r"<(?:br ?/?>|img [^<>]{0,300}src=|a href=|(?i:!doctype html|html[ >]"
    r"|/(?:p|a|b|i|em|strong|div|span|font|li|td|h[1-6]|pre|body|script|style|blockquote|details)>))"
)
# Within Markdown's or Jira's marks for code, tags are what the author is writing about.
_CODE = re.compile(
    r"(```(?s:(?!```).)*+```|`[^`\n]{1,200}`"
    r"|\{(?:code|noformat)(?s:(?!\{code|\{noformat).)*+\{(?:code|noformat)\})"
)
_COMMENT = re.compile(r"<!--(?s:(?!<!--|-->).)*+-->")
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")

_FILE = r"[^\s!|\[\]][^\n!|\[\]]{0,200}\.(?i:png|jpe?g|gif|svg|bmp|webp|tiff?|heic|mp4|mov|pdf)"
_NO_CAPTION = re.compile(
    rf"{_FILE}|(?i:image|img|screen ?shot)[\W\d]*(?:at [\d .:APM]+)?"
).fullmatch
_PICTURE = re.compile(r"!\[([^\[\]\n]{0,300})\]\((?:[^()\n]|\([^()\n]*\))*+\)")
# Printable ASCII but for what ends a link, with brackets only in pairs.
_PATH = r"(?:[!#-'*-;=?-Z\\^_a-z~]|\([!#-'*-;=?-~]*\)|\[[\w%]*\])*+"
# Each pattern starts with a literal, which is far quicker to search for, and is tried only if
# the text holds that.
_NOISE = {
    sign: re.compile(pattern)
    for sign, pattern in {
        "data:": r"data:[a-z]{1,20}/[-+.\w]{1,80}(?:;[-=\w]{1,40}){0,4},"
        r"[\w+/=%.-]*+(?:\r?\n[\w+/=]{60,}+)*+",
        "](": r"\]\((?=[^\s()]*[/#.])(?:[^\s()]|\([^\s()]*\))++(?= ?[)\"])",
        "!": rf"!(?<![\w!]!)(?:{_FILE}|https?://[^\s!|]{{1,500}})(?:\|[^\n!]{{0,300}})?!",
        "[": r"\[(?:\^[^\[\]\n]{1,200}\.\w{1,8}|(?:cid|image|~accountid):[^\[\]\n]{1,200})\]",
        "{": r"\{(?:code|noformat|quote|panel|color)(?::[^{}\n]{0,100})?\}",
        "http": rf"https?://{_PATH}",
        "mailto:": rf"mailto:{_PATH}",
        "www.": rf"www\.(?<!\wwww\.)[-\w]{{1,64}}\.{_PATH}",
    }.items()
}
_HOST_END = re.compile(r"\.(?:com|org|net|gov|edu|co|ly|be|gl|me)/\w|://")
_OTHER_LINK = re.compile(
    r"(?<![-\w.])(?:(?i:https?|ftps?)://"
    rf"|(?:[-a-z\d]{{1,64}}+\.){{1,4}}(?:com|org|net|gov|edu|co|ly|be|gl|me)/(?=\w)){_PATH}"
)


def without_markup(text: str) -> tuple[str, str]:
    """The text without HTML's tags and comments, and apart from it the words in HTML's margins.

    >>> without_markup("caf&eacute;<!-- Say what happened -->`<b>` fails")
    ('café `<b>` fails', '')
    """
    if "<" in text:
        parts = _CODE.split(text) if "`" in text or "{" in text else [text]
        if any(_HTML.search(prose) for prose in parts[::2]):
            from graphstar.text.html_text import html_text

            parts[1::2] = [code.replace("<", "&lt;") for code in parts[1::2]]
            return html_text(_uncommented(parts).replace("<!--", "&lt;!--"))
        if "<!--" in text:
            text = _uncommented(parts)
    if "&" in text and ";" in text:
        from html import unescape

        text = _ENTITY.sub(lambda entity: unescape(entity[0]), text)
    return text, ""


def without_links(text: str) -> str:
    """The text without links, embedded data and the marks for attachments. Captions stay.

    >>> without_links("See ![the chart](a.png) !b.png|width=9! at https://example.com").split()
    ['See', 'the', 'chart', 'at']
    """
    if "![" in text:
        text = _PICTURE.sub(lambda found: " " if _NO_CAPTION(found[1]) else f" {found[1]} ", text)
    for sign, pattern in _NOISE.items():
        if sign in text:
            text = pattern.sub(" ", text)
    if "/" in text and _HOST_END.search(text):
        text = _OTHER_LINK.sub(" ", text)
    return text


def _uncommented(parts: list[str]) -> str:
    """Join prose and code. A comment may hold code, and code may show a comment."""
    parts[1::2] = [code.replace("<!--", "&lt;!--") for code in parts[1::2]]
    return _COMMENT.sub(" ", "".join(parts))
