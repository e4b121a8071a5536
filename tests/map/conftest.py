"""Maps to test with."""

import pytest

import graphstar
from graphstar.map import draw
from graphstar.shipped import shipped

HOSTILE = [
    "</script><script>document.title = 'owned'</script>",
    "<img src=x onerror=\"document.title = 'owned'\"> <a href='other.html'>link</a>",
    "<!--<script> ]]> &amp; $script ${data} `x` \\u003c",
    "</title></text></iframe><svg onload=\"document.title = 'owned'\">",
    "\x1b[31m \x00 \u202egnirts \u2028 \uffff (.*)[",
]


@pytest.fixture(scope="session")
def news_file():
    return shipped("examples") / "news.jsonl"


@pytest.fixture(scope="session")
def news(news_file):
    return graphstar.cluster(news_file)


@pytest.fixture(scope="session")
def news_map(news):
    return draw(news)


@pytest.fixture(scope="session")
def hostile_map():
    """Markup in the title, and in every id, title, text and label."""
    records = [{"id": text, "title": text, "text": f"payload {text}"} for text in HOSTILE[:-1]]
    found = graphstar.cluster([*records, {"id": "last", "text": f"payload {HOSTILE[-1]}"}])
    found.labels.update(dict.fromkeys(found.labels, ", ".join(HOSTILE[::-1])))
    return draw(found, title=HOSTILE[3] + HOSTILE[0])
