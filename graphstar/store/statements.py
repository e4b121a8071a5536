"""The Cypher statements, each in a file of its own."""

from functools import cache

from graphstar.shipped import shipped

FOLDER = shipped("cypher")


@cache
def statement(name: str) -> str:
    """The text of a statement such as ``read/lock``, without its comments."""
    lines = (FOLDER / f"{name}.cypher").read_text("utf-8").splitlines()
    return "\n".join(line for line in lines if not line.lstrip().startswith("//"))


def names(folder: str) -> list[str]:
    """The statements in ``schema``, ``read``, ``write`` or ``queries``."""
    return sorted(path.stem for path in (FOLDER / folder).glob("*.cypher"))


def purpose(name: str) -> str:
    """The comment at the head of a statement, on one line."""
    lines = (FOLDER / f"{name}.cypher").read_text("utf-8").splitlines()
    return " ".join(line.removeprefix("// ") for line in lines if line.startswith("//"))
