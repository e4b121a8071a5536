"""Takes accepted work in, by commits that are small enough for others to go in between."""

from collections.abc import Callable
from functools import partial

import numpy as np

from graphstar.core.relinking import outdated_pairs
from graphstar.engine import steps
from graphstar.engine.plan import Plan
from graphstar.engine.rehearsal import Guide, Rehearsal
from graphstar.engine.state import State
from graphstar.operations.client import Client
from graphstar.progress import progress
from graphstar.results import Event
from graphstar.store import changeset
from graphstar.store.changeset import NODE_COST
from graphstar.store.queue import ADD, RECOUNT, REMOVE
from graphstar.store.reader import Reader

STEP_SHARE = 0.4  # of what one transaction can take
LEAST_SHARE = 1 / 200
REGROWTH = 1.05


class Pace:
    """How many things a step takes: what the last step's cost suggests, at most twice as many.

    Marks do not count. One new edge can move thousands, so smaller steps would only write more.

    >>> pace = Pace(cost_of_each=100)
    >>> pace.count, pace.lighten(), pace.count
    (100, True, 50)
    """

    def __init__(self, cost_of_each: float) -> None:
        self._share = STEP_SHARE
        self.taken = 0  # by the step being tried, which bytes or a block's end may have cut short
        self.count = max(1, int(STEP_SHARE * changeset.BATCH / cost_of_each))

    def took(self, count: int, cost: int) -> None:
        """Learn from a step."""
        self._share = min(STEP_SHARE, REGROWTH * self._share)
        fitting = count * self._share * changeset.BATCH / max(cost, 1)
        self.count = max(1, int(min(fitting, 2 * self.count)))

    def lighten(self) -> bool:
        """Take half as much, as when the server is short of memory. Is there anything to halve?"""
        count = min(self.count, self.taken or self.count)
        if is_possible := count > 1:
            self.count, self._share = count // 2, max(self._share / 2, LEAST_SHARE)
        return is_possible


def take_in(worker: Client, guide: Guide | None, rehearsal: Rehearsal | None) -> list[Event]:
    """Do what is pending, and return the events. With no guide, the tree is left to be found.

    Removals come first and arrivals last, so that a server's quota is met as late as can be.
    """
    events: list[Event] = []
    header = worker.preview(lambda stored: stored.header)
    if not header.unfinished:
        return events
    run = partial(_run, worker, events)
    each_document = 2 * NODE_COST + 4 * header.edges / max(header.documents, 1)

    def queued(what: str, kind: str) -> None:
        left = (worker.store.last_seen or header).queued
        if left:
            run(what, left, each_document, lambda _: partial(steps.queued, kind=kind, guide=guide))

    if damaged := list(rehearsal.damaged or ()) if rehearsal else []:
        run(
            "Mending",
            len(damaged),
            each_document,
            lambda n: partial(steps.mending, ids=damaged[n:]),
        )
    queued("Removing", REMOVE)
    queued("Counting terms", RECOUNT)
    if header.relinking:
        exact = rehearsal.state if rehearsal and rehearsal.refits else None
        pairs = worker.preview(lambda stored: _outdated(worker.state(stored), stored, exact))
        run("Relinking", len(pairs), 2, lambda n: partial(steps.relinking, prints=pairs[n:]))
    if guide:
        run("Moving documents", None, NODE_COST, lambda _: partial(steps.moving, guide=guide))
    queued("Adding", ADD)
    if guide:
        groups = list(guide.records)
        describing = partial(steps.describing, guide=guide)
        run("Labelling", len(groups), NODE_COST, lambda n: partial(describing, groups=groups[n:]))
    return events


def _run(
    worker: Client,
    events: list[Event],
    what: str,
    total: int | None,
    cost_of_each: float,
    planner: Callable[[int], Callable[[State, Reader, int], steps.Step]],
) -> None:
    """Commit steps until none is left. ``planner`` is given how many things have been taken."""
    pace, done = Pace(cost_of_each), 0

    def plan(stored: Reader) -> tuple[Plan | None, steps.Step]:
        step = planner(done)(worker.state(stored), stored, pace.count)
        pace.taken = step[1] if step else 0
        return step and step[0], step

    with progress(what, total) as advance:
        while step := worker.write(plan, lighten=pace.lighten):
            (change, _), count = step
            pace.took(count, change.cost(marks=False))
            events += change.summary().events
            done += count
            advance(count)
            worker.tidy_snapshot(erase=False)


def _outdated(state: State, stored: Reader, exact: State | None) -> np.ndarray:
    """The pairs to relink, from the rehearsal's exact graph, or else from a join."""
    if exact is None:
        arrays = state.arrays(state.cover.living())
        exact = State.under_fit(arrays, stored.header, state.vocabulary, [])[0]
    return outdated_pairs(state.cover, exact.cover, state.writing_order())
