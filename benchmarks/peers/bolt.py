"""The usual way to write to Neo4j: UNWIND a batch of maps, one transaction for each."""

import os
from collections.abc import Iterable
from itertools import islice

from neo4j import Driver, GraphDatabase

from benchmarks.peers.records import Record

BATCH = 10_000
MERGE_DOCUMENTS = "UNWIND $rows AS row MERGE (d:`{label}` {{id: row.id}}) SET d += row"


def connect(uri: str | None = None, password: str | None = None) -> Driver:
    """A driver for the given server, or for the one that the benchmark gave this process."""
    auth = "neo4j", password or os.environ["NEO4J_PASSWORD"]
    return GraphDatabase.driver(uri or os.environ["NEO4J_URI"], auth=auth, telemetry_disabled=True)


def constrain(driver: Driver, label: str) -> None:
    driver.execute_query(f"CREATE CONSTRAINT FOR (d:`{label}`) REQUIRE d.id IS UNIQUE")


def count_edges(driver: Driver, label: str) -> int:
    return driver.execute_query(f"MATCH (:`{label}`)-[r]->() RETURN count(r)").records[0][0]


def write(driver: Driver, statement: str, rows: Iterable[Record]) -> None:
    remaining = iter(rows)
    while batch := list(islice(remaining, BATCH)):
        driver.execute_query(statement, rows=batch, database_="neo4j")
