"""A snapshot spares a new process the reading, and one that cannot be trusted is not used."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import graphstar
from graphstar.engine import snapshot
from graphstar.store import committing
from graphstar.store.connection import Statements
from tests.faults.scenarios import SIZE, picture, populate, query, records


def path_of(collection):
    [(uid,)] = query(collection, "MATCH (c:StarCollection {name: $collection}) RETURN c._uid")
    return snapshot.snapshot_path(uid)


@pytest.fixture
def path(collection):
    populate(collection)
    return path_of(collection)


@pytest.fixture
def cold_add(collection, connect):
    """Adds a document as a new process would, and says how many documents' terms that read."""
    numbers = iter(range(1000, 2000))

    def cold_add(record=None):
        read, each = [], Statements.each

        def counting(self, name, ids, /, **parameters):
            read.extend(ids if name == "read/arrays" else ())
            return each(self, name, ids, **parameters)

        with pytest.MonkeyPatch.context() as patch, connect(collection.name) as cold:
            patch.setattr(Statements, "each", counting)
            assert len(cold.add([record] if record else records([next(numbers)])).added) == 1
        report = collection.verify()
        assert report.ok, report.problems
        return len(read)

    return cold_add


def test_one_add_reads_only_what_changed_since(path, cold_add):
    assert [cold_add(), cold_add(), cold_add()] == [0, 1, 2]


def test_dense_vectors_are_not_read_either(collection, cold_add):
    vectors = np.random.default_rng(0).normal(size=(SIZE + 1, 8)).tolist()
    collection.add([{"id": f"v{i}", "vector": vector} for i, vector in enumerate(vectors[1:])])
    assert cold_add({"id": "new", "vector": vectors[0]}) == 0


def test_stale_snapshot_catches_up_with_every_kind_of_change(path, collection, connect, cold_add):
    old = path.read_bytes()
    collection.add(records(range(SIZE, SIZE + 20), edition=2) + records(range(8), edition=1))
    collection.add([record | {"note": "edited"} for record in records([30, 31])])
    collection.remove(["d40", "d41", "d60", f"d{SIZE}"])
    collection.add(records([40]))
    collection.refresh_topics()
    path.write_bytes(old)
    assert 0 < cold_add() < SIZE // 2
    path.write_bytes(old)
    stored = {row["id"]: (row["star"], row["degree"], row["topic"]) for row in collection.export()}
    with connect(collection.name) as cold:
        change = cold.add(records([40, *range(70, SIZE)]))
    assert change.unchanged == len(change.placements) == SIZE - 69
    assert all((p.star, p.degree, p.topic) == stored[p.id] for p in change.placements)


def test_snapshot_from_before_a_refit_catches_up_from_the_log(path, collection, cold_add):
    old = path.read_bytes()
    collection.rebuild(threshold=0.3)
    path.write_bytes(old)
    assert cold_add() < SIZE


def test_snapshot_older_than_the_log_is_rebuilt(path, collection, cold_add, monkeypatch):
    monkeypatch.setattr(committing, "TRIM_EVERY", 1)
    monkeypatch.setattr(committing, "LOG_LENGTH", 2)
    for number in range(4):
        collection.add(records([SIZE + number]))
    assert [cold_add(), cold_add()] == [SIZE + 4, 1]


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 1]) + data[place + 1 :]


def test_unusable_snapshots_are_rebuilt(path, cold_add):
    damages = [
        lambda data: None,
        lambda data: b"",
        lambda data: data[:5],
        lambda data: data[: len(data) // 2],
        lambda data: flipped(data, 0),
        lambda data: flipped(data, len(data) // 2),
    ]
    for added, damage in enumerate(damages):
        damaged = damage(path.read_bytes())
        path.unlink()
        if damaged is not None:
            path.write_bytes(damaged)
        assert cold_add() == SIZE + added
    assert cold_add() == 1


def test_snapshot_of_other_code_is_not_used(path, collection, tmp_path):
    """Any module may matter, so one that has nothing to do with snapshots stands for them all."""
    copy = shutil.copytree(Path(graphstar.__file__).parent, tmp_path / "graphstar")
    [(uid,)] = query(collection, "MATCH (c:StarCollection {name: $collection}) RETURN c._uid")
    code = f"from graphstar.engine import snapshot; print(snapshot.load({uid!r}) is not None)"

    def loads():
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)

    assert loads() == "True\n"
    with (copy / "progress.py").open("a") as source:
        source.write("# edited\n")
    assert loads() == "False\n"


def test_snapshot_of_a_dropped_namesake_is_not_used(path, collection, cold_add):
    old, version = path.read_bytes(), collection.status()["version"]
    collection.drop()
    assert not path.exists()
    collection.add(records(range(SIZE), edition=1))
    while collection.status()["version"] < version:
        collection.rename_topic(1, "Another")
    path_of(collection).write_bytes(old)
    assert cold_add() == SIZE


@pytest.mark.parametrize("later", [0, 1, -1])
def test_restored_database_is_told_from_the_one_that_was_lost(
    later, path, collection, connect, cold_add, cypher
):
    """A twin with the same uid stands for the other branch of the database's history."""
    with connect() as twin:
        populate(twin)
        [(uid,)] = query(collection, "MATCH (c:StarCollection {name: $collection}) RETURN c._uid")
        cypher("MATCH (c:StarCollection {name: $name}) SET c._uid = $uid", name=twin.name, uid=uid)
        twin.remove(["d0", "d2"])
        if later < 0:
            twin.remove(["d3"])
    for number in range(1 + max(later, 0)):
        collection.remove([f"d{50 + number}"])
    snapshot.save(twin._client.cache.state, uid)
    assert cold_add() == SIZE - 1 - max(later, 0)


def test_snapshot_cannot_run_code(tmp_path):
    class Hostile:
        def __reduce__(self):
            return shutil.rmtree, (str(tmp_path),)

    snapshot.save(Hostile(), "hostile")
    assert snapshot.snapshot_path("hostile").exists()
    assert snapshot.load("hostile") is None
    assert tmp_path.exists()


def test_folder_that_cannot_be_written_only_costs_time(collection, cold_add, tmp_path, monkeypatch):
    (tmp_path / "snapshots").write_text("in the way")
    monkeypatch.setenv("GRAPHSTAR_HOME", str(tmp_path))
    populate(collection)
    assert cold_add() == SIZE


def test_a_removed_vector_has_left_the_snapshot_when_the_command_ends(collection, connect):
    vectors = np.random.default_rng(0).normal(size=(SIZE, 8)).astype(np.float32)
    collection.add([{"id": f"v{i}", "vector": vector} for i, vector in enumerate(vectors)])
    path = path_of(collection)

    def held():
        data = path.read_bytes() if path.exists() else b""
        return [row for row in range(4) if vectors[row].tobytes() in data]

    assert held() == [0, 1, 2, 3]
    with connect(collection.name) as other:
        other.remove(["v0"])
        assert held() == [1, 2, 3]
        other.add([{"id": "v1", "vector": -vectors[1]}], confirm=True)
        assert 1 not in held()
    assert held() == [2, 3]
    collection.close()  # Its state is from before, and must not be saved.
    assert held() == [2, 3]


def test_removed_text_is_in_no_snapshot_event_or_label(path, collection):
    secret = [{"id": f"x{n}", "title": "Quokka", "text": f"quokka wombat n{n}"} for n in range(4)]
    collection.add(secret)
    collection.rebuild()
    assert any("quokka" in (event.label or "").lower() for event in collection.events())
    assert b"quokka" not in path.read_bytes().lower()
    collection.remove([record["id"] for record in secret])
    assert "ended" in {event.kind for event in collection.events()}
    nodes = query(collection, "MATCH (n {collection: $collection}) RETURN properties(n)")
    assert "quokka" not in repr([nodes, picture(collection)]).lower()
