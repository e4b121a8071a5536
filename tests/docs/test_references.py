"""The reference pages leave nothing out, and docstrings' examples hold."""

import doctest
import re
import runpy
from importlib import import_module
from pathlib import Path

import pytest

import graphstar
from graphstar.store import statements
from graphstar.store.header import FORMAT

CHECKOUT = Path(__file__).resolve().parents[2]
WITH_EXAMPLES = [
    ".".join(path.relative_to(CHECKOUT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(CHECKOUT.glob("graphstar/**/*.py"))
    if "    >>> " in path.read_text("utf-8")
]


def read(name):
    return (CHECKOUT / "docs" / name).read_text("utf-8")


def undocumented(names, page):
    """The names that no piece of inline code on the page holds as a word."""
    prose = re.sub(r"^```.*?^```", "", read(page), flags=re.M | re.S)
    return set(names) - set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]+)`", prose))))


def test_the_command_reference_is_current():
    script = runpy.run_path(str(CHECKOUT / "scripts" / "reference"))
    assert read("commands.md") == script["page"](), "Run scripts/reference."


def test_every_public_name_and_method_is_documented():
    assert not undocumented(graphstar.__all__, "python.md")
    methods = {name for name in dir(graphstar.Collection) if not name.startswith("_")}
    assert not methods - set(re.findall(r"^\| `(\w+)[(`]", read("python.md"), re.M))


def test_every_label_index_and_query_is_documented():
    cypher = " ".join(path.read_text("utf-8") for path in CHECKOUT.glob("cypher/*/*.cypher"))
    names = re.findall(r"\b(?:Star[A-Z]\w+|star_\w+(?= IF NOT EXISTS))", cypher)
    assert not undocumented(names + statements.names("queries"), "graph.md")
    assert f"format {FORMAT}" in read("graph.md")


def test_every_public_property_is_documented(collection, news, cypher):
    collection.add([{key: item[key] for key in ("id", "title", "text", "date")} for item in news])
    collection.rename_topic(1, "Named")
    collection.create_profile("docks", "dock strike", relevant=["n003"])
    collection.route([news[2]])
    found = cypher(
        "MATCH (n) WHERE $name IN [n.collection, n.name] UNWIND keys(n) AS key RETURN DISTINCT key",
        name=collection.name,
    )
    public = {row["key"] for row in found if not row["key"].startswith("_")}
    assert public > {"threshold", "degree", "kind", "relevant"}
    assert not undocumented(public, "graph.md")


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(import_module(module))
    assert (failed, attempted > 0) == (0, True)
