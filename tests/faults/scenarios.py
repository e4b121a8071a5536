"""The changes that the fault tests interrupt, and what each leaves when nothing goes wrong."""

import random
import threading
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

import pytest

from graphstar.errors import NotFoundError
from graphstar.store import changeset, claims, clearing, locking, queue
from graphstar.store.connection import Transaction, Unlocked

SIZE = 220  # just enough to be repaired in place, and to have a snapshot


def records(numbers, edition=0):
    """Stories of about twenty documents, with copies and with documents that have no terms."""
    return [_record(number, edition) for number in numbers]


def _record(number, edition):
    source = number - number % 2 if number % 20 < 2 else number
    draw = random.Random(f"{source} {edition}")
    story = draw.randrange(12 + 3 * edition)
    words = [f"s{story}w{word}" for word in draw.sample(range(14), 6)]
    words += [f"s{story}a{draw.randrange(2)}w{word}" for word in range(3)]
    text = "" if number % 97 == 5 else " ".join(words)
    # Staged nodes carry the user's fields, whose names must not be mistaken for ours.
    return {"id": f"d{number}", "text": text, "version": f"edition {edition}"}


def populate(collection):
    collection.add(records(range(SIZE)))
    for place, row in enumerate(collection.topics(limit=3)):
        collection.rename_topic(row["topic"], f"Named {place}")


@dataclass(frozen=True)
class Scenario:
    """``states`` are those it passes through, if a transaction holds ``batch`` relationships."""

    work: Callable
    states: tuple[str, ...]
    prepare: Callable = populate
    batch: int = 800


def _replace_and_remove(collection, _):
    kept = records(range(60, SIZE + 40)) + records(range(30, 60), edition=1)
    collection.add(kept, sync=True, confirm=True)


BIG = ("ready", "unfinished")
SCENARIOS = {
    "first load": Scenario(
        lambda c, _: c.add(records(range(SIZE))), ("loading",), prepare=lambda c: None
    ),
    "load when empty": Scenario(
        lambda c, _: c.add(records(range(SIZE))), ("loading",), prepare=lambda c: c.add([])
    ),
    "small add": Scenario(
        lambda c, _: c.add(records([0, SIZE, SIZE + 1, SIZE + 2], edition=1)),
        ("ready",),
        batch=changeset.BATCH,
    ),
    "big add": Scenario(_replace_and_remove, BIG),
    "refit": Scenario(
        lambda c, _: c.add(records(range(SIZE - 20, 2 * SIZE), edition=1), confirm=True), BIG
    ),
    "rebuild": Scenario(lambda c, _: c.rebuild(threshold=0.6, level=2), BIG),
    "remove all": Scenario(lambda c, _: c.remove(f"d{n}" for n in range(SIZE)), BIG),
    "refresh": Scenario(lambda c, _: c.refresh_topics(level=4), BIG, batch=60),
    "restore": Scenario(lambda c, backup: c.add(backup), ("loading",), prepare=lambda c: None),
    "drop": Scenario(lambda c, _: c.drop(), ("dropping",)),
}


@contextmanager
def small_batches(batch):
    """Send small collections down the path of big work."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(changeset, "BATCH", batch)
        patch.setattr(queue, "BLOCK_DOCUMENTS", 50)
        yield


@contextmanager
def short_tempered():
    """Have locks and claims taken away as soon as the server's own clock allows."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(locking, "HOLD_SECONDS", 1.0)
        patch.setattr(claims, "BEAT_SECONDS", 0.2)
        patch.setattr(claims, "LAPSE_SECONDS", 1.5)
        yield


@contextmanager
def stepping(hook):
    """Call ``hook(step)`` before each statement, and before and after each commit.

    What the hook itself does is not counted.
    """
    inside = threading.local()

    def call(step):
        if not getattr(inside, "hook", False):
            inside.hook = True
            try:
                hook(step)
            finally:
                inside.hook = False

    def streaming(stream):
        return lambda self, name, /, **parameters: (call(name), stream(self, name, **parameters))[1]

    def committing(self, commit=Transaction.commit):
        call("commit")
        commit(self)
        call("committed")

    with pytest.MonkeyPatch.context() as patch:
        for kind in (Transaction, Unlocked):
            patch.setattr(kind, "stream", streaming(kind.stream))
        patch.setattr(Transaction, "commit", committing)
        yield


def query(collection, text):
    """Rows read without the lock, so that looking sets off no clearing up."""
    return [tuple(record) for record in collection._client.store.query(text, {})]


def stored_state(collection):
    """``unfinished`` while accepted work is being taken in, or else the collection's state."""
    found = query(
        collection,
        "MATCH (c:StarCollection {name: $collection}) WHERE c.version > 0 OR c.state <> 'ready' "
        "RETURN c.state, c._unfinished",
    )
    [(state, unfinished)] = found or [(None, None)]
    return "unfinished" if unfinished and state == "ready" else state


class Picture(NamedTuple):
    rows: list
    events: list
    nodes: list
    scale: tuple

    def outline(self):
        """What is the same whichever process finishes the work: all but unnamed topics."""
        tree = ("topic", "topic_path", "label")
        rows = [{name: row[name] for name in row if name not in tree} for row in self.rows]
        return rows, self.scale, {row["label"] for row in self.rows if "Named" in row["label"]}


def picture(collection):
    """All that a user can see of a collection, which must verify and have no stray nodes."""
    try:
        report = collection.verify()
    except NotFoundError:
        report = None
    nodes = [
        (label, count)
        for label in ("StarDocument", *clearing.OTHER_LABELS)
        for (count,) in query(
            collection, f"MATCH (n:{label} {{collection: $collection}}) RETURN count(n)"
        )
        if count
    ]
    assert "StarStaged" not in dict(nodes)
    if report is None:
        assert nodes == []
        return None
    assert report.ok, report.problems
    status = collection.status()
    assert (status["pending"], status["unfinished"]) == (0, False)
    events = [(e.version, e.kind, e.topic, e.other, e.document) for e in collection.events()]
    return Picture(collection.export(), events, nodes, (status["threshold"], status["level"]))


def recovered(collection):
    """The outline after a fault. It must verify at once, and the next update must finish it."""
    with suppress(NotFoundError):
        assert collection.verify().problems == []
        collection.remove([])
    return outline(picture(collection))


def outline(picture):
    return picture and picture.outline()


class Rehearsal(NamedTuple):
    """An undisturbed run: each step, with the stored state and the changes accepted by then."""

    steps: list[tuple[str, str | None, int]]
    pictures: list  # before the work, and after each of its changes

    def draw(self, seed, state, kinds=None, last=False):
        """The number of a random step, or the ``last``, at which the collection is in ``state``."""
        fitting = [
            number
            for number, (kind, stored, _) in enumerate(self.steps)
            if stored == state and (kinds is None or kind in kinds)
        ]
        assert fitting, f"the work never reaches the state {state}"
        return fitting[-1] if last else random.Random(seed).choice(fitting)

    def outlines(self, step=0):
        """Those that a fault at this step can leave, the first being that of the step itself."""
        return list(map(outline, self.pictures[self.steps[step][2] :]))


def rehearse(scenario, collection, connect, backup):
    scenario.prepare(collection)
    steps, pictures = [], [picture(collection)]
    state, accepted, version = stored_state(collection), 0, _version(collection)

    def note(step):
        nonlocal state, accepted, version
        if step == "committed":
            state, former, version = stored_state(collection), version, _version(collection)
            if state in ("ready", None) and version != former:
                pictures.append(picture(collection))
            accepted = len(pictures) - (state not in ("unfinished", "dropping"))
        steps.append((step, state, accepted))

    with connect(collection.name) as own, small_batches(scenario.batch), stepping(note):
        scenario.work(own, backup)
    assert pictures[0] != pictures[-1]
    return Rehearsal(steps, pictures)


def _version(collection):
    found = "MATCH (c:StarCollection {name: $collection}) WHERE c.version > 0 RETURN c.version"
    return query(collection, found)
