"""Work that spans transactions: each one checks and renews a short lease on the collection."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from graphstar.parallel import spans
from graphstar.progress import progress
from graphstar.store.changeset import BATCH, Sections, apply
from graphstar.store.connection import ConflictError, Database, Transaction

LEASE_MILLISECONDS = 5_000
DOCUMENTS_AT_ONCE = 2_000
# Besides its documents, a collection's nodes have these labels and a `collection` property.
# write/clear spells them all out, and read/backup those that are backed up.
BACKED_UP = ("StarEvent", "StarProfile", "StarJudgement", "StarDelivery")
GROUP_LABELS = ("StarSubtopic", "StarTopic", "StarArea")
OTHER_LABELS = (*BACKED_UP, *GROUP_LABELS, "StarStaged", "StarChange", "StarFit")


def portions(items: list[Any]) -> list[list[Any]]:
    """The items, cut into what one transaction can take."""
    return [items[span] for span in spans(len(items), DOCUMENTS_AT_ONCE)]


class Lease:
    """The right to leave a collection half done between transactions, while others wait."""

    def __init__(self, database: Database, name: str, owner: str) -> None:
        self.database, self.name, self.owner = database, name, owner

    def take(self, transaction: Transaction, state: str) -> None:
        """Claim the lease in a transaction that holds the lock, and commit that."""
        apply(transaction, {"header": {"state": state, "_owner": self.owner}})
        self._renew(transaction)
        transaction.commit()

    @contextmanager
    def batch(self) -> Iterator[Transaction]:
        """A transaction that holds the lock throughout, so it may take longer than the lease."""
        with self.database.transaction(self.name) as transaction:
            self._renew(transaction)
            yield transaction
            self._renew(transaction)
            transaction.commit()

    def run(self, name: str, /, **parameters: Any) -> list[Any]:
        """Commit a statement, and return its one column."""
        with self.batch() as transaction:
            return transaction.column(name, **parameters)

    def apply(self, sections: Sections) -> None:
        """Commit some sections of a change set."""
        with self.batch() as transaction:
            apply(transaction, sections)

    def apply_all(self, section: str, items: list[Any]) -> None:
        """Commit one section, in as many transactions as it needs."""
        for part in portions(items):
            self.apply({section: part})

    def clear(self, label: str, after: int | None = None) -> None:
        """Delete the collection's nodes with a label, or only those of versions ``after`` one."""
        self.exhaust("write/clear", DOCUMENTS_AT_ONCE, label=label, after=after)

    def exhaust(self, name: str, limit: int, /, **parameters: Any) -> None:
        """Repeat a statement that does at most ``$limit`` things and returns how many."""
        while self.run(name, limit=limit, **parameters) == [limit]:
            pass

    def unlink(self, ids: list[str], *, remove: bool = False) -> None:
        """Delete documents' edges, and perhaps the documents, however many edges they have."""
        with progress("Removing" if remove else "Unlinking", len(ids)) as advance:
            for part in portions(ids):
                self.exhaust("write/unlink", BATCH, ids=part)
                if remove:
                    self.apply({"removed": part})
                advance(len(part))

    def _renew(self, transaction: Transaction) -> None:
        if not transaction.run("write/renew", owner=self.owner, span=LEASE_MILLISECONDS):
            raise ConflictError("Another process took over the work while this one was stalled.")
