import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstar.text.cleaning import clean, clean_content
from graphstar.text.document import Document

OWN = "My card was declined."


@pytest.mark.parametrize(
    "text",
    [
        f"<html><head><style>p {{color: red}}</style></head><body><p>{OWN}</p></body></html>",
        f"<nav><a href='/'>Home</a></nav><div>{OWN}</div><script>track()</script><footer>Legal",
        "<P>My card was de<b>clined</b>&#46;</P><!-- hidden -->",
        f'<div>{OWN}</div><div class="gmail_quote">Earlier words</div>',
        f'{OWN}<blockquote type="cite">Earlier words</blockquote>',
        f"{OWN}<br>-- <br>Example Bank",
        f"{OWN}\n-- \nExample Bank\nCustomer care",
        f"{OWN}\r\n\r\nKind regards,\r\nExample Bank\r\n",
        f"{OWN} Best regards, Example Bank, Customer care",
        f"{OWN}\n\nHelp desk | Example Bank | Main office",
        f"{OWN}\r\n\r\nHelp desk\r\nExample Bank\r\nTel: +1 555 0100",
        f"{OWN}\n\nSent from my phone",
        f"{OWN}\n\nThis email and any attachments are confidential. Delete it if misdirected.",
        f"{OWN}\n\nOn Monday, the help desk wrote:\n> Earlier words\n>> Earliest words",
        f"{OWN}\nOn 3 May 2024 at 09:12, Help\n<help@example.com> wrote:\nEarlier words",
        f"{OWN}\nAm 03.05.2024 um 09:12 schrieb Hilfe:\n\n> Frühere Worte",
        f"> Earlier words\n{OWN}\n> More of them",
        f"{OWN}\n-----Original Message-----\nFrom: Help\nEarlier words",
        f"{OWN}\nFrom: Help\nSent: Monday\nTo: Me\n\nEarlier words",
        f"{OWN} https://example.com/a?b=c&d=e www.example.com/help",
    ],
)
def test_what_surrounds_the_content_goes(text):
    assert clean(text) == OWN


@pytest.mark.parametrize(
    "text",
    [
        "Burlington <BR> and Phillips <P> said x < y and y > z; AT&T&co agreed",
        "On Monday the minister wrote:\nTaxes will rise.",
        "Prices\n\nOil | Gas | Coal\n--- | --- | ---\n1 | 2 | 3",
        "Hello\n\nMy card was declined.\nPhone: 555 0100",
        "Thanks,\nmy card was declined.",
        "Hello\nThanks,\n" + "a long letter follows. " * 100 + "End",
        "> Nothing but a quotation\n> in two lines",
        "https://example.com/only",
        "<script>only()</script>",
    ],
)
def test_content_stays(text):
    assert clean(text) == text


def test_a_forwarded_message_under_a_title_is_kept():
    text = f"-----Original Message-----\nFrom: Help\nSent: Monday\n{OWN}\n-- \nExample Bank"
    content = clean_content(Document("a", text, "Fwd: card"))
    assert clean(content) == content == f"Fwd: card\n{OWN}"


def test_entities_in_plain_text_are_read():
    assert clean("caf&eacute; &amp; bar") == "café & bar"


def test_blocks_do_not_run_together():
    assert clean("<ul><li>oil</li><li>gas</li></ul>coal").split() == ["oil", "gas", "coal"]


def test_text_inside_very_deep_markup_is_kept():
    assert clean("<p>oil</p>" + "<div>" * 20_000 + "gas" + "</i>" * 20_000).split() == [
        "oil",
        "gas",
    ]


PARTS = ["<p>", "</p>", "<br>", "<script>", "<!--", "\n", "> ", "-- ", "http://x", "\0", "\ud800"]


@given(st.lists(st.sampled_from([*PARTS, "word"]), max_size=12).map("".join))
def test_a_text_is_never_emptied(text):
    assert any(map(str.isalnum, clean(text))) or not any(map(str.isalnum, text))
