"""The commands that show the tree and choose its scale."""

import pytest

from tests.cli.terminal import refusal, run


def test_each_layer_counts_every_document_and_the_tree_has_them_all(stored):
    layers = [
        run("topics", *stored, "--layer", layer, "-f", "jsonl").rows
        for layer in ("area", "topic", "Subtopics")
    ]
    assert [sum(row["size"] for row in rows) for rows in layers] == [260] * 3
    tree = run("topics", *stored, "--tree", "-f", "jsonl").rows
    assert sorted(row["topic"] for row in tree) == sorted(r["topic"] for s in layers for r in s)


def test_cluster_prints_the_same_tree(stored, example):
    printed = run("cluster", example, "--tree", "-n", "2").out.splitlines()[1:]
    rows = run("topics", *stored, "--tree", "-n", "2", "-f", "jsonl").rows
    assert [int(line.split()[0]) for line in printed] == [row["topic"] for row in rows]
    assert "· · " + rows[2]["label"] in printed[2]


def test_a_group_is_shown_with_its_documents_parts_and_periods(stored):
    area = run("topics", *stored, "--layer", "area", "-f", "jsonl").rows[0]
    [row] = run("topics", "show", area["topic"], *stored, "-f", "jsonl").rows
    assert sum(period["count"] for period in row["periods"]) == area["size"]
    printed = run("topics", *stored, "show", area["topic"]).out
    assert all(part["label"] in printed for part in row["parts"])
    assert row["typical"][0]["title"] == area["title"] and area["title"] in printed


def test_cluster_finds_as_many_topics_as_are_asked_for(example):
    rows = run("cluster", example, "--topics", 7, "--no-dates", "-f", "jsonl").rows
    assert {row["topic"] for row in rows} == set(range(1, 8))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["show", 9999], "no topic 9999"),
        (["--layer", "theme"], "area, topic or subtopic"),
        (["--layer", "area", "--tree"], "--layer or --tree"),
        (["refresh", "--topics", 5, "--level", 1], "--topics or --level"),
        (["refresh", "--topics", -5], "--topics must be"),
    ],
)
def test_what_cannot_be_done_is_refused(stored, arguments, cause):
    assert cause in refusal("topics", *stored, *arguments)
