"""A real server through its life. The tests share one, and those that end it come last."""

import ipaddress
import os
import shutil
import signal
import socket
import subprocess
import sys
from types import SimpleNamespace

import neo4j
import psutil
import pytest
from typer.testing import CliRunner

from graphstar.cli.db import app
from graphstar.errors import ServerError
from graphstar.store.local import LocalServer, startup
from graphstar.store.local.folder import ServerFolder
from graphstar.store.local.processes import has_ended
from graphstar.store.local.releases import RELEASES, SETTING

START = "from graphstar.store.local import LocalServer; print(LocalServer().start().uri)"


def python(code, home):
    environment = os.environ | {"GRAPHSTAR_HOME": str(home)}
    return subprocess.Popen(
        [sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, text=True
    )


def connect(address, password=None):
    auth = address.username, password or address.password
    return neo4j.GraphDatabase.driver(address.uri, auth=auth)


def query(address, statement):
    with connect(address) as driver:
        return [row[0] for row in driver.execute_query(statement).records]


def kill(pid):
    process = psutil.Process(pid)
    process.kill()
    assert has_ended(process, within=60)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """A server that three first commands raced to start, in a folder with an awkward name."""
    home = tmp_path_factory.mktemp("lifetime") / "Zoë's $data"
    server = LocalServer(home / "neo4j")
    try:
        uris = [client.communicate()[0].strip() for client in [python(START, home) for _ in "abc"]]
        yield SimpleNamespace(
            server=server, home=home, folder=ServerFolder(home / "neo4j"), uris=uris
        )
    finally:
        server.stop()


def test_racing_first_commands_share_one_server(local, eventually):
    assert local.uris == [local.server.status().address.uri] * 3
    record = local.folder.read()

    def started_for_folder():
        everything = psutil.process_iter(["cmdline"])
        return {p.pid for p in everything if local.folder.argument in (p.info["cmdline"] or [])}

    eventually(lambda: started_for_folder() == {record.pid, record.supervisor})


def test_it_takes_its_password_and_no_other(local):
    address = local.server.start()
    assert query(address, "RETURN 1") == [1]
    with connect(address, "neo4j") as driver, pytest.raises(neo4j.exceptions.AuthError):
        driver.verify_connectivity()


def test_the_password_is_private(local):
    password, folder = local.server.start().password, local.folder
    assert len(password) >= 32
    assert folder.path.stat().st_mode & 0o777 == 0o700
    for file in [folder.password, folder.path / "data/dbms/auth.ini"]:
        assert file.stat().st_mode & 0o777 == 0o600
    files = [file for file in folder.path.rglob("*") if file.is_file()]
    assert [file for file in files if password.encode() in file.read_bytes()] == [folder.password]
    process = psutil.Process(folder.read().pid)
    assert password not in repr([process.cmdline(), process.environ(), local.server.status()])


def test_its_only_sockets_are_bolt_on_loopback(local):
    address, record = local.server.start(), local.folder.read()
    links = psutil.Process(record.pid).net_connections("inet")
    assert [link.status for link in links].count(psutil.CONN_LISTEN) == 1
    for link in links:
        host = ipaddress.ip_address(link.laddr.ip)
        assert (getattr(host, "ipv4_mapped", None) or host).is_loopback
        assert (link.type, link.laddr.port) == (socket.SOCK_STREAM, record.port)
    reporting = "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(usage_report|fleet).*enabled'"
    assert set(query(address, f"{reporting} RETURN value")) == {"false"}


def test_finding_it_running_imports_nothing_heavy(local):
    local.server.start()
    # The pulse stands in for the supervisor's own, which a busy machine may delay.
    code = (
        "import sys; from graphstar.store.local import LocalServer; server = LocalServer(); "
        "server._folder.pulse(); server.start(); print(*sys.modules)"
    )
    modules = set(python(code, local.home).communicate()[0].split())
    assert "graphstar.store.local" in modules
    assert not modules & {"psutil", "filelock", "requests", "subprocess", "numpy", "neo4j"}


def test_the_supervisor_keeps_the_pulse(local, eventually):
    local.server.start()
    os.utime(local.folder.path / "server.json", (0, 0))
    eventually(local.folder.answering)


def test_another_version_is_refused_while_it_runs(local, monkeypatch):
    local.server.start()
    monkeypatch.setenv(SETTING, next(v for v in RELEASES if v != local.folder.read().neo4j))
    with pytest.raises(ServerError, match="graphstar db stop"):
        local.server.start()


def test_after_sigkill_the_next_start_recovers_on_the_same_port(local):
    before = local.server.start()
    query(before, "CREATE (:Kept {n: 7})")
    os.kill(pid := local.folder.read().pid, signal.SIGKILL)
    assert local.server.start() == before
    assert local.folder.read().pid != pid
    assert query(before, "MATCH (k:Kept) RETURN k.n") == [7]


def test_it_is_adopted_if_its_supervisor_dies_and_stops_only_once_idle(local, monkeypatch):
    address, before = local.server.start(keep=True), local.folder.read()
    server = psutil.Process(before.pid)
    kill(before.supervisor)
    monkeypatch.setattr(startup, "IDLE_SECONDS", 0.5)
    adopted = startup.start_up(local.folder)
    assert adopted.pid == before.pid
    assert adopted.supervisor != before.supervisor

    def stays_up():
        return not has_ended(server, within=2) and local.server.status().running

    assert stays_up(), "it is kept"
    with connect(address) as driver:
        driver.verify_connectivity()
        local.folder.keep.unlink()
        assert stays_up(), "it has a client"
    assert has_ended(server, within=60)
    assert "Stopped." in local.folder.output.read_text()


def test_the_db_commands_and_a_port_that_was_taken(local, monkeypatch):
    def db(command):
        result = CliRunner().invoke(app, [command], catch_exceptions=False)
        assert result.exit_code == 0
        return result.output

    monkeypatch.setenv("GRAPHSTAR_HOME", str(local.home))
    local.server.stop()
    assert "not running" in db("status")
    with socket.create_server(("127.0.0.1", port := local.folder.read().port)):
        said = db("start")
    address = local.server.start()
    assert local.folder.read().port != port
    assert query(address, "RETURN 1") == [1]
    assert all(part in said for part in [address.uri, str(local.folder.password), "db stop"])
    assert address.password not in said
    assert db("status") == said
    server = psutil.Process(local.folder.read().pid)
    assert "Stopped" in db("stop")
    assert has_ended(server, within=0.01)
    assert "Stopped." in local.folder.output.read_text()
    assert "not running" in db("stop")


def test_a_database_that_cannot_be_opened_fails_the_start(local):
    local.server.stop()
    shutil.rmtree(local.folder.path / "data/transactions/neo4j")
    with pytest.raises(ServerError, match=r"did not start .*The database has failed.*debug\.log"):
        local.server.start()
    assert not local.server.status().running
    assert "logs are missing" in (local.folder.path / "logs/debug.log").read_text()


def test_it_survives_a_kill_while_creating_its_store_and_ends_when_its_folder_is_gone(
    tmp_path, eventually, request
):
    folder, server = ServerFolder(tmp_path / "neo4j"), LocalServer(tmp_path / "neo4j")
    request.addfinalizer(server.stop)
    metadata = folder.path / "data/databases/system/neostore"
    with python(START, tmp_path) as client:
        eventually(metadata.exists)
        kill(folder.read().pid)
    assert client.returncode == 1
    metadata.write_bytes(b"")  # as the least lucky moment leaves it
    assert query(server.start(keep=True), "CREATE () RETURN 1") == [1]

    record = folder.read()
    processes = [psutil.Process(record.pid), psutil.Process(record.supervisor)]
    shutil.rmtree(folder.path.rename(tmp_path / "deleted"), ignore_errors=True)
    assert all(has_ended(process, within=60) for process in processes)
    assert not folder.path.exists()
