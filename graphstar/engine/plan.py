"""What planning gives, and what it may need first."""

from typing import TYPE_CHECKING, NamedTuple

from graphstar.store.changeset import ChangeSet

if TYPE_CHECKING:
    from graphstar.engine.state import State


class BehindError(Exception):
    """The process has too much to catch up with, and must do that before it takes the lock."""


class Plan(NamedTuple):
    """A change set, and the state that shows the collection after it, if the planner used one."""

    change: ChangeSet
    state: State | None = None
