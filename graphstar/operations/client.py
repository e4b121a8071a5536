"""What every operation works through: one process's store and cached state for a collection."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from graphstar.document import Document
from graphstar.engine.plan import Plan
from graphstar.errors import DocumentsError, NotFoundError
from graphstar.files.layout import Layout
from graphstar.interface import either
from graphstar.progress import counted
from graphstar.store.address import Address
from graphstar.store.changeset import ChangeSet
from graphstar.store.mutex import exclusive
from graphstar.store.reader import Reader
from graphstar.store.transactions import Store
from graphstar.text.columns import Columns

if TYPE_CHECKING:
    from graphstar.engine.cache import Cache
    from graphstar.engine.state import State
    from graphstar.text.embeddings import Encoder

Confirm = bool | Callable[[str], bool]
"""Whether a bulk deletion may go ahead, or a function that is asked, with its size."""

_MIGRATED: Any = object()


class Client:
    """Work that is given to it runs under the collection's lock, and perhaps more than once.

    The engine, and with it Numba, is imported only once some work needs it.
    """

    def __init__(self, name: str, address: Address | None, encoder: Encoder | None) -> None:
        self.name, self.encoder = name, encoder
        self.store = Store(address, name, _plan_recovery)
        self.mutex = self.store.mutex
        self.cache: Cache | None = None
        self.warned: set[str] = set()  # what the user has been told once

    def read[Result](self, work: Callable[[Reader], Result], *, create: bool = False) -> Result:
        """The result of ``work``. With ``create``, a missing collection is shown as empty."""
        return self.write(lambda stored: (None, work(stored)), create=create)

    @exclusive
    def write[Result](
        self, work: Callable[[Reader], tuple[Plan | None, Result]], *, create: bool = False
    ) -> Result:
        """Commit the plan that ``work`` makes, if it makes one, and return its result.

        A collection that an earlier release stored is migrated first.
        """

        def attempt(stored: Reader) -> tuple[ChangeSet | None, tuple[Plan | None, Result]]:
            plan, result = (_plan_migration if stored.header.outdated else work)(stored)
            return plan.change if plan else None, (plan, result)

        while True:
            plan, result = self.store.transact(attempt, create=create)
            if plan and plan.state:
                self._cache().committed(plan.state, plan.change)
            if result is not _MIGRATED:
                return result

    def state(self, stored: Reader) -> State:
        """The collection as arrays, caught up with what is stored."""
        return self._cache().current(stored)

    def may_embed(self) -> bool:
        """Whether the collection's model may be one that embeds, for all that has been seen."""
        seen = self.store.last_seen
        return not (seen and seen.documents) or seen.settings.embeds

    def columns(self) -> Columns:
        """The columns that the collection holds its input to; none if it does not exist."""
        seen = self.store.last_seen
        # What was seen earlier will do, unless it could have an input refused.
        if seen and seen.documents and not seen.held_columns.required:
            return seen.held_columns
        try:
            return self.read(lambda stored: stored.header.held_columns)
        except NotFoundError:
            return Columns()

    def read_documents(self, source: Any, layout: Layout | None) -> list[Document]:
        """An input that is not being added, with the ids that ``add`` would give it."""
        from graphstar.text.records import read_input  # loads the readers

        return read_input(source, layout or Layout(), self.columns).documents

    def ask(
        self, confirm: Confirm, question: str, remedy: str = "", ids: Sequence[str] = ()
    ) -> None:
        """Raise ``DocumentsError`` unless the user agrees. Never call it under the lock."""
        question = f"{question} collection {self.name!r} on {self.store.server}?"
        if not (confirm(f"{remedy} {question}".lstrip()) if callable(confirm) else confirm):
            ahead = f"To go ahead, give {either('confirm=True', '--yes')}."
            refusal = f"{question} Not confirmed, so nothing was changed. {ahead} {remedy}"
            raise DocumentsError(refusal.rstrip(), ids)

    def drop(self, confirm: Confirm) -> int:
        """Delete the collection, in whichever format it is; return how many documents it had."""
        seen = self.store.transact(lambda stored: (None, stored.header))
        self.ask(confirm, f"Delete all {counted(seen.documents, 'document')} and drop")
        self._drop(seen.uid)
        return seen.documents

    @exclusive
    def close(self) -> None:
        """Save the snapshot if it lags, and disconnect."""
        if self.cache:
            self.cache.save()
        self.store.close()

    @exclusive
    def _drop(self, uid: str) -> None:
        self.store.drop(uid)
        self.cache = None

    def _cache(self) -> Cache:
        if self.cache is None:
            from graphstar.engine.cache import Cache

            self.cache = Cache()
        return self.cache


def _plan_migration(stored: Reader) -> tuple[Plan | None, Any]:
    from graphstar.engine.migration import plan_migration

    return plan_migration(stored), _MIGRATED


def _plan_recovery(stored: Reader, moves: Mapping[str, Any]) -> ChangeSet:
    from graphstar.engine.graph_changes import plan_recovery

    return plan_recovery(stored, moves)
