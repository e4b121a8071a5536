"""The local server's disk fills during an update, and is freed before or after the server stops."""

import json
import os
import resource
import secrets
import shutil
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

import graphstar
from graphstar.store.local import LocalServer

PATIENCE = 120
EVERY_ORDER = bool(os.environ.get("GRAPHSTAR_FAULT_ROUNDS"))
# Unless it is held up, the supervisor ends a failed server before anything else can.
QUICK = ("held", "free stop fill refused free")
OTHERS = [
    ("held", "stop refused free"),
    ("held", "kill free"),
    ("held", "free kill"),
    ("held", "free resume ended"),
    ("watching", "stop free"),
    ("watching", "free stop"),
    ("watching", "ended refused free"),
    ("watching", "ended free terminate"),
]


def log_size(home):
    [log] = home.glob("neo4j/data/transactions/neo4j/neostore.transaction.db.*")
    return log.stat().st_size


class SmallDisk:
    """A file system of its own, which a file of ballast fills."""

    def __init__(self, path):
        self.path = path

    def fill(self, but=0, server=None):
        with (self.path / "ballast").open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(self.path).free - but)

    def free(self):
        (self.path / "ballast").unlink()

    def command(self, *words):
        return [sys.executable, "-m", "graphstar", *words]


class SizeLimit:
    """Where mounting is not allowed: a limit on the size of files tears the log in the same way."""

    def __init__(self, path):
        self.path, self.is_full, self.server = path, False, None

    def fill(self, but=0, server=None):
        self.is_full, self.server = True, server
        if server:
            self._limit(log_size(self.path) + but)

    def free(self):
        self.is_full = False
        if self.server:
            self._limit(resource.RLIM_INFINITY)

    def command(self, *words):
        limited = ["sh", "-c", 'ulimit -f 0 && exec "$@"', "sh"] if self.is_full else []
        return [*limited, sys.executable, "-m", "graphstar", *words]

    def _limit(self, size):
        with suppress(psutil.NoSuchProcess):
            self.server.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.fixture(params=["mounted if allowed", "limited"] if EVERY_ORDER else ["mounted if allowed"])
def disk(request, tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("GRAPHSTAR_HOME", str(home))
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", home]
    if request.param != "limited" and shutil.which("mount"):
        subprocess.run(mount, capture_output=True)
    if mounted := home.is_mount():
        request.addfinalizer(lambda: subprocess.run(["umount", "--lazy", home], check=True))
    yield SmallDisk(home) if mounted else SizeLimit(home)
    LocalServer().stop()


def notes(numbers):
    """Random words make each note take room in the log."""
    subjects = "oil price barrel crude", "wheat harvest grain farm"
    return [
        {"id": f"n{n:03}", "text": f"{subjects[n % 2]} word{n}", "padding": secrets.token_hex(2000)}
        for n in numbers
    ]


class Accident:
    """A server whose disk fills. The steps of an order are its methods."""

    def __init__(self, disk):
        self.disk, self.server = disk, psutil.Process(LocalServer().status().pid)
        self.supervisor = self.server.parent()
        self.fill, self.free, self.resume = disk.fill, disk.free, self.supervisor.resume

    def run(self, *words):
        command = self.disk.command(*words)
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)

    def refused(self):
        done = self.run("status")
        assert done.returncode == 1
        assert f"The disk that holds {self.disk.path / 'neo4j'} is full" in done.stderr

    def stop(self):
        self._dismiss_supervisor()
        torn = log_size(self.disk.path)
        done = self.run("db", "stop")
        assert done.returncode == 0, done.stderr
        # Whether bytes behind the torn ones ruin the log is a matter of luck.
        assert log_size(self.disk.path) == torn

    def kill(self):
        self._dismiss_supervisor()
        self.server.kill()

    def terminate(self):
        """As the system does when it shuts down."""
        with suppress(psutil.NoSuchProcess):
            self.server.terminate()

    def ended(self):
        self.server.wait(PATIENCE)

    def _dismiss_supervisor(self):
        with suppress(psutil.NoSuchProcess):
            if self.supervisor.status() == psutil.STATUS_STOPPED:
                self.supervisor.kill()


@pytest.mark.parametrize(("supervisor", "order"), [QUICK, *OTHERS] if EVERY_ORDER else [QUICK])
def test_what_was_acknowledged_comes_back(supervisor, order, disk, tmp_path, request):
    def add(accident, numbers):
        (file := tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, notes(numbers))))
        return accident.run("add", str(file))

    LocalServer().start()
    accident = Accident(disk)
    request.addfinalizer(accident._dismiss_supervisor)
    for numbers in range(100), range(100, 120):
        assert add(accident, numbers).returncode == 0
    with graphstar.open() as collection:
        acknowledged = collection.export()

    if supervisor == "held":
        accident.supervisor.suspend()
    disk.fill(but=40_000, server=accident.server)
    failed = add(accident, range(120, 140))
    assert failed.returncode == 1
    assert f"The disk that holds {disk.path / 'neo4j'} is full" in failed.stderr
    for step in order.split():
        getattr(accident, step)()

    with graphstar.open() as collection:
        assert collection.export() == acknowledged
        assert collection.verify().ok
        assert len(collection.add(notes(range(120, 140))).added) == 20
        assert collection.verify().ok
