"""The reference pages leave nothing out, and docstrings' examples hold."""

import doctest
import inspect
import re
from annotationlib import Format
from importlib import import_module
from pathlib import Path
from typing import Protocol, is_typeddict

import pytest

import graphstar
from graphstar.store import statements
from graphstar.store.header import FORMAT
from scripts.pages import commands, public, python

CHECKOUT = Path(__file__).resolve().parents[2]
WITH_EXAMPLES = [
    ".".join(path.relative_to(CHECKOUT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(CHECKOUT.glob("graphstar/**/*.py"))
    if "    >>> " in path.read_text("utf-8")
]
# Its examples need a server, so a test of the collection runs them.
NEEDS_SERVER = "graphstar.collection"
TOP_LEVEL = {name: one for objects in public.modules().values() for name, one in objects.items()}
PUBLIC = TOP_LEVEL | {
    f"{name}.{own}": member
    for name, owner in TOP_LEVEL.items()
    for own, member in public.members(owner).items()
}
STARS = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}


def read(name):
    return (CHECKOUT / "docs" / name).read_text("utf-8")


def undocumented(names, page):
    """The names that no piece of inline code on the page holds as a word."""
    prose = re.sub(r"^```.*?^```", "", read(page), flags=re.M | re.S)
    return set(names) - set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]+)`", prose))))


def test_the_command_reference_is_current():
    assert read("commands.md") == commands.page(), "Run scripts/reference."


def test_the_python_reference_is_current():
    assert read("reference.md") == python.page(), "Run scripts/reference."


def test_no_two_public_names_are_the_same():
    assert len(TOP_LEVEL) == sum(map(len, public.modules().values()))


def test_the_reference_covers_every_import_in_the_manual():
    pages = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    imports = re.findall(r"^from graphstar\.[\w.]+ import (.+)$", text, re.M)
    assert {name for names in imports for name in names.split(", ")} <= TOP_LEVEL.keys()


def check_parameters(subject, doc):
    entries = doc["Parameters"] + doc["Other Parameters"]
    described = [name for entry in entries for name in entry.name.replace("\\", "").split(", ")]
    declared = [STARS.get(p.kind, "") + p.name for p in public.parameters(subject)]
    assert described == declared
    assert all(entry.desc for entry in entries), "A parameter has no description."


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_name_has_a_numpydoc_docstring(name):
    subject = PUBLIC[name]
    doc = public.docstring(subject)
    # With no docstring, a dataclass or a named tuple is given its signature as one.
    assert any(doc["Summary"]) and not doc["Signature"], "It has no summary."
    if inspect.isfunction(subject):
        check_parameters(subject, doc)
        if inspect.signature(subject, annotation_format=Format.STRING).return_annotation != "None":
            assert doc["Returns"] or doc["Yields"], "It has no Returns."
        assert any(line.startswith(">>> ") for line in doc["Examples"]), "It has no Examples."
    elif inspect.isclass(subject) and not is_typeddict(subject):
        if doc["Parameters"]:
            check_parameters(subject, doc)
        is_plain_error = issubclass(subject, Exception) and "__init__" not in vars(subject)
        if not (is_plain_error or Protocol in subject.__bases__):
            assert doc["Attributes"] or doc["Parameters"], "It has no Attributes."


def test_every_public_name_and_method_is_documented():
    assert not undocumented(graphstar.__all__, "python.md")
    methods = {name for name in dir(graphstar.Collection) if not name.startswith("_")}
    assert not undocumented(methods, "python.md")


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


@pytest.mark.parametrize("module", [name for name in WITH_EXAMPLES if name != NEEDS_SERVER])
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(import_module(module))
    assert (failed, attempted > 0) == (0, True)
