"""Runs the manual's fenced examples, in order, in a folder that holds only ``examples/``.

- ``sh``: the lines that start with a word in ``PROGRAMS`` must succeed. Others are left out.
- ``console``: so must each line after ``$``, and print what stands below it, on a terminal of 100
  columns. GRAPHSTAR_REWRITE_DOCS=1 writes what they do print into the page.
- ``python``: a page's blocks share one namespace.
- ``cypher``: ``$collection`` is ``news``, and a statement with RETURN must return a row.

A block right under the line ``<!-- not run -->`` is left out. Collections that a page names are
dropped before and after it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from graphstar import NotFoundError
from graphstar.store import connection
from tests.cli.terminal import run

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", "docs/tutorial.md", "docs/python.md", "docs/graph.md", "docs/topics.md"]
PROGRAMS = ("graphstar", "head", "tail", "echo")

BLOCK = re.compile(
    r"(?<!<!-- not run -->\n)^```(sh|console|python|cypher)\n(.*?)^```$", re.M | re.S
)
COLLECTION = re.compile(r"""(?:-c |--collection |graphstar\.open\(")([\w-]+)""")


class Reader:
    """Follows a page. Each method takes a block, and returns it as it ought to read."""

    def __init__(self, server, cypher):
        self.server = f"{server.uri} (database {server.database})"
        self.run_cypher, self.namespace = cypher, {}

    def sh(self, block):
        for line in block.replace("\\\n", "").splitlines():
            if line.partition(" ")[0] in PROGRAMS:
                self.command(line)
        return block

    def console(self, block):
        typed = re.findall(r"^\$ (.*)$", block, re.M)
        return "".join(f"$ {line}\n{self.command(line)}" for line in typed)

    def python(self, block):
        exec(block, self.namespace)
        return block

    def cypher(self, block):
        assert self.run_cypher(block, collection="news") or "RETURN" not in block, block
        return block

    def command(self, line):
        words = shlex.split(line, comments=True)
        if words[0] == "graphstar" and not {"|", ">", "<"} & set(words):
            printed = run(*words[1:], columns=100, merged=True).out
        else:
            shell = ["bash", "-o", "pipefail", "-c", f"exec 2>&1; {line}"]
            done = subprocess.run(shell, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, done.stdout
            printed = done.stdout
        # Whether a kernel has to be compiled depends on what ran before.
        printed = re.sub(r"^Compiling .*\n", "", printed, flags=re.M)
        return printed.replace(self.server, "the local Neo4j")


@pytest.fixture
def page(request, tmp_path, monkeypatch, server, server_environment, connect, cypher):
    path = CHECKOUT / request.param
    shutil.copytree(CHECKOUT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr(connection, "_local_address", lambda: server)

    def clear():
        for name in {"default", *COLLECTION.findall(path.read_text("utf-8"))}:
            with suppress(NotFoundError), connect(name) as collection:
                collection.drop()
        cypher("MATCH (n:Memo|Reader) DETACH DELETE n")

    clear()
    yield path
    clear()


@pytest.mark.parametrize("page", PAGES, indirect=True)
def test_the_examples_run_and_print_what_is_shown(page, server, cypher):
    reader, text = Reader(server, cypher), page.read_text("utf-8")
    right, count = BLOCK.subn(lambda m: f"```{m[1]}\n{getattr(reader, m[1])(m[2])}```", text)
    assert count or "```" not in text
    if os.environ.get("GRAPHSTAR_REWRITE_DOCS"):
        page.write_text(right, "utf-8")
    assert page.read_text("utf-8") == right
