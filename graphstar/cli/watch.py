"""``watch``."""

import signal
import threading
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import graphstar
from graphstar.cli import options as shared
from graphstar.cli.options import Format, Name, Refit, Style, Yes, asking
from graphstar.cli.output import cell, print_rows, say
from graphstar.files.cells import write_cell
from graphstar.progress import counted, log

if TYPE_CHECKING:
    from graphstar.results import Batch, Event, WatchRow

PHRASES = {
    "born": "{topic}{label} is born",
    "split": "{topic}{label} splits from topic {other}",
    "merged": "{topic} merges into topic {other}{label}",
    "ended": "{topic}{label} ends",
}


@shared.with_options(
    shared.SETTINGS,
    {k: v for k, v in shared.LAYOUT.items() if k not in ("vectors", "sheet", "header")},
)
def watch(
    file: Annotated[Path, Argument(help="JSON Lines, or a text on each line; - is stdin.")] = Path(
        "-"
    ),
    collection: Name = "default",
    batch_size: Annotated[int, Option(metavar="N", help="Commit after this many documents.")] = 100,
    batch_seconds: Annotated[
        float, Option(metavar="S", help="Commit at the latest after this long.")
    ] = 0.5,
    window: Annotated[
        str | None,
        Option(metavar="SPAN", help="Expire what is this much older than the newest: 7d."),
    ] = None,
    yes: Yes = False,
    follow: Annotated[bool, Option(help="At the end of a file, wait for more.")] = True,
    refit: Refit = True,
    style: Style = Format.table,
    **options: Any,
) -> None:
    """Follow stdin or a growing file, adding its lines.

    Prints each document's star, topic and profiles once it is committed, and what happens to
    topics. A file is resumed where the last watch stopped. Ctrl-C commits what has been read,
    then stops.
    """
    stop, count = threading.Event(), 0

    def finish(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)

    with graphstar.open(collection) as target:
        batches = target.watch(
            file,
            batch_size=batch_size,
            batch_seconds=batch_seconds,
            window=window,
            confirm=asking(yes),
            follow=follow,
            refit=refit,
            stop=stop,
            **options,
        )
        # Not earlier, so that Ctrl-C still ends the question about the window.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, finish)
        for batch in batches:
            _print(batch, style, first=not count)
            count += len(batch.rows)
    log.info(f"Stopped after {counted(count, 'document')}.")


def _print(batch: Batch, style: Format, first: bool) -> None:
    events = [event for event in batch.events if event.kind != "first"]
    if style is Format.jsonl:
        print_rows([*batch.rows, *({"event": e.kind} | asdict(e) for e in events)], style)
    elif style is Format.table:
        if lines := [*map(_line, batch.rows), *map(_sentence, events)]:
            say("\n".join(lines))
    else:
        header = [{name: name for name in row} for row in batch.rows[:first]]
        for row in [*header, *batch.rows]:
            say(",".join(write_cell(name, value) for name, value in row.items()))
        for event in events:
            log.info(_sentence(event))
    if batch.expired:
        log.info(f"Expired {counted(len(batch.expired), 'document')}.")


def _line(row: WatchRow) -> str:
    parts = [
        cell(row["id"]),
        f"star {cell(row['star'])}",
        f"topic {row['topic']} ({cell(row['label'])})",
    ]
    if row["novelty"] is not None:
        parts.append(f"first of its story, novelty {row['novelty']:.2f}")
    for match in row["profiles"]:
        repeat = f", repeats {cell(match['repeats'])}" if match["repeat"] else ""
        details = f"{match['score']:.2f}, {cell(match['reason'])}{repeat}"
        parts.append(f"matches {cell(match['profile'])} ({details})")
    return "  ".join(parts)


def _sentence(event: Event) -> str:
    label = f" ({cell(event.label)})" if event.label else ""
    cause = ", in a refit" if event.refit else ""
    phrase = PHRASES[event.kind].format(topic=event.topic, label=label, other=event.other)
    return f"* Topic {phrase}{cause}."
