import json
import secrets
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import graphstar
from graphstar.baselines import METHODS, run
from graphstar.cli.app import app

NEWS = Path(__file__).parents[2] / "examples" / "news.jsonl"


@pytest.fixture
def stored(server, monkeypatch):
    for name in ("uri", "username", "password", "database"):
        monkeypatch.setenv(f"NEO4J_{name.upper()}", getattr(server, name))
    with graphstar.open(secrets.token_hex(6)) as collection:
        yield collection
        collection.drop(confirm=True)


def in_memory(records, method):
    found = graphstar.cluster(records)
    return list(found.regrouped(run(found, method).labels).rows())


def test_each_baseline_gives_the_same_rows_as_on_the_file(stored):
    texts = [json.loads(line)["text"] for line in NEWS.read_text("utf-8").splitlines()[:70]]
    # Dated against the order of the ids, since the single pass takes them by date.
    records = [
        {"id": f"{99 - n}", "text": text, "date": f"{1950 + n}-01-01"}
        for n, text in enumerate([*texts, *texts[:3], ""])
    ]
    stored.add(records[::-1])
    before = stored.export()
    for method in METHODS:
        assert list(stored.baseline(method).rows()) == in_memory(records, method)
    assert stored.export() == before


def test_the_command_writes_rows_and_a_dendrogram_and_works_when_all_are_gone(stored, tmp_path):
    stored.add([{"id": n, "vector": row} for n, row in enumerate(np.eye(3) + np.eye(3, k=1))])
    rows, tree = tmp_path / "rows.jsonl", tmp_path / "tree.csv"
    command = [
        "baseline",
        "average",
        "-c",
        stored.name,
        "--method-option",
        "clusters=2",
        "-f",
        "jsonl",
    ]
    result = CliRunner().invoke(app, [*command, "-o", str(rows), "--dendrogram", str(tree)])
    assert [json.loads(line)["size"] for line in result.stdout.splitlines()] == [2, 1]
    assert json.loads(rows.read_text().splitlines()[0])["vector"] == [1, 1, 0]
    assert tree.read_text().splitlines()[1].startswith("3,1,2,0.7071")
    stored.remove(["0", "1", "2"])
    assert not any(stored.baseline(method).topics() for method in METHODS)
