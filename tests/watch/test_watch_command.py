"""``graphstar watch``, as a process."""

import csv
import json
import shutil
import signal
import time

import pytest

from tests.watch.running import Watch, append, lines, names, notes

pytestmark = pytest.mark.usefixtures("server_environment")


def stored(collection):
    assert collection.verify().ok
    return sorted(row["id"] for row in collection.export())


def test_stdin_by_size_only_after_the_commit_and_up_to_ctrl_c(collection):
    with Watch(collection.name, "--batch-size", 3, seconds=1000) as watch:
        watch.says("Watching stdin")

        def hold_the_lock(_):
            watch.send(lines(notes(range(5))) + '{"id": "half", "te')
            time.sleep(0.5)
            assert watch.output.empty()

        collection._client.store.transact(lambda stored: (None, hold_the_lock(stored)))
        rows = watch.rows(3)
        exported = collection.export()
        for column in ("id", "star", "degree", "center", "topic", "label"):
            assert [row[column] for row in rows] == [row[column] for row in exported]
        assert watch.interrupt() == 0
        assert watch.ids(2) == names([3, 4])
        watch.says("Stopped after 5 documents")
    assert stored(collection) == names(range(5))


def test_bad_lines_are_named_and_skipped(collection):
    def point(key, *vector):
        return {"id": key, "vector": vector}

    given = [point("a", 1, 0), '{"id": "b", ', "", point("c", 1, 0, 0), [1], point("d", 1, 0.1)]
    given += [{"id": "e", "text": "no vector"}, point("f", 0, 1), point("f", 1)]
    with Watch(collection.name) as watch:
        watch.send(lines(given))
        assert watch.ids(3) == ["a", "d", "f"]
        status, _, messages = watch.finish()
    skipped = [line for line in messages.splitlines() if line.endswith("Skipped.")]
    assert status == 0
    assert sorted(line.partition(":")[0] for line in skipped) == [
        f"stdin, line {number}" for number in (2, 4, 5, 7, 9)
    ]
    assert stored(collection) == ["a", "d", "f"]


def test_file_that_grows_is_rotated_and_is_resumed(collection, tmp_path):
    feed = tmp_path / "feed.jsonl"
    append(feed, notes([0]))
    with Watch(collection.name, feed) as watch:
        assert watch.ids(1) == ["n0"]
        first, second = lines(notes([1])), lines(notes([2]))
        with feed.open("a") as writer:
            writer.write(first + second[:20])
            writer.flush()
            assert watch.ids(1) == ["n1"]
            feed.rename(tmp_path / "feed.jsonl.1")
            writer.write(second[20:])
        append(feed, notes([3]))
        assert watch.ids(2) == ["n2", "n3"]
        shutil.copy(feed, tmp_path / "feed.copy")
        feed.write_text(lines(notes([4, 5])))
        assert watch.ids(2) == ["n4", "n5"]
        assert watch.interrupt(signal.SIGKILL) == -signal.SIGKILL
        assert "Skipped" not in watch.finish()[2]
    append(feed, notes([6]))
    feed.rename(tmp_path / "feed.jsonl.2")
    append(feed, notes([7]))
    with Watch(collection.name, feed) as watch:
        assert watch.ids(2) == ["n6", "n7"]
        assert watch.interrupt(signal.SIGTERM) == 0
    assert stored(collection) == names(range(8))


def test_window_needs_a_yes_the_first_time(collection):
    collection.add(notes([0], date="2001-01-01") + notes([1], date="2001-02-01"))
    with Watch(collection.name, "--window", "7d") as watch:
        status, _, messages = watch.finish()
    assert status == 1
    assert "Remove 1 document now" in messages
    assert "--yes" in messages
    assert stored(collection) == ["n0", "n1"]
    with Watch(collection.name, "--window", "7d", "--yes") as watch:
        watch.says("Expired 1 document")
    assert stored(collection) == ["n1"]


def test_formats_tell_stars_events_and_profiles(connect):
    comets = [
        {"id": f"=c{n}", "title": "A, \x1b[31mcomet", "text": f"comet tail orbit ice word{n}"}
        for n in range(3)
    ]
    printed = {}
    for style in ("jsonl", "csv", "table"):
        with connect() as collection:
            collection.add(notes(range(10, 20)), threshold=0.3)
            collection.create_profile("energy", query="crude oil price")
            with Watch(collection.name, "--batch-size", 2, style=style, seconds=1000) as watch:
                watch.send(lines(comets + notes([0, 1, 2])))
                status, printed[style], messages = watch.finish()
        assert status == 0, messages
        assert "\x1b" not in "".join(printed[style])
        assert ("is born" in messages) == (style == "csv")
    objects = list(map(json.loads, printed["jsonl"]))
    rows = {row["id"]: row for row in objects if "event" not in row}
    [born] = [row for row in objects if "event" in row]
    assert (born["event"], born["topic"]) == ("born", rows["=c2"]["topic"])
    assert [row["id"] for row in rows.values() if row["novelty"]] == ["=c0"]
    assert [row["id"] for row in rows.values() if row["profiles"]] == ["n0", "n2"]
    [news], [repeat] = rows["n0"]["profiles"], rows["n2"]["profiles"]
    assert (news["profile"], news["repeat"], repeat["repeats"]) == ("energy", False, "n0")
    cells = list(csv.DictReader(printed["csv"]))
    assert [row["id"] for row in cells] == ["'=c0", "'=c1", "'=c2", "n0", "n1", "n2"]
    assert json.loads(cells[3]["profiles"]) == [news]
    table = {line.split()[0]: line for line in printed["table"]}
    assert "first of its story" in table["=c0"]
    assert "is born" in table["*"]
    assert f"star {rows['n2']['star']}  topic {rows['n2']['topic']}" in table["n2"]
    assert "matches energy" in table["n2"]
    assert "repeats n0" in table["n2"]
