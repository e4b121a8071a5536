"""What planning gives."""

from typing import TYPE_CHECKING, NamedTuple

from graphstar.store.changeset import ChangeSet

if TYPE_CHECKING:
    from graphstar.engine.state import State


class Plan(NamedTuple):
    """A change set, and the state that shows the collection after it, if the planner used one."""

    change: ChangeSet
    state: State | None = None
