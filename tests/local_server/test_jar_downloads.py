"""Downloads, from a Maven repository on loopback that can be made to misbehave."""

import hashlib
import random
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from graphstar.errors import ServerError
from graphstar.store.local.jars import ATTEMPTS, MIRROR, Jar, fetch_jars, manifest
from graphstar.store.local.releases import RELEASES

CONTENT = {
    name: random.Random(name).randbytes(300_000) for name in ["a-1.jar", "b-1.jar", "c-1.jar"]
}
JARS = [
    Jar(hashlib.sha256(content).hexdigest(), len(content), f"org.example:{name[0]}:1")
    for name, content in CONTENT.items()
]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        self.server.requests.append(name)
        fault = self.server.faults.pop() if name == "b-1.jar" and self.server.faults else None
        if fault == "missing":
            self.send_error(404)
            return
        if fault == "slow":
            self.send_response(200)
            self.end_headers()
            with suppress(OSError):
                while not self.server.released.wait(0.05):
                    self.wfile.write(bytes(70_000))
                    self.server.sent += 1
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
    """Its ``faults`` are what the next requests for b-1.jar meet."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults, server.released = [], [], threading.Event()
        server.sent = 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv(MIRROR, f"http://user:secret@127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        # pooch would pause for seconds before it tries again.
        monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
        yield server
        server.released.set()
        server.shutdown()


def held(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.suffix != ".lock"}


def test_only_missing_or_damaged_jars_are_fetched(repository, tmp_path):
    fetch_jars(JARS, tmp_path)
    assert held(tmp_path) == CONTENT
    (tmp_path / "a-1.jar").write_bytes(CONTENT["a-1.jar"][::-1])
    (tmp_path / "c-1.jar").unlink()
    repository.requests.clear()
    fetch_jars(JARS, tmp_path)
    assert sorted(repository.requests) == ["a-1.jar", "c-1.jar"]
    assert held(tmp_path) == CONTENT


@pytest.mark.parametrize("fault", ["cut", "corrupt", "long", "missing"])
def test_a_passing_fault_is_retried(repository, tmp_path, fault):
    repository.faults = [fault]
    fetch_jars(JARS, tmp_path)
    assert repository.requests.count("b-1.jar") == 2
    assert held(tmp_path) == CONTENT


@pytest.mark.parametrize(("fault", "cause"), [("corrupt", "wrong checksum"), ("missing", "404")])
def test_a_lasting_fault_is_named_and_leaves_no_bad_file(repository, tmp_path, fault, cause):
    repository.faults = [fault] * ATTEMPTS
    with pytest.raises(ServerError, match=rf"b-1\.jar.*{cause}.*{MIRROR}") as raised:
        fetch_jars(JARS, tmp_path)
    assert "secret" not in str(raised.value)
    assert not list(tmp_path.glob("b-1.jar*"))
    assert held(tmp_path).items() <= CONTENT.items()


def test_a_download_is_quiet_and_gives_files_the_usual_permissions(repository, tmp_path):
    code = f"from graphstar.store.local.jars import *; fetch_jars({JARS}, Path({str(tmp_path)!r}))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""
    (tmp_path / "usual").touch()
    assert (tmp_path / "a-1.jar").stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_stops_a_slow_download(repository, tmp_path, eventually):
    repository.faults = ["slow"]
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from graphstar.store.local.jars import *; "
        f"fetch_jars({[JARS[1]._replace(size=10**9)]}, Path({str(tmp_path)!r}))"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as client:
        try:
            eventually(lambda: repository.sent > 5)
            client.send_signal(signal.SIGINT)
            assert client.wait(10) == -signal.SIGINT
        finally:
            client.kill()
    assert (repository.requests, held(tmp_path)) == (["b-1.jar"], {})


def test_a_download_killed_midway_is_finished_by_the_next(repository, tmp_path, eventually):
    repository.faults = ["stall"]
    expected = ["a-1.jar", "c-1.jar"]
    code = f"from graphstar.store.local.jars import *; fetch_jars({JARS}, Path({str(tmp_path)!r}))"
    with subprocess.Popen([sys.executable, "-c", code]) as client:
        try:
            eventually(lambda: all((tmp_path / name).exists() for name in expected))
            eventually(lambda: any(file.stat().st_size for file in tmp_path.glob("tmp*")))
        finally:
            client.kill()
    assert not (tmp_path / "b-1.jar").exists()
    repository.requests.clear()
    fetch_jars(JARS, tmp_path)
    assert repository.requests == ["b-1.jar"]
    assert held(tmp_path) == CONTENT


def test_racing_downloads_fetch_each_jar_once(repository, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fetch_jars, [JARS] * 4, [tmp_path] * 4))
    assert sorted(repository.requests) == sorted(CONTENT)
    assert held(tmp_path) == CONTENT


@pytest.mark.parametrize("version", RELEASES)
def test_a_manifest_pins_every_jar_under_its_own_name(version):
    jars = manifest(version)
    mirror = "http://user:p%40ss+w@127.0.0.1/maven"
    urls = {jar.url(f"{mirror}/") for jar in jars}
    assert f"{mirror}/org/neo4j/neo4j/{version}/neo4j-{version}.jar" in urls
    assert all(jar.url().startswith("https://") and jar.url().endswith(jar.name) for jar in jars)
    assert len({jar.name for jar in jars}) == len(jars)
    assert all(re.fullmatch("[0-9a-f]{64}", jar.sha256) for jar in jars)
