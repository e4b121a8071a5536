"""A loopback proxy for Bolt that cuts the connection at a chosen commit."""

import itertools
import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

COMMIT = bytes.fromhex("0002 b012 0000")  # one chunk, holding a message with no fields


@contextmanager
def cutting(uri, commit, delivered):
    """Yield a URI and the list of cuts made. If ``delivered``, only the commit's answer is lost."""
    target, commits, cuts = urlsplit(uri), itertools.count(), []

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
                    if source is client and data == COMMIT and next(commits) == commit:
                        cuts.append(commit)
                        if delivered:
                            far.sendall(data)
                            far.recv(1 << 16)
                        return
                    (far if source is client else client).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"bolt://127.0.0.1:{proxy.server_address[1]}", cuts
        finally:
            proxy.shutdown()
