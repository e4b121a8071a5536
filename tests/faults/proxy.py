"""A loopback proxy for Bolt that cuts the connection, or falls silent, at a chosen commit."""

import itertools
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

COMMIT = bytes.fromhex("0002 b012 0000")  # one chunk, holding a message with no fields
CUT, UNANSWERED, SILENT = "cut", "unanswered", "silent"


@contextmanager
def relaying(uri, inspect):
    """Yield a URI. ``inspect`` is given what the client sends, and may name a fault."""
    target, over = urlsplit(uri), threading.Event()

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            client = self.request
            with suppress(OSError), socket.create_connection((target.hostname, target.port)) as far:
                for end in (client, far):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                while True:
                    source = select.select([client, far], [], [])[0][0]
                    if not (data := source.recv(1 << 16)):
                        return
                    fault = source is client and inspect(data)
                    if fault == UNANSWERED:
                        far.sendall(data)
                        far.recv(1 << 16)
                    if fault == SILENT:  # Both ends still take the connection for open.
                        over.wait()
                    if fault:
                        return
                    (far if source is client else client).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"bolt://127.0.0.1:{proxy.server_address[1]}"
        finally:
            over.set()
            proxy.shutdown()


@contextmanager
def cutting(uri, commit, fault):
    """Yield a URI, and the list of the commits that have met the fault."""
    commits, cuts = itertools.count(), []

    def inspect(data):
        if data == COMMIT and next(commits) == commit:
            cuts.append(commit)
            return fault
        return None

    with relaying(uri, inspect) as relayed:
        yield relayed, cuts
