"""Model-written feeds."""

import gzip

import pytest

RSS = """<?xml version="1.0" encoding="UTF-8"?>
<!-- An export -->
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel><title>Harbour news</title>
<item><title>Caf&#233; &amp; bar</title><link>https://example.org/cafe</link>
<guid isPermaLink="false">post-a7</guid><pubDate>Wed, 04 Mar 2026 12:00:00 +0100</pubDate>
<dc:creator>News desk</dc:creator><category>Food</category><description>It opens.</description>
<content:encoded><![CDATA[<p>It opens.</p><p>Tea is <b>£2</b>.</p>]]></content:encoded></item>
<item><title>Draft</title><link>https://example.org/draft</link><guid isPermaLink="false">2</guid>
<pubDate>Mon, 30 Nov -0001 00:00:00 +0000</pubDate><description>Soon</description></item>
<item><title>IMG_1</title><wp:post_type>attachment</wp:post_type></item>
</channel></rss>
"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Papers</title>
<entry><id>urn:paper:1</id><title>When a &lt; b
  holds</title><updated>2026-04-01T00:00:00Z</updated><published>2026-03-04T10:00:00Z</published>
<summary>Use &lt;select&gt; here.</summary><author><name>Survey team</name></author></entry>
<entry><id>urn:paper:2</id><updated>2026-04-01T00:00:00Z</updated><content type="xhtml">
<div xmlns="http://www.w3.org/1999/xhtml"><p>Sand <em>moves</em>.</p></div></content></entry>
</feed>
"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
 xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">
<channel><title>Papers</title></channel>
<item rdf:about="urn:paper:3"><title>Dunes</title><dc:date>2026-03-04</dc:date></item></rdf:RDF>
"""


def parts(documents):
    return [(d.id, d.title, d.text, d.date and f"{d.date:%F %H}") for d in documents]


def test_rss(read, said):
    cafe, draft = documents = read("export.xml", RSS)
    assert parts(documents) == [
        ("post-a7", "Café & bar", "It opens.\n\nTea is £2.", "2026-03-04 11"),
        ("https://example.org/draft", "Draft", "Soon", None),
    ]
    assert cafe.fields == {
        "link": "https://example.org/cafe",
        "authors": ["News desk"],
        "categories": ["Food"],
        "feed": "Harbour news",
    }
    assert "-0001" in draft.fields["date_text"]
    assert "skipped 1 item" in said()


def test_atom_and_rdf(read):
    assert parts(read("a.atom", ATOM) + read("a.rdf", RDF)) == [
        ("urn:paper:1", "When a < b holds", "Use <select> here.", "2026-03-04 10"),
        ("urn:paper:2", None, "Sand moves.", "2026-04-01 00"),
        ("urn:paper:3", "Dunes", None, "2026-03-04 00"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        ("\n" + RSS).replace("\n", "\r\n").encode("utf-8-sig"),
        RSS.replace("UTF-8", "UTF-16").encode("utf-16"),
        RSS.replace("UTF-8", "macintosh").encode("mac-roman"),
        RSS.replace("UTF-8", "ISO-8859-1").encode(),
        RSS.encode("cp1252"),
        gzip.compress(RSS.encode()),
        RSS.replace("<!-- An export -->", '<!DOCTYPE rss SYSTEM "missing.dtd">'),
    ],
    ids=range(7),
)
def test_saved_forms(read, content):
    assert read("feed", content) == read("a.rss", RSS)


def test_a_small_fault_is_reported_and_loses_nothing(read, said):
    assert parts(read("a.rss", RSS.replace("&amp;", "&"))) == parts(read("a.rss", RSS))
    assert "line 6: not valid XML" in said()


def test_items_that_share_a_link_are_all_kept(read):
    item = "<item><title>%s</title><link>https://example.org</link></item>"
    content = f"<rss><channel>{item % 'Oil'}{item % 'Gas'}</channel></rss>"
    assert [d.title for d in read("a.rss", content)] == ["Oil", "Gas"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (RSS[: RSS.index("<item><title>Draft")], "items may be missing"),
        (RSS.replace("]]>", ""), "items may be missing"),
        ('<!DOCTYPE rss [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><rss>&b;</rss>', "entities"),
        ("<opml/>", "not RSS or Atom"),
    ],
    ids=range(4),
)
def test_refusals(refusal, content, cause):
    assert cause in refusal("a.rss", content)


def test_no_other_file_is_opened(refusal, tmp_path):
    (other := tmp_path / "other.rss").write_text(RSS, "utf-8")
    assert "has no root element" in refusal("a.rss", str(other))
    entity = f'<!DOCTYPE rss [<!ENTITY a SYSTEM "{other.as_uri()}">]><rss>&a;</rss>'
    assert "line 1: the XML declares entities" in refusal("a.rss", entity)
