"""The list of commands."""

from typing import Annotated

import typer

import graphstar
from graphstar.cli import (
    cluster,
    db,
    demo,
    documents,
    evaluate,
    listing,
    map,
    profiles,
    search,
    topics,
    upkeep,
    watch,
)
from graphstar.cli.options import pass_collection_down

app = typer.Typer(
    help="Keep a changing document collection organised, by star clustering on Neo4j.",
    epilog="Try `graphstar demo`. With no NEO4J_URI, graphstar runs a local Neo4j of its own.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

for command in (
    cluster.cluster,
    documents.add,
    documents.remove,
    listing.stars,
    listing.show,
    listing.status,
    listing.collections,
    watch.watch,
    listing.events,
    search.search,
    profiles.route,
    map.map,
    documents.export,
    listing.cypher,
    upkeep.thresholds,
    upkeep.verify,
    upkeep.rebuild,
    upkeep.drop,
    evaluate.evaluate,
    evaluate.baseline,
    demo.demo,
):
    app.command()(command)
app.add_typer(topics.app, name="topics")
app.add_typer(profiles.app, name="profile")
app.add_typer(db.app, name="db")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"graphstar {graphstar.__version__}")
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    collection: Annotated[
        str | None, typer.Option("--collection", "-c", help="The collection, for any command.")
    ] = None,
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass_collection_down(context, collection)
