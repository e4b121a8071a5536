"""Runs a command through ``main`` in this process, as if from a shell."""

import gc
import io
import json
import sys
from dataclasses import dataclass

import pytest

from graphstar.cli import main
from graphstar.progress import log


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


class Stream(io.TextIOWrapper):
    def __init__(self, buffer, terminal=False):
        super().__init__(buffer, "utf-8", write_through=True)
        self.terminal = terminal

    def isatty(self):
        return self.terminal


def invoke(*arguments, stdin="", typed=None, columns=None, merged=False):
    """``columns`` makes stdout a terminal, ``typed`` stdin; ``merged`` sends stderr to stdout."""
    out = io.BytesIO()
    err = out if merged else io.BytesIO()
    streams = {
        "stdin": Stream(io.BufferedReader(io.BytesIO((typed or stdin).encode())), bool(typed)),
        "stdout": Stream(out, bool(columns)),
        "stderr": Stream(err),
    }
    level, collecting = log.level, gc.get_threshold()
    with pytest.MonkeyPatch.context() as patch:
        for name, stream in streams.items():
            patch.setattr(sys, name, stream)
        patch.setattr(sys, "argv", ["graphstar", *map(str, arguments)])
        patch.setenv("COLUMNS", str(columns or 80))
        # What main sets up for its whole process must not reach other tests.
        patch.setattr(log, "handlers", [])
        patch.setattr(log, "propagate", log.propagate)
        try:
            with pytest.raises(SystemExit) as end:
                main()
        finally:
            log.setLevel(level)
            gc.set_threshold(*collecting)
            gc.unfreeze()
    return Outcome(end.value.code, out.getvalue().decode(), err.getvalue().decode())


def run(*arguments, **options):
    """A command that must succeed."""
    outcome = invoke(*arguments, **options)
    assert outcome.status == 0, outcome.err
    return outcome


def refusal(*arguments, **options):
    """The message of a command that must fail briefly, and print no data."""
    outcome = invoke(*arguments, **options)
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.count("Error: ") == 1
    assert outcome.err.count("\n") <= 3
    return outcome.err


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)
