"""Computing a collection anew, and what other thresholds would then give."""

from dataclasses import replace
from typing import Any

from graphstar.document import Document
from graphstar.engine.rebuilding import Survey, rehearse_rebuild, template_sample
from graphstar.engine.rehearsal import Rehearsal
from graphstar.engine.state import State
from graphstar.errors import InputError
from graphstar.operations.big_work import Job
from graphstar.operations.client import Client
from graphstar.operations.refresh import followed_by
from graphstar.parallel import in_background
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.encoding import Embedder
from graphstar.pipeline.settings import VECTORS, Settings
from graphstar.pipeline.sweep import sweep
from graphstar.progress import log
from graphstar.results import Change, ThresholdRow
from graphstar.store.header import Header
from graphstar.store.properties import Properties
from graphstar.store.reader import Reader
from graphstar.text.template_learning import have_changed
from graphstar.topics.tree import Start


def rebuild(
    client: Client,
    given: dict[str, Any],
    scheduler: str | None,
    start: Start = Start.ANEW,
    *,
    settles: bool = True,
) -> Change:
    """Refit under the ``given`` settings, compute everything anew, and write what differs.

    A language that is given ``settles`` the matter, unless it was only detected.
    """
    embedder = Embedder(client.encoder, scheduler)

    def survey(worker: Client) -> tuple[Header, list[Properties], State, list[str] | None]:
        found = worker.read(Survey.read)
        return found.header, found.loose_groups(), *found.state()

    def rehearse(worker: Client) -> Rehearsal:
        header, arrays = worker.read(lambda stored: (stored.header, stored.arrays()))
        surveyed = in_background(lambda: survey(worker))  # The server does most of that.
        stored = worker.store.unlocked(header)
        rehearsal = rehearse_rebuild(arrays, given, stored, embedder, scheduler, start)
        if settles and "language" in given:
            rehearsal.change.header = replace(rehearsal.change.header, language_settled=True)
        header, loose, state, rehearsal.damaged = surveyed()
        rehearsal.change.topics += loose
        worker.held().keep(state, header)
        return rehearsal

    try:
        change = Job(rehearse).run(client)
    except BaseException:
        client.forget()  # Its state may have the stored edges, which nothing has checked yet.
        raise
    assert change is not None
    return replace(change, changed=[])


def relearn_if_due(client: Client, change: Change, scheduler: str | None) -> Change:
    """After a refit or a refresh, refit with other templates if a sample shows a need for them."""

    def look(stored: Reader) -> tuple[list[Document], Settings]:
        if not stored.settings.clean or stored.settings.model == VECTORS:
            return [], stored.settings
        state = client.state(stored)
        living = state.cover.living()
        sample = template_sample(state.names(living), state.digests.buffer[living, 0], stored)
        return sample, stored.settings

    sample, settings = client.preview(look)
    if not have_changed(sample, settings.analyzer, margin=1 if change.refitted else 2):
        return change
    try:
        later = rebuild(client, {}, scheduler, Start.REVISED)
    except InputError as error:  # such as the edge budget; the update itself has been accepted
        log.warning(f"The collection's templates have changed, and the old ones stay. {error}")
        return change
    log.info("The collection's templates have changed, so its texts were read anew.")
    return followed_by(client, change, later)


def thresholds(client: Client) -> list[ThresholdRow]:
    """What a range of thresholds would give. The joins hold up nobody."""

    def look(stored: Reader) -> tuple[Corpus, Settings, float]:
        state, header = client.state(stored), stored.header
        return state.arrays(state.cover.living()).corpus, header.settings, header.threshold

    return sweep(*client.preview(look))
