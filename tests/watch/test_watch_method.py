"""``Collection.watch``: resuming, and windows."""

import threading
from datetime import UTC, datetime, timedelta

import pytest

from graphstar.errors import InputError, UnreachableError
from graphstar.store import failures
from graphstar.text.records import read_documents
from tests.faults.proxy import cutting
from tests.watch.running import append, lines, names, notes


@pytest.fixture
def feed(tmp_path):
    return tmp_path / "feed.jsonl"


def ids(batches):
    return [row["id"] for batch in batches for row in batch.rows]


def held(collection):
    return [row["id"] for row in collection.export()]


def test_identical_lines_without_ids_get_the_ids_that_add_gives(collection, feed):
    printed = []
    for _ in range(3):
        append(feed, [{"text": "printer is on fire"}] * 2)
        printed += ids(collection.watch(feed, follow=False))
    assert printed == [document.id for document in read_documents(feed)]
    assert held(collection) == sorted(printed)
    assert len(printed) == 6
    assert ids(collection.watch(feed, follow=False)) == []


def test_stop_leaves_the_rest_for_the_next_run(collection, feed):
    append(feed, notes(range(7)))
    stop, printed = threading.Event(), []
    for batch in collection.watch(feed, batch_size=3, batch_seconds=1000, stop=stop):
        printed += ids([batch])
        stop.set()
    assert printed == held(collection) == names(range(3))
    assert ids(collection.watch(feed, follow=False)) == names(range(3, 7))


def test_last_line_is_taken_once_however_it_was_cut(collection, feed):
    text, printed = lines(notes(range(2))), []
    for end in (text.index("\n"), len(text) - 10, len(text)):
        feed.write_text(text[:end])
        printed += ids(collection.watch(feed, follow=False))
    assert printed == ["n0", "n1"]


def test_lost_answer_prints_the_batch_once_with_its_events(collection, connect, server, feed):
    collection.add([])
    append(feed, notes(range(6)))
    with cutting(server.uri, 0, True) as (uri, cuts), connect(collection.name, uri=uri) as remote:
        [batch] = remote.watch(feed, follow=False, batch_seconds=1000, threshold=None)
    assert cuts
    assert ids([batch]) == names(range(6))
    assert [e.kind for e in batch.events] == [e.kind for e in collection.events()] != []


def test_lost_server_is_waited_for_until_stop(collection, connect, server, feed, monkeypatch):
    monkeypatch.setattr(failures, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(failures, "LEAST_RETRIES", 0)
    append(feed, notes(range(2)))
    stop = threading.Event()
    with cutting(server.uri, None, False) as (uri, _):
        remote = connect(collection.name, uri=uri)
        batches = remote.watch(feed, batch_size=1, stop=stop)
        next(batches)
        remote.close()
    threading.Timer(0.5, stop.set).start()
    with pytest.raises(UnreachableError):
        next(batches)
    assert stop.is_set()
    assert ids(collection.watch(feed, follow=False)) == ["n1"]


def test_window_follows_an_archive_and_ignores_the_future(collection, feed):
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    append(feed, [notes([day], date=f"1987-03-0{day}")[0] for day in range(1, 7)])
    append(feed, notes([7], date=tomorrow) + notes([8]) + notes([9], date="1987-01-01"))
    batches = list(collection.watch(feed, batch_size=2, window="2d", confirm=True, follow=False))
    assert [sorted(batch.expired) for batch in batches] == [[], ["n1"], ["n2", "n3"], [], ["n9"]]
    assert held(collection) == names(range(4, 9))
    assert collection.verify().ok


def test_window_is_asked_about_once_and_again_if_shorter(collection, feed):
    feed.touch()
    asked = []
    for window in ("7d", "7d", "2w", "1d"):
        list(
            collection.watch(feed, window=window, confirm=lambda q: [asked.append(q)], follow=False)
        )
        asked.append(window)
    assert [entry[:6] for entry in asked] == ["Remove", "7d", "7d", "2w", "Remove", "1d"]


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 0},
        {"batch_seconds": float("nan")},
        {"window": "soon"},
        {"window": ""},
        {"window": "7d"},
        {"source": "no such file"},
        {"input_format": "csv"},
    ],
)
def test_bad_options_are_refused_at_once_and_make_nothing(options, collection, feed):
    feed.touch()
    with pytest.raises(InputError):
        collection.watch(**{"source": feed} | options)
    assert collection.name not in repr(collection.collections())


def test_one_mistyped_date_expires_nothing_until_others_bear_it_out(collection, feed, caplog):
    append(feed, [notes([day], date=f"2016-03-{day:02}")[0] for day in range(1, 21)])
    append(feed, notes([21], date="2019-03-21"))
    list(collection.watch(feed, batch_size=7, window="30d", confirm=True, follow=False))
    assert len(held(collection)) == 21
    assert "'n21' is dated far after the others" in caplog.text
    append(feed, notes([22], date="2016-04-02"))
    [batch] = collection.watch(feed, window="30d", follow=False)
    assert sorted(batch.expired) == ["n1", "n2"]
    append(feed, notes([23, 24], date="2019-03-22"))
    list(collection.watch(feed, window="30d", follow=False))
    assert held(collection) == ["n21", "n23", "n24"]


def test_skipped_lines_are_taken_by_a_run_with_the_right_option(collection, feed, caplog):
    append(feed, [*notes([1, 2], date="03/04/2026"), "{", *notes([2, 3], date="2026-05-06")])
    assert ids(collection.watch(feed, follow=False)) == ["n2", "n3"]
    assert "`date_format`" in caplog.text
    assert ids(collection.watch(feed, follow=False)) == []
    append(feed, notes([4]))
    assert ids(collection.watch(feed, follow=False, date_format="%d/%m/%Y")) == ["n1", "n4"]
    assert [row["date"].month for row in collection.export()[:2]] == [4, 5]
    assert ids(collection.watch(feed, follow=False, date_format="%d/%m/%Y")) == []
    assert "1 line that an earlier run left out cannot be used now either" in caplog.text


def test_a_file_of_which_every_line_was_skipped(collection, feed):
    append(feed, [{"id": n, "Q1": f"oil{n}"} for n in range(5)])
    assert ids(collection.watch(feed, follow=False)) == []
    assert ids(collection.watch(feed, follow=False, text_field="Q1")) == list("01234")


@pytest.mark.parametrize("size", [1, 100])
def test_an_edited_ticket_is_the_same_document(collection, feed, size):
    tickets = [{"ticket_id": n, "text": f"printer {n}0 jams on thick paper"} for n in range(3)]
    append(feed, [*tickets, tickets[0] | {"text": "printer 00 jams on thick paper and card"}])
    list(collection.watch(feed, batch_size=size, follow=False))
    append(feed, [tickets[1] | {"status": "closed"}, tickets[2] | {"text": "lunch was cold"}])
    assert ids(collection.watch(feed, batch_size=size, follow=False)) == ["1"]
    assert ids(collection.watch(feed, follow=False, confirm=True)) == ["2"]
    assert held(collection) == ["0", "1", "2"]


def test_a_line_with_no_id_and_a_new_status_is_the_same_document(collection, feed):
    append(feed, [{"text": "printer is on fire", "status": word} for word in ("open", "closed")])
    list(collection.watch(feed, follow=False))
    assert [row["status"] for row in collection.export()] == ["closed"]


def test_a_file_of_longer_records_is_not_followed_as_lines(collection, tmp_path):
    (path := tmp_path / "export.txt").write_text("PMID- 1\nTI  - Oil\n\nPMID- 2\nTI  - Gas\n")
    with pytest.raises(InputError, match=r"Use `add\(\)`"):
        collection.watch(path, follow=False)


@pytest.mark.parametrize("typos", [[0], [2], [5], [0, 1], [3, 8]])
def test_a_mistyped_date_does_not_expire_what_comes_after_it(collection, feed, typos):
    for day in range(12):
        append(feed, notes([day], date=f"{2019 if day in typos else 2016}-03-{day + 1:02}"))
    list(collection.watch(feed, batch_size=1, window="30d", confirm=True, follow=False))
    assert len(held(collection)) == 12


def test_a_sparse_feed_still_expires(collection, feed):
    append(feed, [notes([month], date=f"2016-0{month}-01")[0] for month in range(1, 6)])
    list(collection.watch(feed, batch_size=1, window="7d", confirm=True, follow=False))
    assert held(collection) == ["n5"]
