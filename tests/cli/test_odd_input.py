"""Tiny collections, hostile text, and input that must be refused."""

import csv
import io
import re
from pathlib import Path

import pytest

from tests.cli.terminal import lines, refusal, run

HOSTILE = ["=1+1", "\x1b[31mred\x1b]0;title\x07", "two  spaces\nand a line", "'\"`$x</script>"]
ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@pytest.mark.parametrize("count", [0, 1, 2])
def test_every_command_works_on_a_handful(fresh, news, count):
    Path("few.jsonl").write_text(lines(*news[:count]))
    for command in (
        "add few.jsonl",
        "stars",
        "topics",
        "status",
        "events",
        "thresholds",
        "cypher bridges",
        "search mayor",
        "topics refresh",
        "rebuild",
        "verify",
        "map -o map.html",
        "export -o rows.parquet",
        "export -o graph.graphml",
        "cluster few.jsonl --map map.svg",
        "thresholds few.jsonl",
    ):
        run(*fresh, *command.split(), columns=80)
    assert len(run("export", *fresh).rows) == count
    assert f"its {count} document" in run("drop", "--yes", *fresh).err


def test_hostile_text_stays_text(fresh):
    chosen = "-c", "".join(HOSTILE) + fresh[1]
    records = [{"id": h, "title": h, "text": f"oil prices rise {h}", h: h} for h in HOSTILE]
    printed = [run("add", "-", *chosen, stdin=lines(*records), merged=True).out]
    run("topics", "rename", 1, HOSTILE[1], *chosen)
    commands = [["stars"], ["topics"], ["status"], ["events"], ["collections"], ["export"]]
    commands += [["show", key] for key in HOSTILE] + [["search", "oil"], ["export", "-f", "csv"]]
    commands += [["cypher", "topic-members", "-p", "id=1"]]
    printed += [run(*chosen, *command, columns=80, merged=True).out for command in commands]
    printed.append(refusal("remove", HOSTILE[1] * 2, *chosen))
    assert not ACTIVE.search("".join(printed))
    assert r"\u001b[31mred" in run("topics", *chosen).out
    assert r"two  spaces\nand a line" in run("show", HOSTILE[2], *chosen).out
    for command in (["export"], ["show", "=1+1"], ["search", "oil"]):
        table = csv.reader(io.StringIO(run(*command, *chosen, "-f", "csv").out))
        cells = {cell for row in table for cell in row}
        assert "'=1+1" in cells
        assert not any(cell.startswith("=") for cell in cells)
    assert {row["id"] for row in run("export", *chosen).rows} == set(HOSTILE)
    run("drop", "--yes", *chosen)


def test_fields_named_as_our_columns_are_kept(fresh):
    fields = {"degree": "BSc", "copies": 7, "user_copies": 8, "nearest": None, "growth": ["a", 1]}
    run("add", "-", *fresh, stdin=lines({"id": 1, "text": "oil"} | fields))
    (row,) = run("show", 1, *fresh, "-f", "jsonl").rows
    assert (row["degree"], row["user_degree"], row["growth"]) == (0, "BSc", ["a", 1])
    assert (row["copies"], row["user_copies"], row["user_user_copies"]) == ([], 7, 8)
    assert re.search(r"growth +a, 1", run("show", 1, *fresh).out)


def test_empty_texts_and_repeated_ids_are_reported(fresh):
    texts = [("1", "oil"), (1, "gas"), ("01", ""), ("b", "the and"), ("c", "!!!")]
    told = run("add", "-", *fresh, stdin=lines(*({"id": k, "text": t} for k, t in texts))).err
    assert "3 documents" in told
    assert "last" in told
    rows = run("export", *fresh).rows
    assert [(r["id"], r["degree"]) for r in rows] == [("01", 0), ("1", 0), ("b", 0), ("c", 0)]
    assert rows[1]["text"] == "gas"


@pytest.mark.parametrize(
    ("given", "options", "cause"),
    [
        ('{"text": "a"}\n{"text": oops\n', "", "line 2"),
        ('{"text": "a"}\n{"id": "b"}\n', "", "line 2"),
        (lines({"id": "x" * 10_000, "text": "a"}), "", "1,000 bytes"),
        ('{"id": "v", "vector": [1, NaN]}\n', "", "line 1"),
        (lines({"vector": [1] * 384}, {"vector": [1] * 768}), "", "768.*384|384.*768"),
        (lines({"text": "a", "date": "03/04/2026"}), "", "--date-format"),
        *(("", f"--threshold {bad}", r"\(0, 1\]") for bad in (0, -1, 1.5, "nan", "high")),
        ("", f"--max-edges {10**30}", "whole number"),
        ("", f"--level {10**30}", "-10 to 10"),
        ("", "absent.jsonl", "absent.jsonl"),
        (
            lines(*({"text": f"one template {n}00"} for n in range(1, 50))),
            "--threshold 0.001 --max-edges 5",
            "1,176 edges.*fits",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_add_makes_nothing(fresh, given, options, cause):
    assert re.search(cause, refusal("add", "-", *fresh, *options.split(), stdin=given))
    assert "no collection" in refusal("status", *fresh)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("add", "Name a file"),
        ("remove", "Name the ids"),
        ("remove absent", "Nothing was removed"),
        ("remove n001 --before 2026-03-05", "not both"),
        ("remove --before soon", "not a clear date"),
        ("show absent", "no document 'absent'"),
        (f"stars --topic {10**30}", "no topic"),
        ("stars --where desk", "FIELD=VALUE"),
        ("topics rename 999 x", "no topic 999"),
        ("events --kind odd", "Choose from"),
        ("export -o rows.xyz", "one of the formats"),
        ("export -o absent/rows.csv", "no folder"),
        ("export --backup", "needs --output"),
        ("cypher star-members", "--param id="),
        ("cypher bridges -p limit=many", "whole number"),
        ("cypher CREATE(n)", "only reading"),
        ("rebuild --threshold 2", "(0, 1]"),
        ("thresholds --measure dice", "for files"),
        ("cluster in.jsonl -o ./in.jsonl", "is an input"),
        ("cluster in.jsonl --dendrogram merges.csv", "--method"),
    ],
)
def test_a_bad_command_names_the_cause(stored, command, cause):
    assert cause in refusal(*stored, *command.split())


@pytest.mark.parametrize(
    "command", ["stars", "topics", "show a", "export", "verify", "rebuild", "remove a", "drop -y"]
)
def test_an_unknown_collection_is_named(fresh, command):
    assert fresh[1] in refusal(*command.split(), *fresh)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("NEO4J_URI", "bolt://127.0.0.1:1", "Cannot reach"),
        ("NEO4J_URI", "http://127.0.0.1:1", "not a URI"),
        ("NEO4J_URI", "nonsense", "not a URI"),
        ("NEO4J_PASSWORD", "wrong-password", "refused the login"),
        ("NEO4J_DATABASE", "absent", "no such database"),
    ],
)
def test_a_bad_server_names_its_variable(stored, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    message = refusal("remove", "n001", *stored)
    assert cause in message
    assert variable in message
    assert "wrong-password" not in message
