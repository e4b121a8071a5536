"""The Neo4j releases that the local server can run, and the choice among them."""

import os
from typing import NamedTuple

from graphstar.errors import InputError, ServerError

SETTING = "GRAPHSTAR_NEO4J_VERSION"


class Release(NamedTuple):
    """A release has a manifest of jars under ``manifests/``, named for its version."""

    version: str
    main_class: str
    javas: tuple[int, ...]
    settings: tuple[str, ...] = ()


DEFAULT = Release(
    "2026.10.2",
    "org.neo4j.server.Neo4jCommunity",
    javas=(21, 25),
    # Left on, these announce the server on the local network.
    settings=("dbms.fleet_manager.enabled=false", "server.fleet_discovery.enabled=false"),
)
LONG_TERM = Release("5.26.30", "org.neo4j.server.CommunityEntryPoint", javas=(17, 21))
RELEASES = {release.version: release for release in (DEFAULT, LONG_TERM)}


def requested_release() -> Release | None:
    """The release that the environment asks for, if it asks."""
    version = os.environ.get(SETTING)
    if version and version not in RELEASES:
        raise InputError(f"{SETTING} is {version!r}; choose {' or '.join(RELEASES)}.")
    return RELEASES[version] if version else None


def release_for(stored: str | None) -> Release:
    """The release for data that version ``stored`` last opened. An older release is refused."""
    release = requested_release() or RELEASES.get(stored or "", DEFAULT)
    if stored and _numbers(stored) > _numbers(release.version):
        remedy = f"Unset {SETTING}" if stored in RELEASES else "Upgrade graphstar"
        raise ServerError(
            f"The local data belongs to Neo4j {stored}, and {release.version} cannot open it. "
            f"{remedy}, or set GRAPHSTAR_HOME to another folder."
        )
    return release


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
