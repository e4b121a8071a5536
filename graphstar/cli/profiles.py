"""``graphstar profile`` and ``graphstar route``."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import graphstar
from graphstar.cli.options import (
    LAYOUT,
    Files,
    Format,
    Name,
    Style,
    pass_collection_down,
    with_options,
)
from graphstar.cli.output import Row, print_record, print_rows, say
from graphstar.cli.search import layout_of
from graphstar.filtering.methods import DEFAULT, METHODS
from graphstar.progress import counted, log

app = typer.Typer(no_args_is_help=True)

Profile = Annotated[str, Argument(help="The profile.", metavar="NAME")]
Ids = list[str] | None
JUDGEMENTS = {
    "relevant": Annotated[Ids, Option("--relevant", "-r", metavar="ID", help="Repeatable.")],
    "irrelevant": Annotated[Ids, Option("--irrelevant", "-i", metavar="ID", help="Repeatable.")],
    "source": Annotated[
        list[Path] | None, Option("--from", metavar="FILE", help="Look the ids up here first.")
    ],
    "relevant_file": Annotated[
        list[Path] | None, Option(metavar="FILE", help="Documents that are all relevant.")
    ],
    "irrelevant_file": Annotated[
        list[Path] | None, Option(metavar="FILE", help="Documents that are all irrelevant.")
    ],
}


@app.callback()
def profile(
    context: typer.Context,
    collection: Annotated[str | None, Option("--collection", "-c", hidden=True)] = None,
) -> None:
    """Keep standing interests, which `route` and `watch` match new documents against."""
    pass_collection_down(context, collection)


@app.command()
@with_options(JUDGEMENTS, LAYOUT)
def create(
    name: Profile,
    query: Annotated[
        str | None, Option("--query", "-q", metavar="TEXT", help="What it is about.")
    ] = None,
    method: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(METHODS)}.")] = DEFAULT,
    threshold: Annotated[
        float | None, Option(metavar="S", help="Least similarity, for CENT and CLUS.")
    ] = None,
    collection: Name = "default",
    **options: Any,
) -> None:
    """Make a profile from a query, from judged documents, or from both."""
    with graphstar.open(collection) as held:
        row = held.create_profile(
            name, query, method=method, threshold=threshold, **_given(options)
        )
        _report("Created", row, held)


@app.command()
@with_options(JUDGEMENTS, LAYOUT)
def judge(
    name: Profile,
    forget: Annotated[Ids, Option(metavar="ID", help="Withdraw a judgement. Repeatable.")] = None,
    collection: Name = "default",
    **options: Any,
) -> None:
    """Tell a profile which documents are relevant, and which are not."""
    with graphstar.open(collection) as held:
        _report("Updated", held.judge(name, forget=forget, **_given(options)), held)


@app.command("list")
def list_profiles(style: Style = Format.table, collection: Name = "default") -> None:
    """List the profiles."""
    with graphstar.open(collection) as held:
        rows = held.profiles()
    if not rows:
        log.info("No profiles yet. `graphstar profile create` makes one.")
    print_rows(rows, style)


@app.command()
def show(name: Profile, style: Style = Format.table, collection: Name = "default") -> None:
    """Describe a profile, with its judgements."""
    with graphstar.open(collection) as held:
        row = held.profile(name)
    judgements = row.pop("judgements") if style is Format.table else None
    print_record(row, style)
    if judgements:
        say()
        print_rows(judgements)


@app.command()
def drop(name: Profile, collection: Name = "default") -> None:
    """Delete a profile. The documents stay."""
    with graphstar.open(collection) as held:
        held.drop_profile(name)
        log.info(f"Dropped profile {name!r} from {held.name!r} on {held.server}.")


@with_options(LAYOUT)
def route(
    files: Files,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Do not remember the matches as delivered.")
    ] = False,
    style: Style = Format.table,
    collection: Name = "default",
    **options: Any,
) -> None:
    """Tell which profiles each document matches, and why. Stores no document."""
    with graphstar.open(collection) as held:
        matches = held.route(files, deliver=not dry_run, layout=layout_of(options))
        print_rows((match.row() for match in matches), style, hide=["repeat"])
        if matches or held.profiles():
            repeats = counted(sum(match.repeat for match in matches), "repeat")
            log.info(
                f"{len(matches):,} matched, with {repeats}, in {held.name!r} on {held.server}."
            )
        else:
            log.warning("No profiles yet. `graphstar profile create` makes one.")


def _given(options: dict[str, Any]) -> dict[str, Any]:
    """The judgement options, as the collection's methods take them."""
    return {
        side: [*(options[side] or ()), *(options[f"{side}_file"] or ())]
        for side in ("relevant", "irrelevant")
    } | {"source": options["source"] or None, "layout": layout_of(options)}


def _report(verb: str, row: Row, held: graphstar.Collection) -> None:
    log.info(
        f"{verb} profile {row['name']!r} in {held.name!r} on {held.server}: "
        f"{row['relevant']:,} relevant, {row['irrelevant']:,} irrelevant."
    )
