"""A private Neo4j that graphstar fetches, starts and stops by itself.

Neo4j Community is GPL, so it is downloaded and run as its own process, never shipped or linked.
"""

from graphstar.store.local.server import LocalServer, ServerStatus

__all__ = ["LocalServer", "ServerStatus"]
