"""``graphstar watch`` as a real process, and the files that it follows."""

import json
import queue
import signal
import subprocess
import sys
import threading

PATIENCE = 90  # seconds, after which a test calls it a hang


def lines(records):
    return "".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in records)


def append(path, records):
    with path.open("a", encoding="utf-8") as file:
        file.write(lines(records))


def notes(numbers, **fields):
    """Records ``n0``, ``n1``… on two subjects."""
    subjects = "oil price barrel crude", "wheat harvest grain farm"
    return [{"id": f"n{n}", "text": f"{subjects[n % 2]} word{n}"} | fields for n in numbers]


def names(numbers):
    return [f"n{number}" for number in numbers]


class Watch:
    def __init__(self, name, *arguments, style="jsonl", seconds=0.05):
        options = "-c", name, "--format", style, "--batch-seconds", seconds
        self.process = subprocess.Popen(
            [sys.executable, "-m", "graphstar", "watch", *map(str, options + arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self.output, self.messages = _queued(self.process.stdout), _queued(self.process.stderr)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()

    def send(self, text):
        self.process.stdin.write(text)
        self.process.stdin.flush()

    def rows(self, count):
        """The next rows of documents, passing over events."""
        rows = []
        while len(rows) < count:
            line = self.output.get(timeout=PATIENCE)
            assert line is not None, "".join(_rest(self.messages))
            if "event" not in (row := json.loads(line)):
                rows.append(row)
        return rows

    def ids(self, count):
        return [row["id"] for row in self.rows(count)]

    def says(self, words):
        """Wait for a message."""
        earlier = []
        while (line := self.messages.get(timeout=PATIENCE)) is not None:
            if words in line:
                return line
            earlier.append(line)
        raise AssertionError(f"{words!r} is not among {earlier}")

    def interrupt(self, number=signal.SIGINT):
        self.process.send_signal(number)
        return self.process.wait(PATIENCE)

    def finish(self):
        """End the input; return the exit status, and the output and messages not yet taken."""
        self.process.stdin.close()
        return self.process.wait(PATIENCE), _rest(self.output), "".join(_rest(self.messages))


def _queued(stream):
    found = queue.Queue()

    def pump():
        with stream:
            for line in stream:
                found.put(line)
        found.put(None)

    threading.Thread(target=pump, daemon=True).start()
    return found


def _rest(found):
    return list(iter(lambda: found.get(timeout=PATIENCE), None))
