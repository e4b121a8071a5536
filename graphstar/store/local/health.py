"""Asks a running server whether its database works. Its logs cannot tell, if the disk is full."""

from enum import Enum, auto

from graphstar.store.local.folder import LaunchRecord, ServerFolder

ANSWER_SECONDS = 20
FAILURES = (
    "Neo.DatabaseError.Transaction.TransactionStartFailed",
    "Neo.TransientError.General.DatabaseUnavailable",
)


class Health(Enum):
    """What is known of a server's database."""

    SOUND = auto()
    FAILED = auto()  # it has panicked, or could not be opened
    UNKNOWN = auto()  # no answer, or the password has been changed


def examine(folder: ServerFolder, record: LaunchRecord) -> Health:
    """Run a statement. Only beginning a transaction would not do: a failed database allows that."""
    import neo4j
    from neo4j.exceptions import DriverError, Neo4jError

    try:
        address = folder.address(record)
        with (
            neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password),
                connection_acquisition_timeout=ANSWER_SECONDS,
                telemetry_disabled=True,
            ) as driver,
            driver.session(database=address.database) as session,
        ):
            session.run("RETURN 1").consume()
    except Neo4jError as error:
        return Health.FAILED if error.code in FAILURES else Health.UNKNOWN
    except DriverError, OSError:
        return Health.UNKNOWN
    return Health.SOUND
