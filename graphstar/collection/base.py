"""What every part of a collection's interface shares."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from graphstar.collection.ledger import Ledger
from graphstar.errors import InputError
from graphstar.store.connection import Database
from graphstar.text.values import brief

if TYPE_CHECKING:
    from graphstar.text.embeddings import Encoder

MAX_NAME_LENGTH = 200

Confirm = bool | Callable[[str], bool]
"""Whether a bulk deletion may go ahead, or a function that is asked, with its size."""


class Base:
    """A collection's name, its ledger, and the user's own encoder if there is one."""

    def __init__(self, name: str, database: Database, encoder: Encoder | None = None) -> None:
        if not (isinstance(name, str) and name.strip() and len(name) <= MAX_NAME_LENGTH):
            raise InputError(
                f"A collection's name is text of 1 to {MAX_NAME_LENGTH} characters, "
                f"not {brief(name)}."
            )
        self.name = name.encode(errors="replace").decode()
        self._ledger = Ledger(database, self.name)
        self._encoder = encoder

    @property
    def server(self) -> str:
        """The server, as messages name it."""
        return str(self._ledger.database)

    def _ask(self, confirm: Confirm, question: str) -> None:
        """Call it outside the lock, so that nobody waits for the answer."""
        question = f"{question} collection {self.name!r} on {self.server}"
        if not (confirm(f"{question}?") if callable(confirm) else confirm):
            raise InputError(
                f"{question}? Not confirmed, so nothing was changed. "
                "To go ahead, give --yes (in Python, confirm=True)."
            )
