"""``graphstar db``: the local server."""

import os
from typing import TYPE_CHECKING

import typer

from graphstar.progress import log

if TYPE_CHECKING:
    from graphstar.store.local import LocalServer

app = typer.Typer(
    help="Control the local Neo4j, which graphstar uses when NEO4J_URI is not set.",
    no_args_is_help=True,
)


@app.command()
def start() -> None:
    """Start the local server and keep it up until `db stop`. Says how to connect."""
    server = _server()
    server.start(keep=True)
    _describe(server)


@app.command()
def stop() -> None:
    """Stop the local server. Its data stays, and the next command starts it again."""
    server = _server()
    was_running = server.status().running
    server.stop()
    typer.echo("Stopped the local Neo4j." if was_running else "The local Neo4j is not running.")


@app.command()
def status() -> None:
    """Say whether the local server is running, and how to connect."""
    _describe(_server())


def _server() -> LocalServer:
    from graphstar.store.local import LocalServer

    if os.environ.get("NEO4J_URI"):
        log.warning("NEO4J_URI is set, so other commands use that server, not the local one.")
    return LocalServer()


def _describe(server: LocalServer) -> None:
    state = server.status()
    if state.address is None:
        typer.echo("The local Neo4j is not running. Commands start it when they need it.")
        typer.echo(f"  folder    {state.folder}")
        return
    until = "half an hour without use" if state.stops_when_idle else "`graphstar db stop`"
    typer.echo(
        f"The local Neo4j is running, until {until}.\n"
        f"  uri       {state.address.uri}\n"
        f"  username  {state.address.username}\n"
        f"  password  in {state.password_file}\n"
        f"  folder    {state.folder}\n"
        f"  process   {state.pid} (Neo4j {state.neo4j_version}, Java {state.java_version})\n"
        f"Connect with any Neo4j client: cypher-shell -a {state.address.uri} "
        f"-u {state.address.username}"
    )
