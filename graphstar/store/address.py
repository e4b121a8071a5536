"""Where a Neo4j server is, and where graphstar keeps its own files."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Address:
    """How to reach a server. With no ``database``, the server picks the user's home database."""

    uri: str
    username: str
    password: str = field(repr=False)
    database: str | None = None


def home() -> Path:
    """``GRAPHSTAR_HOME``, or else the platform's user data folder. It may not exist yet."""
    chosen = os.environ.get("GRAPHSTAR_HOME")
    if chosen:
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("graphstar", appauthor=False)
