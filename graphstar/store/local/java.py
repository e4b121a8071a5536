"""Finds a Java that a Neo4j release supports, or installs one from conda-forge."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from graphstar.errors import ServerError
from graphstar.progress import log

MIRROR = "GRAPHSTAR_CONDA_CHANNEL"
CONDA_ON_WINDOWS = "Library/lib/jvm/bin"
# These would add the user's flags, meant for other programs, to ours.
JAVA_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")


class Java(NamedTuple):
    """A Java runtime: the path of its executable, and its version."""

    executable: str
    version: str

    @property
    def major(self) -> int:
        """The feature release, such as 25."""
        return int(re.split(r"\D", self.version)[0])


def clean_environment() -> dict[str, str]:
    """This process's environment without what would reconfigure Java or Neo4j."""
    unwanted = ("NEO4J_", *JAVA_VARIABLES)
    return {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}


def library_path(executable: str) -> dict[str, str]:
    """The ``PATH`` on which conda's Java for Windows finds its libraries. Others need none.

    >>> library_path("/usr/bin/java")
    {}
    """
    binaries = Path(executable).parent
    if not binaries.match(CONDA_ON_WINDOWS):
        return {}
    prefix = binaries.parents[3]
    folders = [prefix, prefix / "Library/bin", os.environ.get("PATH", os.defpath)]
    return {"PATH": os.pathsep.join(map(str, folders))}


def find_java(majors: tuple[int, ...], cache: Path) -> Java:
    """A Java of one of these versions: from ``JAVA_HOME``, from ``PATH``, or else downloaded."""
    java_home = os.environ.get("JAVA_HOME")
    for search_path in [Path(java_home, "bin"), None] if java_home else [None]:
        java = _inspect(search_path)
        if java and java.major in majors:
            return java
    return _fetched_java(max(majors), cache)


def _inspect(search_path: Path | None) -> Java | None:
    executable = shutil.which("java", path=search_path)
    if not executable:
        return None
    try:
        report = subprocess.run(
            [executable, "-XshowSettings:properties", "-version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=clean_environment() | library_path(executable),
            timeout=60,
        ).stderr
    except OSError, subprocess.TimeoutExpired:
        return None
    found = dict(re.findall(r"^ +java\.(home|version) = ([^\r\n]+)", os.fsdecode(report), re.M))
    if len(found) < 2:
        return None
    # What is on PATH may be a launcher whose process id is not the JVM's.
    real = shutil.which("java", path=Path(found["home"], "bin"))
    return Java(real or executable, found["version"])


def _fetched_java(major: int, cache: Path) -> Java:
    folder = cache / f"java-{major}"
    prefix, complete = folder / "env", folder / "complete"
    binaries = prefix / (CONDA_ON_WINDOWS if sys.platform == "win32" else "lib/jvm/bin")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        if complete.exists() and (java := _inspect(binaries)):
            return java
        log.info("No suitable Java found; fetching OpenJDK %d into %s", major, folder)
        complete.unlink(missing_ok=True)
        shutil.rmtree(prefix, ignore_errors=True)
        remedy = (
            f"Install Java {major}, set {MIRROR} to a conda-forge mirror you can reach, "
            "or set NEO4J_URI to use a server of your own."
        )
        try:
            # A new thread is needed, because a notebook's thread already runs an event loop.
            with ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _install(major, prefix, folder / "packages")).result()
        except Exception as error:  # rattler's errors share no narrower base
            raise ServerError(f"Could not fetch Java ({type(error).__name__}). {remedy}") from error
        shutil.rmtree(folder / "packages", ignore_errors=True)
        if not (java := _inspect(binaries)):
            raise ServerError(f"The Java fetched into {prefix} does not run here. {remedy}")
        complete.touch()
        return java


async def _install(major: int, prefix: Path, cache: Path) -> None:
    import rattler

    records = await rattler.solve(
        [os.environ.get(MIRROR) or "conda-forge"],
        [f"openjdk {major}.*"],
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    await rattler.install(records, prefix, cache_dir=cache, show_progress=on_terminal)
