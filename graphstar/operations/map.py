"""Drawing a collection, or the hits of a query."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import Any

import numpy as np

from graphstar.engine.hits import cluster_hits
from graphstar.engine.state import State
from graphstar.errors import InputError
from graphstar.interface import option
from graphstar.map import Map, check_path, draw
from graphstar.map.captions import characters_used
from graphstar.map.scene import Scene, compose
from graphstar.map.selection import select
from graphstar.map.source import Source
from graphstar.operations.client import Client
from graphstar.operations.search import search
from graphstar.progress import log
from graphstar.store.reader import Reader

HITS = 300


def draw_map(
    client: Client, output: str | PathLike[str] | None, query: Any, text: bool, limit: int | None
) -> Map:
    """The map, which is laid out and written once it has been read."""
    if output is not None:
        check_path(output)
    if query is None:
        if limit is not None:
            raise InputError(
                f"{option('limit')} counts the hits of a query. Give {option('query')} too."
            )
        lay_out = client.compute(lambda stored: _gather(client.state(stored), stored))
        drawn = Map(lay_out(client.name, text))
    else:
        hits = search(client, query, None, HITS if limit is None else limit, {})
        if not hits:
            log.warning("No document matches.")
        title = f"“{query}”" if isinstance(query, str) else "Hits"
        clustering = client.preview(lambda stored: cluster_hits(client.state(stored), hits))
        drawn = draw(clustering, text, f"{title} in {client.name}")
    if output is not None:
        drawn.save(output)
    return drawn


def _gather(state: State, stored: Reader) -> Callable[[str, bool], Scene]:
    """Copy all that a map needs, and return what lays it out."""
    living = state.cover.living()
    # Rows are in order of arrival, which must not show in the picture.
    living = living[np.argsort(state.hashes.buffer[living])]
    place = np.zeros(living.max(initial=0) + 1, np.int64)
    place[living] = np.arange(len(living))
    cover = state.cover.marks(living)
    source = Source(
        state.topics(living),
        place[cover.home],
        cover.similarity,
        stored.labels,
        lambda rows: state.vectors(living[rows]),
        lambda rows: stored.excerpts(state.names(living[rows]), characters_used(len(rows))),
        state.settings.analyzer,
        state.vocabulary,
    )
    return partial(compose, source, select(source))
