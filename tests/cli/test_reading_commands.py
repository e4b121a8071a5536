"""The commands that change nothing."""

import csv
import io
import json
import os
from pathlib import Path

import pytest
from rich.cells import cell_len

from graphstar.store import statements
from tests.cli.terminal import lines, refusal, run

LISTS = [
    ["stars"],
    ["topics"],
    ["show", "n003"],
    ["status"],
    ["events"],
    ["thresholds"],
    ["cypher", "largest-stars"],
    ["search", "flood"],
]


@pytest.mark.parametrize("command", [*LISTS, ["export"], ["collections"]], ids=lambda c: c[0])
def test_lists_come_as_jsonl_and_csv(stored, command):
    rows = run(*stored, *command, "--format", "jsonl").rows
    table = list(csv.DictReader(io.StringIO(run(*stored, *command, "--format", "csv").out)))
    if command == ["collections"]:  # other tests make and drop theirs meanwhile
        rows, table = ([row for row in held if row["name"] == stored[1]] for held in (rows, table))
    assert len(table) == len(rows) > 0
    assert list(table[0]) == list(rows[0])


@pytest.mark.parametrize("command", LISTS, ids=lambda c: c[0])
@pytest.mark.parametrize("columns", [80, 160])
def test_tables_fit_the_terminal(stored, command, columns):
    printed = run(*command, *stored, columns=columns).out
    assert 20 < max(map(cell_len, printed.splitlines())) <= columns


def test_only_prose_is_cut_and_only_on_a_terminal(stored):
    event = run("events", *stored, "-n", "1", "-f", "jsonl").rows[0]
    narrow = run("events", *stored, "-n", "1", columns=40).out
    assert event["date"][:10] in narrow
    assert event["label"] not in narrow
    assert event["label"] in run("events", *stored, "-n", "1").out


def test_a_table_is_short_and_says_so(stored):
    count = run("status", *stored, "-f", "jsonl").rows[0]["stars"]
    short = run("stars", *stored)
    assert (len(short.out.splitlines()), "--limit 0" in short.err) == (21, True)
    assert len(run("stars", *stored, "--limit", "0").out.splitlines()) == count + 1
    assert len(run("stars", *stored, "-f", "jsonl", "-n", 10**30).rows) == count
    assert len(run("cypher", "largest-stars", *stored, "-f", "jsonl", "-n", 0).rows) == count
    assert len(run("cypher", "largest-stars", *stored, "-f", "jsonl", "-n", 3).rows) == 3
    assert run("events", *stored, "--after", 10**30).err == "No events.\n"


def test_cluster_and_export_write_the_same_rows(stored, example):
    run("cluster", example, "--output", "once.jsonl")
    run("export", *stored, "--output", "stored.jsonl")
    written = Path("once.jsonl").read_text("utf-8")
    assert written == Path("stored.jsonl").read_text("utf-8")
    assert written == run("export", *stored, "--output", "-").out
    assert written == run("cluster", "-", "-o", "-", stdin=example.read_text("utf-8")).out
    assert list(json.loads(written.split("\n")[0]))[:8] == (
        ["id", "center", "degree", "star", "similarity", "stars", "topic", "label"]
    )
    assert len(run("cluster", example, "-f", "jsonl", "-n", "2").rows) == 2


def test_a_baseline_fills_topic():
    chain = lines(*({"vector": v} for v in ([1, 0], [1, 1], [0, 1], [-1, 0])))
    found = run("cluster", "-", "--method", "single", "--threshold", 0.7, "-o", "-", stdin=chain)
    assert [row["topic"] for row in found.rows] == [1, 1, 1, 2]


def test_columns_can_be_named():
    Path("tickets.csv").write_text("Ref,Problem,Answer\n007,printer jams,new roller\n")
    named = ["--id-field", "Ref", "--text-field", "Problem", "--text-field", "Answer"]
    (row,) = run("cluster", "tickets.csv", *named, "-f", "jsonl").rows
    assert (row["id"], row["text"]) == ("007", "printer jams\nnew roller")


def test_selections_count_only_their_documents(stored, news):
    wanted = [r["id"] for r in news if r["desk"] == "sport" and r["date"] >= "2026-04-01"]
    chosen = *stored, "--where", "desk=sport", "--since", "2026-04-01", "-f", "jsonl"
    assert [row["id"] for row in run("export", *chosen).rows] == wanted
    assert sum(row["size"] for row in run("topics", *chosen).rows) == len(wanted)
    assert sum(row["home"] for row in run("stars", *chosen).rows) == len(wanted)


def test_undecodable_arguments_match_nothing(stored):
    odd = os.fsdecode(b"\xff")
    assert run("stars", "--where", f"desk={odd}", *stored).err == "No stars.\n"
    assert "No document has the field" in refusal("stars", "--where", f"{odd}=a", *stored)
    assert run("cypher", "document-stars", "-p", f"id={odd}", *stored).err == "No rows.\n"
    assert run("cypher", f"UNWIND ['{odd}'][1..] AS x RETURN x", *stored).err == "No rows.\n"


def test_cypher_lists_queries_and_takes_parameters(stored):
    assert [row["name"] for row in run("cypher", "-f", "jsonl").rows] == statements.names("queries")
    statement = "RETURN $a AS a, $b AS b, $c AS c, time('12:00Z') AS t"
    given = "-p", "a=1", "-p", "b:=[1]", "-p", f"c:={2**64 - 1}"
    assert run("cypher", statement, *given, *stored, "-f", "jsonl").rows == [
        {"a": "1", "b": [1], "c": str(2**64 - 1), "t": "12:00:00+00:00"}
    ]
