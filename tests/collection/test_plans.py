"""Every statement compiles on a real server, and seeks where it can."""

import re
from datetime import UTC, datetime

import pytest
from neo4j import GraphDatabase

from graphstar.store import statements

NAMES = [
    f"{folder}/{name}"
    for folder in ("read", "write", "queries")
    for name in statements.names(folder)
]
EXAMPLES = {"collection": "c", "id": "a", "ids": ["a"], "limit": 5, "now": datetime.now(UTC)}
DOCUMENTS = re.compile("AllNodes|AllRelationships|StarDocument|StarCenter|SIMILAR|IN_TOPIC")


def operators(plan):
    yield plan["operatorType"].partition("@")[0], plan["args"].get("Details", "")
    for child in plan.get("children", ()):
        yield from operators(child)


@pytest.fixture(scope="module")
def explain(server, connect, news):
    with connect() as collection:
        collection.add(news)
    with GraphDatabase.driver(server.uri, auth=(server.username, server.password)) as driver:
        yield (
            lambda text: (
                driver.execute_query(
                    re.sub(r"^(CYPHER .*\n)?", r"\1EXPLAIN ", text),
                    EXAMPLES,
                    database_=server.database,
                ).summary.plan
            )
        )


def scans(plan):
    return [
        (kind, details)
        for kind, details in operators(plan)
        if "Scan" in kind and DOCUMENTS.search(kind + details)
    ]


@pytest.mark.parametrize("name", NAMES)
def test_no_statement_scans_all_documents(explain, name):
    assert statements.purpose(name)
    assert scans(explain(statements.statement(name))) == []


def test_a_scan_would_be_noticed(explain):
    assert scans(explain("MATCH (d:StarDocument {title: 'x'}) RETURN d"))
