import gzip

import pytest

from graphstar.errors import InputError
from graphstar.text.records import read_documents


def test_folder(tmp_path, said):
    files = {
        "b.txt": b"\xef\xbb\xbfTwo\r\nlines\r\n",
        "deep/a.MD": b"# Heading\n\nBody",
        "deep/c.txt.gz": gzip.compress("Café".encode("utf-16")),
        "empty.txt": b"",
        "photo.png": b"\x89PNG",
        ".git/notes.txt": b"hidden",
    }
    for name, content in files.items():
        (tmp_path / "notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "notes" / name).write_bytes(content)
    assert [(d.id, d.title, d.text) for d in read_documents(tmp_path / "notes")] == [
        ("notes/b.txt", None, "Two\nlines"),
        ("notes/deep/a.MD", "Heading", "Body"),
        ("notes/deep/c.txt.gz", None, "Café"),
        ("notes/empty.txt", None, ""),
    ]
    assert "skipped 1 file" in said()


def test_a_fault_in_a_folder_names_the_file(tmp_path):
    (tmp_path / "a.csv").write_text("text\na")
    with pytest.raises(InputError, match=r"holds no \.txt or \.md"):
        read_documents(tmp_path)
    (tmp_path / "b.md").write_text("---\ndate: soon\n---\nBody")
    with pytest.raises(InputError, match=r"file b\.md: 'soon' cannot be read as a date"):
        read_documents(tmp_path)


def test_front_matter_becomes_fields(read):
    page = "--- \r\ntitle: 'A: b'\r\ndate: 2026-03-04\r\nid: 01\r\ntags: [x, no]\r\n---\r\nBody"
    [document] = read("a.md", page)
    assert (document.title, document.text, document.date.day) == ("A: b", "Body", 4)
    assert document.fields == {"front_id": "01", "tags": ["x", "no"]}


@pytest.mark.parametrize("block", ["just words", "a: &x [1]\nb: [*x, *x]", "date: {{date}}"])
def test_other_blocks_between_rules_stay_text(read, block):
    page = f"---\n{block}\n---\nBody"
    assert [(d.text, d.fields) for d in read("a.md", page)] == [(page, {})]


def test_trec(read, refusal):
    sgml = (
        "<DOC>\n<DOCNO> AP-01 </DOCNO>\n<HEAD>Oil\nrises</HEAD><BYLINE>Staff</BYLINE>\n"
        "<TEXT>\n<P>AT&amp;T says 1 < 2</P>\n</TEXT><TEXT>More</TEXT>\n</DOC>\n"
        "<doc><docno>2</docno>Bare words</doc>\n"
    )
    assert [(d.id, d.title, d.text) for d in read("ap880212", sgml)] == [
        ("AP-01", "Oil rises", "AT&T says 1 < 2\nMore"),
        ("2", None, "Bare words"),
    ]
    assert "line 10: '<DOC>' has no partner" in refusal("a.sgml", sgml + "<DOC>cut")
