"""``graphstar add`` of MiniLM vectors, beside Graph Data Science: load, 10-NN, Leiden, write back.

Each side is a whole process that reads the same records and vectors. Each has a warmed server of
its own, with the same release, memory and JVM flags, and only one server runs at a time.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import numpy as np
from platformdirs import user_cache_path

import graphstar
from benchmarks.harness import corpus_path, minilm, print_table
from benchmarks.join import DENSE_CORPORA, DENSE_ROWS
from benchmarks.peers.bolt import connect, constrain, count_edges
from benchmarks.peers.records import read
from benchmarks.processes import FOLDER, ours, peer, scratch, selected, write_records
from graphstar.parallel import CORES
from graphstar.store.address import Address
from graphstar.store.local import LocalServer
from graphstar.store.local.folder import ServerFolder
from graphstar.store.local.jars import fetch_jars, manifest
from graphstar.store.local.java import JAVA_VARIABLES, find_java
from graphstar.store.local.launch import Installation
from graphstar.store.local.processes import shut_down
from graphstar.store.local.releases import LONG_TERM, SETTING
from graphstar.store.local.startup import IDLE_SECONDS
from graphstar.store.local.supervisor import supervise

# Its manifest lists what Maven resolves for org.neo4j.gds:proc, open-write-services and
# opengds-extension in runtime scope, less the artifacts that Neo4j has itself.
GDS = "gds-2.13.9"
WARM_UP_SHARE = 0.25

Inputs = dict[str, tuple[Path, Path]]


def run(data: Path) -> None:
    for variable in (SETTING, *JAVA_VARIABLES):
        os.environ.pop(variable, None)
    with scratch() as folder:
        inputs = write_inputs(data, folder)
        print_table(
            ("", "vectors", "seconds", "client MB", "edges", "topics"), rows(inputs, folder)
        )


def write_inputs(data: Path, folder: Path) -> Inputs:
    """The files of records and of vectors, for the warm-up and then for the timed run."""
    names = selected(DENSE_CORPORA)
    vectors = np.concatenate([minilm(data, name) for name in names])[:DENSE_ROWS]
    records = [
        record | {"id": f"{name}/{record['id']}"}
        for name in names
        for record in read(corpus_path(data, name))
    ]
    inputs = {}
    for name, count in ("warm-up", round(WARM_UP_SHARE * len(vectors))), ("timed", len(vectors)):
        np.save(array := folder / f"{name}.npy", vectors[:count])
        inputs[name] = write_records(folder / f"{name}.jsonl", records[:count]), array
    return inputs


def rows(inputs: Inputs, folder: Path) -> Iterator[list[object]]:
    for name, (records, vectors) in inputs.items():
        own = ours("add", records, "--vectors", vectors, "-c", name)
    with graphstar.open("timed") as collection:
        status = collection.status()
    yield ["graphstar", status["documents"], *own, status["edges"], status["topics"]]
    LocalServer().stop()

    with gds_server(folder) as server, connect(server.uri, server.password) as driver:
        for name, files in inputs.items():
            constrain(driver, name)
            theirs = peer("gds", *files, name, CORES, server=server)
        counting = "MATCH (d:timed) RETURN count(d.topic), count(DISTINCT d.topic)"
        documents, topics = driver.execute_query(counting).records[0]
        yield ["Graph Data Science", documents, *theirs, count_edges(driver, "timed"), topics]
    yield ["faster by", "", theirs.seconds / own.seconds, "", "", ""]


@contextmanager
def gds_server(parent: Path) -> Iterator[Address]:
    """A server that is set up as the local one is, with the plugin added."""
    folder = ServerFolder(parent.resolve() / "gds")
    supervisor = Thread(target=supervise, args=(folder, install(folder), IDLE_SECONDS), daemon=True)
    supervisor.start()
    server = LocalServer(folder.path)
    try:
        while not (address := server.status().address):
            if not supervisor.is_alive():
                raise RuntimeError(
                    f"The server with the plugin did not start{folder.failure_cause()}"
                )
            time.sleep(0.2)
        yield address
    finally:
        # Not server.stop(), which waits for the supervisor's process to end: that is this one.
        shut_down(folder)


def install(folder: ServerFolder) -> Installation:
    """The plugin's jars must be on the class path, and in the folder of plugins too."""
    cache = user_cache_path("graphstar", appauthor=False).absolute()
    library = folder.path / "lib"
    for name, jars, places in (
        (f"neo4j-{LONG_TERM.version}", manifest(LONG_TERM.version), [library]),
        (GDS, manifest(str(FOLDER.absolute() / "peers" / GDS)), [library, folder.path / "plugins"]),
    ):
        fetch_jars(jars, cache / name)
        for place in places:
            place.mkdir(parents=True, exist_ok=True)
            for jar in jars:
                (place / jar.name).symlink_to(cache / name / jar.name)
    release = LONG_TERM._replace(settings=("dbms.security.procedures.unrestricted=gds.*",))
    return Installation(release, library, find_java(release.javas, cache))
