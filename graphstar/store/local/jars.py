"""Fetches a release's jars from a Maven repository, each checked against a committed hash."""

import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from graphstar.errors import ServerError
from graphstar.progress import counted, log, progress

MIRROR = "GRAPHSTAR_MAVEN_MIRROR"
CONNECTIONS = 8
ATTEMPTS = 3
TIMEOUT_SECONDS = (10, 30)  # to connect, and between bytes


class Jar(NamedTuple):
    """One line of a manifest; ``path`` is relative to a Maven repository."""

    sha256: str
    size: int
    path: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def matches(self, file: Path) -> bool:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256


def manifest(version: str) -> list[Jar]:
    """The jars of a release, as ``scripts/resolve-jars`` listed them."""
    jars = []
    for line in (files(__package__) / "manifests" / f"{version}.txt").read_text().splitlines():
        sha256, size, coordinate = line.split()
        group, artifact, release, *classifier = coordinate.split(":")
        name = "-".join([artifact, release, *classifier]) + ".jar"
        jars.append(Jar(sha256, int(size), "/".join([*group.split("."), artifact, release, name])))
    return jars


def fetch_jars(jars: list[Jar], folder: Path) -> None:
    """Make ``folder`` hold every jar, intact. Only missing or damaged ones are downloaded.

    A file gets its name only once its hash is right, so an interruption costs just the files
    then under way. Processes that share the folder take turns.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        missing = [jar for jar in jars if not jar.matches(folder / jar.name)]
        if missing:
            _download_all(sorted(missing, key=lambda jar: -jar.size), folder)


def _download_all(jars: list[Jar], folder: Path) -> None:
    import requests
    from jgo.constants import MAVEN_CENTRAL_URL

    repository = (os.environ.get(MIRROR) or MAVEN_CENTRAL_URL).rstrip("/")
    size = sum(jar.size for jar in jars)
    log.info("Fetching Neo4j (%s, %.0f MB) into %s", counted(len(jars), "file"), size / 1e6, folder)
    abandoned = False

    def download(jar: Jar, advance: Callable[[int], object]) -> None:
        partial = folder / f"{jar.name}.part"
        for _ in range(ATTEMPTS):
            try:
                url = f"{repository}/{jar.path}"
                with session.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
                    response.raise_for_status()
                    with partial.open("wb") as stream:
                        for chunk in response.iter_content(1 << 16):
                            if abandoned:
                                return
                            advance(stream.write(chunk))
                            if stream.tell() > jar.size:
                                break
            except requests.RequestException as error:
                # The library's own message would repeat a password in the mirror's address.
                answer = error.response
                cause = type(error).__name__ if answer is None else f"HTTP {answer.status_code}"
            else:
                if jar.matches(partial):
                    partial.replace(folder / jar.name)
                    return
                cause = "wrong checksum"
            partial.unlink(missing_ok=True)
            if abandoned:
                return
        raise ServerError(
            f"Could not fetch {jar.name} ({cause}). Check the network and run again, set {MIRROR} "
            "to a Maven repository you can reach, or set NEO4J_URI to use a server of your own."
        )

    with (
        requests.Session() as session,
        progress("Fetching Neo4j", size) as advance,
        ThreadPoolExecutor(CONNECTIONS) as pool,
    ):
        try:
            list(pool.map(lambda jar: download(jar, advance), jars))
        finally:
            abandoned = True
