"""``evaluate`` and ``baseline``, which compare the stars with other clustering methods."""

from importlib.util import find_spec
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import graphstar
from graphstar.baselines import METHODS, check
from graphstar.cli import options as shared
from graphstar.cli.options import Files, Format, Limit, Name, Style, pairs, row_limit
from graphstar.cli.output import GROWTH, print_rows, say
from graphstar.errors import InputError
from graphstar.files.writers import check_output
from graphstar.progress import log

if TYPE_CHECKING:
    from graphstar.evaluation.outcome import ExperimentOutcome

NOTE_WIDTH = 96


@shared.with_options(shared.SETTINGS, shared.LAYOUT)
def evaluate(
    experiment: Annotated[
        str,
        Argument(
            help="collection, clustering, stability, satellites, online, filtering, search or all."
        ),
    ],
    files: Files,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Also write an .html report, with plots.")
    ] = None,
    style: Style = Format.table,
    label_field: Annotated[
        str | None, Option(metavar="NAME", help="The column of known labels.")
    ] = None,
    queries: Annotated[Path | None, Option(metavar="FILE", help="For search: the queries.")] = None,
    qrels: Annotated[
        Path | None, Option(metavar="FILE", help="For search: judgements, as TREC qrels.")
    ] = None,
    sample: Annotated[
        int | None, Option(metavar="N", help="The most documents to cluster. [default: 5,000]")
    ] = None,
    **options: Any,
) -> None:
    """Compare stars with other methods, and repeat the paper's experiments, with no database.

    Each file is a collection of its own.
    """
    from graphstar.evaluation import experiments

    if report:
        if report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"Cannot write {report}: the report's name must end in .html.")
        check_output(report, "json")
        if not find_spec("matplotlib"):
            raise InputError("The report needs Matplotlib. Install graphstar[evaluate].")
    found = experiments.evaluate(
        experiment,
        *files,
        label_field=label_field,
        queries=queries,
        qrels=qrels,
        sample=sample,
        **options,
    )
    if style is Format.table:
        for outcome in found.outcomes:
            _print(outcome)
    else:
        print_rows(found.rows(), style)
    if report:
        found.save(report)
        log.info(f"Wrote {report}.")


def baseline(
    method: Annotated[str, Argument(help=f"{', '.join(METHODS)}.")],
    collection: Name = "default",
    method_option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="An option of the method. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write a row for each document.")
    ] = None,
    dendrogram: Annotated[
        Path | None, Option(metavar="FILE", help="Write a linkage method's merges.")
    ] = None,
    style: Style = Format.table,
    limit: Limit = None,
) -> None:
    """Group a stored collection by another method, and list the groups. Nothing is changed."""
    options = pairs(method_option, "--method-option")
    check(method, options)
    check_output(output)
    with graphstar.open(collection) as stored:
        found = stored.baseline(method, dendrogram=dendrogram, **options)
    if output:
        found.export(output)
    print_rows(found.topics(limit=row_limit(limit, style)), style, hide=GROWTH)
    log.info(f"{found!r}.")


def _print(outcome: ExperimentOutcome) -> None:
    for table in outcome.tables:
        say(f"{outcome.title}: {table.title.lower()}\n\n{fill(table.note, NOTE_WIDTH)}\n")
        print_rows({key: _short(value) for key, value in row.items()} for row in table.rows)
        say()
    for finding in outcome.findings:
        say(fill(finding, NOTE_WIDTH))
    say()


def _short(value: Any) -> Any:
    return round(value, 3) if isinstance(value, float) else value
