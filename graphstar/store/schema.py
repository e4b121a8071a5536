"""The constraints and indexes that all collections on a server share."""

import time

from graphstar.errors import ServerError
from graphstar.store import statements
from graphstar.store.connection import Database, Transaction, Unlocked


def ensure_schema(database: Database) -> None:
    """Make the constraints and indexes that are missing, and wait until they can be used."""
    wanted = {f"star_{name}".replace("-", "_"): name for name in statements.names("schema")}

    def indexes() -> dict[str, str]:
        return dict(map(tuple, Unlocked(database, "").stream("read/indexes")))

    def make_missing(transaction: Transaction) -> None:
        for index, name in wanted.items():
            if index not in found:
                transaction.run(f"schema/{name}")
        transaction.commit()

    while True:
        found = indexes()
        if "FAILED" in map(found.get, wanted):
            raise ServerError(f"An index named star_… has failed on {database}. Drop it.")
        if all(found.get(index) == "ONLINE" for index in wanted):
            return
        database.transact(make_missing)
        if absent := wanted.keys() - indexes().keys():
            raise ServerError(
                f"{database} has an index like {min(absent)} under another name. Drop it."
            )
        time.sleep(0.02)
