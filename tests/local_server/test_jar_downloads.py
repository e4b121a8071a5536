"""Downloads, from a Maven repository on loopback that can be made to misbehave."""

import hashlib
import random
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graphstar.errors import ServerError
from graphstar.store.local.jars import ATTEMPTS, MIRROR, Jar, fetch_jars, manifest
from graphstar.store.local.releases import RELEASES

CONTENT = {name: random.Random(name).randbytes(300_000) for name in ["a.jar", "b.jar", "c.jar"]}
JARS = [
    Jar(hashlib.sha256(content).hexdigest(), len(content), f"org/example/{name}")
    for name, content in CONTENT.items()
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        self.server.requests.append(name)
        fault = self.server.faults.pop() if name == "b.jar" and self.server.faults else None
        if fault == "missing":
            self.send_error(404)
            return
        content = CONTENT[name]
        body = {"corrupt": content[::-1], "long": content * 2}.get(fault, content)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:200_000] if fault in ("cut", "stall") else body)
        if fault == "stall":
            self.server.released.wait(60)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def repository(monkeypatch):
    """Its ``faults`` are what the next requests for b.jar meet."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults, server.released = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(MIRROR, f"http://user:secret@127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.released.set()
        server.shutdown()


def held(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.jar*")}


def test_only_missing_or_damaged_jars_are_fetched(repository, tmp_path):
    fetch_jars(JARS, tmp_path)
    assert held(tmp_path) == CONTENT
    (tmp_path / "a.jar").write_bytes(CONTENT["a.jar"][::-1])
    (tmp_path / "c.jar").unlink()
    repository.requests.clear()
    fetch_jars(JARS, tmp_path)
    assert sorted(repository.requests) == ["a.jar", "c.jar"]
    assert held(tmp_path) == CONTENT


@pytest.mark.parametrize("fault", ["cut", "corrupt", "long", "missing"])
def test_a_passing_fault_is_retried(repository, tmp_path, fault):
    repository.faults = [fault]
    fetch_jars(JARS, tmp_path)
    assert repository.requests.count("b.jar") == 2
    assert held(tmp_path) == CONTENT


@pytest.mark.parametrize(("fault", "cause"), [("corrupt", "wrong checksum"), ("missing", "404")])
def test_a_lasting_fault_is_named_and_leaves_no_bad_file(repository, tmp_path, fault, cause):
    repository.faults = [fault] * ATTEMPTS
    with pytest.raises(ServerError, match=rf"b\.jar.*{cause}.*{MIRROR}") as raised:
        fetch_jars(JARS, tmp_path)
    assert "secret" not in str(raised.value)
    assert not list(tmp_path.glob("b.jar*"))


def test_a_download_killed_midway_is_finished_by_the_next(repository, tmp_path, eventually):
    repository.faults = ["stall"]
    expected = ["a.jar", "b.jar.part", "c.jar"]
    code = f"from graphstar.store.local.jars import *; fetch_jars({JARS}, Path({str(tmp_path)!r}))"
    with subprocess.Popen([sys.executable, "-c", code]) as client:
        try:
            eventually(lambda: all((tmp_path / name).exists() for name in expected))
            eventually(lambda: (tmp_path / "b.jar.part").stat().st_size)
        finally:
            client.kill()
    assert not (tmp_path / "b.jar").exists()
    repository.requests.clear()
    fetch_jars(JARS, tmp_path)
    assert repository.requests == ["b.jar"]
    assert held(tmp_path) == CONTENT


def test_racing_downloads_fetch_each_jar_once(repository, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fetch_jars, [JARS] * 4, [tmp_path] * 4))
    assert sorted(repository.requests) == sorted(CONTENT)
    assert held(tmp_path) == CONTENT


@pytest.mark.parametrize("version", RELEASES)
def test_a_manifest_pins_every_jar_under_its_own_name(version):
    jars = manifest(version)
    assert f"org/neo4j/neo4j/{version}/neo4j-{version}.jar" in {jar.path for jar in jars}
    assert len({jar.name for jar in jars}) == len(jars)
    assert all(re.fullmatch("[0-9a-f]{64}", jar.sha256) for jar in jars)
