"""What only a real process shows: imports, pipes, signals and compilation."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from graphstar.cli.compiling import MESSAGE

GRAPHSTAR = [sys.executable, "-m", "graphstar"]
HEAVY = {"numba", "scipy", "pandas", "sklearn", "pyarrow", "networkx"}

LOADED = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from graphstar.cli import main
main()
"""

TWO_KERNELS = """
import sys
from contextlib import suppress
from graphstar.cli import main
with suppress(SystemExit):
    main()
import numpy as np
from graphstar.core.similarity import measure_pair
measure_pair(1.0, 1.0, 1.0, 0), measure_pair(1.0, 1.0, 1.0, np.int32(0))
"""


@pytest.mark.parametrize("command", ["--help", "status", "stars", "topics", "show n003"])
def test_reading_loads_nothing_heavy(stored, command):
    arguments = [sys.executable, "-c", LOADED, *stored, *command.split()]
    loaded = set(subprocess.run(arguments, capture_output=True, check=True).stderr.decode().split())
    assert "typer" in loaded
    assert not loaded & (HEAVY | {"neo4j", "numpy", "rich"} if command == "--help" else HEAVY)


def test_compilation_is_announced_once_and_only_when_it_happens(tmp_path):
    def messages():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        arguments = [sys.executable, "-c", TWO_KERNELS, "--version"]
        return subprocess.run(arguments, env=environment, capture_output=True, check=True).stderr

    assert messages().decode().splitlines() == [MESSAGE]
    assert messages() == b""


def test_a_closed_pipe_is_quiet(stored):
    with subprocess.Popen([*GRAPHSTAR, "export", *stored], stdout=PIPE, stderr=PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*GRAPHSTAR, "cypher"], stdout=full, stderr=PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: [Errno 28] No space left on device.\n")


def test_ctrl_c_is_quiet_and_adds_nothing(fresh, example, collection):
    with subprocess.Popen(
        [*GRAPHSTAR, "add", "-", *fresh],
        stdin=PIPE,
        stderr=PIPE,
        # A test run that was started in the background would pass on its deafness to the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        # More than a pipe holds, so the command is reading by the time this returns.
        process.stdin.write(example.read_bytes() * 20)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 130)
    assert collection.name not in {row["name"] for row in collection.collections()}
