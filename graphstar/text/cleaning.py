"""Removes what surrounds a text's content: HTML, quoted mail, signatures and links.

Plain text passes a few quick searches, and patterns that can fail repeat within bounds, so no text
takes more than linear time. Stored counts depend on these rules, as on the tokenizer's.
"""

import re

from graphstar.text.document import Document

_SIGNATURE_CHARACTERS = 1_500

# A lone <P> or <BR> is as likely a ticker or a formula, so it takes more to be HTML.
_HTML = re.compile(
    r"<(?:br ?/?>|img src=|a href=|(?i:!doctype html|html[ >]"
    r"|/(?:p|a|b|i|em|strong|div|span|font|li|td|h[1-6]|pre|body|script|style|blockquote)>))"
)
_ENTITY = re.compile(r"&(?:[A-Za-z]{2,8}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_LINKS = [re.compile(rf"{start}[!#-;=?-~]+") for start in ("https?://", r"www\.[-.\w]{1,64}(?=/)")]
_ATTRIBUTION = r"""
    (?:On|Am|Le|El|Il|Op|Em)\ (?=[^\n]{0,160}(?:\d:\d\d|@)|[^\n]{0,160}\s{1,4}>)
    [^\n]{4,160}?(?:\n[^\n]{1,80}?)?
    \s(?:wrote|schrieb|a\ écrit|escribió|ha\ scritto|schreef|escreveu)[^\n:]{0,100}:"""
_MAIL_LINE = re.compile(
    rf"""\n(?![a-z])[ \t]{{0,8}}+(?=[->_A-Z])(?:
        (?P<quote> >[^\n]* | {_ATTRIBUTION} (?=\s{{1,8}}>) )
      | (?P<thread>
            {_ATTRIBUTION} [ \r]{{0,4}}$
          | -{{2,12}}\ ?(?i:original\ message|ursprüngliche\ nachricht|message\ d'origine).*
          | (?:From|Von|De)\ ?:[^\n]{{1,200}}\n\s{{0,4}}(?:Sent|Gesendet|Envoyé|Enviado)\b.*
        )
      | (?P<signature>
            (?: --
              | (?:Best|Kind|Warm|Warmest|With\ best|With\ kind)\ (?:[Rr]egards|[Ww]ishes)[,.!]?
              | (?:Regards|Sincerely|Yours\ (?:sincerely|faithfully|truly)|Cordialement|Saludos),?
              | (?:Thanks|Many\ thanks|Thank\ you|Cheers|Best|All\ the\ best),
              | (?:Mit\ freundlichen|Viele|Beste|Freundliche)\ Grü(?:ß|ss)en?,?
              | (?:Sent\ from\ my|Get\ Outlook\ for)\ [^\n]{{1,30}}
            ) [ \r\xa0]{{0,4}}$
          | (?:(?<=\n\n)|(?<=\n\r\n))  # a paragraph of contact details
            (?: (?:[^\n|.?]{{1,50}}\ \|\ ){{2}} (?![^\n]{{0,200}}\n[^\n]{{0,200}}---)
              | (?:[^\n?]{{1,50}}(?<![.:])(?<![.:]\r)\n){{1,5}}
                (?:Tel|Phone|Mobile)[.: ]{{1,3}}[+(\d]
            )
          | CONFIDENTIALITY\ NOTICE | Confidentiality\ [Nn]otice
          | This\ (?:e-?mail|message)\ [^.]{{0,100}}(?:confidential|privileged|intended\ solely)
        )
    )""",
    re.VERBOSE | re.MULTILINE,
)
# Exports often put a whole message on one line.
_SIGN_OFF = re.compile(r"(?:Best|Kind|Warm) [Rr]egards,(?= \w)")
_SUBSTANCE = re.compile(r"[^\W_]").search


def clean(text: str) -> str:
    r"""A text's own content. No rule is applied that would leave no letter or digit.

    >>> clean("<p>My card is <b>lost</b>.</p><p>Kind regards,<br>The sender</p>")
    'My card is lost.'
    >>> clean("> Only a quotation")
    '> Only a quotation'
    """
    if "<" in text and _HTML.search(text):
        from graphstar.text.markup import html_text

        text = _unless_empty(html_text(text), text)
    elif "&" in text and ";" in text:
        from html import unescape

        text = _ENTITY.sub(lambda entity: unescape(entity[0]), text)
    if "egards, " in text:
        text = _SIGN_OFF.sub("\n\\g<0>\n", text)
    if "\n" in text and (text[0] == ">" or _MAIL_LINE.search(text)):
        text = _unless_empty(_own_lines(f"\n{text}"), text)
    if "/" in text and ("://" in text or "www." in text):
        for link in _LINKS:
            text = _unless_empty(link.sub(" ", text), text)
    return text.strip()


def clean_content(document: Document) -> str:
    """Title and text, cleaned apart, so that a subject line is not taken for the whole message."""
    if document.title and document.text:
        return f"{clean(document.title)}\n{clean(document.text)}"
    return clean(document.title or document.text or "")


def _unless_empty(cleaned: str, text: str) -> str:
    return cleaned if _SUBSTANCE(cleaned) else text


def _own_lines(text: str) -> str:
    """A message without its quotations, the earlier messages below it, and its signature."""
    kept: list[str] = []
    signatures = []
    start = size = 0
    begun = False
    for line in _MAIL_LINE.finditer(text):
        kept.append(text[start : line.start()])
        size += len(kept[-1])
        begun = begun or _SUBSTANCE(kept[-1]) is not None
        start = line.start() if line["signature"] else line.end()
        if begun and line["thread"]:
            break
        if begun and line["signature"]:
            signatures.append(size)
    else:
        kept.append(text[start:])
    own = "".join(kept).rstrip()
    # A sign-off with much text below it is part of the content.
    return own[: next((at for at in signatures if len(own) - at <= _SIGNATURE_CHARACTERS), None)]
