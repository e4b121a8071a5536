"""What one update asks for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from graphstar.collection.base import Confirm
from graphstar.collection.ledger import Turn
from graphstar.pipeline.settings import Choices
from graphstar.text.reading import Reading


@dataclass
class Request:
    """One update. ``doomed`` picks ids to remove, under the lock, and ``sync`` all it lacks."""

    reading: Reading = field(default_factory=Reading)
    choices: Choices = field(default_factory=lambda: Choices.check({}))
    doomed: Callable[[Turn], Sequence[str]] = lambda turn: ()
    sync: bool = False
    confirm: Confirm = True
    refit: bool = True
    scheduler: str | None = None
    cursors: Callable[[str], str] | None = None  # edits the header's cursors in the same commit
