"""Lists, explanations, shipped queries and backups, against the exported rows."""

from collections import Counter

import networkx as nx
import pytest

from graphstar import InputError, NotFoundError
from graphstar.core.satellites import expected
from graphstar.store import changeset, statements


@pytest.fixture(scope="module")
def loaded(connect, news):
    with connect() as collection:
        copies = [news[i] | {"id": f"copy{i}"} for i in range(0, 60, 3)]
        collection.add([*news, *copies, {"id": "blank", "text": "the and"}], threshold=0.08)
        yield collection


@pytest.fixture(scope="module")
def rows(loaded):
    return {row["id"]: row for row in loaded.export()}


def members(rows, star):
    return {key for key, row in rows.items() if star in row["stars"]}


def test_stars_and_topics_add_up(loaded, rows):
    stars, topics = loaded.stars(), loaded.topics()
    assert {s["star"]: s["home"] for s in stars} == Counter(row["star"] for row in rows.values())
    assert [s["size"] for s in stars] == sorted(
        (len(members(rows, s["star"])) for s in stars), reverse=True
    )
    assert {t["topic"]: t["size"] for t in topics} == Counter(row["topic"] for row in rows.values())
    assert all(sum(t["growth"]) == t["size"] for t in topics if t["topic"])
    assert len(loaded.stars(topic=1)) == next(t["stars"] for t in topics if t["topic"] == 1)
    status = loaded.status()
    assert (status["stars"], status["topics"], status["empty"]) == (len(stars), len(topics), 1)


def test_where_and_since_select_documents(loaded, rows, news):
    desk, since = news[-1]["desk"], rows[news[130]["id"]]["date"]
    wanted = [row for row in rows.values() if row.get("desk") == desk and row["date"] >= since]
    chosen = {"where": [f"desk={desk}"], "since": since}
    assert wanted and loaded.export(**chosen) == wanted
    assert {t["topic"]: t["size"] for t in loaded.topics(**chosen)} == Counter(
        r["topic"] for r in wanted
    )
    assert {s["star"]: s["home"] for s in loaded.stars(**chosen)} == Counter(
        r["star"] for r in wanted
    )
    assert loaded.export(where="topic=0") == [rows["blank"]]


def test_show_explains_a_satellite(loaded, rows):
    row = next(row for row in rows.values() if len(row["stars"]) > 1 and row["id"].startswith("n"))
    shown = loaded.show(row["id"])
    assert shown.items() >= row.items()
    home = shown["memberships"][0]
    assert (home["star"], home["similarity"]) == (row["star"], row["similarity"]) and home["shared"]
    others = loaded.cypher("star-members", id=row["star"])
    same = {row["id"], *shown["copies"], row["star"], *loaded.show(row["star"])["copies"]}
    cosines = [
        expected(row["similarity"], m["similarity"], 0.08) for m in others if m["id"] not in same
    ]
    assert home["expected"] == pytest.approx(sum(cosines) / len(cosines), abs=1e-4)
    with pytest.raises(NotFoundError):
        loaded.show("absent")


def test_shipped_queries_see_through_copies(loaded, rows):
    def run(name, **parameters):
        asked.add(name)
        return loaded.cypher(name, limit=1000, **parameters)

    asked = set()
    stars = {row["star"]: members(rows, row["star"]) for row in run("largest-stars")}
    assert set(stars) == {key for key, row in rows.items() if row["center"]}
    for key in ("copy0", "copy3", "copy30", "n001", "blank"):
        star = rows[key]["star"]
        assert {row["id"] for row in run("star-members", id=star)} == stars[star]
        assert sorted(row["star"] for row in run("document-stars", id=key)) == rows[key]["stars"]
        shared = {other: len(held & stars[star]) for other, held in stars.items() if other != star}
        found = {row["star"]: row["shared"] for row in run("neighbouring-stars", id=star)}
        assert found == {other: count for other, count in shared.items() if count}
    assert {row["id"] for row in run("bridges")} == {
        k for k, r in rows.items() if len(r["stars"]) > 1
    }
    assert {row["id"] for row in run("singletons")} == {
        k for k, r in rows.items() if not r["degree"]
    }
    assert {f"copy{i}" for i in range(0, 60, 3)} <= {
        k for r in run("duplicates") for k in [r["id"], *r["copies"]]
    }
    assert {row["id"] for row in run("topic-members", id="1")} == {
        k for k, r in rows.items() if r["topic"] == 1
    }
    assert len(run("recent-events")) == len(loaded.events())
    assert asked == set(statements.names("queries"))


def test_the_sweep_agrees_with_the_collection(loaded):
    sweep, status = loaded.thresholds(), loaded.status()
    (current,) = (row for row in sweep if row["current"])
    assert (current["edges"], current["stars"]) == (status["edges"], status["stars"])
    assert sum(row["automatic"] for row in sweep) == 1
    assert [row["edges"] for row in sweep] == sorted((row["edges"] for row in sweep), reverse=True)


def test_graphml_holds_the_graph(loaded, tmp_path):
    loaded.export(tmp_path / "graph.graphml")
    written, mirror = nx.read_graphml(tmp_path / "graph.graphml"), loaded.mirror()
    assert set(map(frozenset, written.edges)) == set(map(frozenset, mirror.edges))


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_an_export_added_back_changes_nothing(loaded, rows, tmp_path, suffix):
    loaded.export(path := tmp_path / f"rows.{suffix}")
    assert loaded.add(path).unchanged == len(rows)


@pytest.mark.parametrize("batch", [changeset.BATCH, 500], ids=["small", "big"])
def test_a_backup_restores_fit_stars_topics_and_events(connect, news, tmp_path, monkeypatch, batch):
    monkeypatch.setattr(changeset, "BATCH", batch)
    path = tmp_path / "backup.jsonl.gz"
    with connect() as source, connect() as copy:
        source.add(news[:210])
        source.add([*news[210:], {"id": "t", "terms": {"oil": 2}, "odd": {"a": None}}])
        source.rename_topic(1, "Kept")
        source.backup(path)
        copy.add(path)
        for read in ("export", "topics", "events"):
            assert getattr(copy, read)() == getattr(source, read)()
        more = [{"id": "later", "text": news[3]["text"] + " More."}]
        assert copy.add(more).placements == source.add(more).placements
        assert copy.verify().ok
        with pytest.raises(InputError, match="exists"):
            copy.add(path)


def test_a_cut_backup_is_refused(loaded, collection, tmp_path):
    loaded.backup(path := tmp_path / "backup.jsonl")
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:10]))
    with pytest.raises(InputError, match=r"line 11.*ends early"):
        collection.add(path)
