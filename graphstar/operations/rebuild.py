"""Computing a collection anew, and what other thresholds would then give."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphstar.document import Document
from graphstar.engine.plan import Plan
from graphstar.engine.recount import plan_rebuild, rebuilt_settings, to_embed
from graphstar.errors import InputError
from graphstar.operations.client import Client
from graphstar.operations.refresh import followed_by
from graphstar.pipeline.corpus import Corpus
from graphstar.pipeline.encoding import Embedder
from graphstar.pipeline.settings import VECTORS, Settings
from graphstar.pipeline.sweep import sweep
from graphstar.progress import log
from graphstar.results import Change, ThresholdRow
from graphstar.store.reader import Reader
from graphstar.text.template_learning import SAMPLE, have_changed
from graphstar.topics.tree import Start


def rebuild(
    client: Client, given: dict[str, Any], scheduler: str | None, start: Start = Start.ANEW
) -> Change:
    """Refit under the ``given`` settings, and compute graph, cover and topics anew."""

    def look(stored: Reader) -> tuple[list[Document], Settings]:
        return stored.documents(stored.ids()) if stored.settings.embeds else [], stored.settings

    def work(stored: Reader) -> tuple[Plan, Change]:
        plan = plan_rebuild(given, stored, embedder, scheduler, start)
        if "language" in given:
            plan.change.header = replace(plan.change.header, language_settled=True)
        return plan, replace(plan.change.summary(), changed=[])

    embedder = Embedder(client.encoder, scheduler)
    if client.may_embed():
        documents, former = client.read(look)
        settings = rebuilt_settings(former, given, documents)
        rows = to_embed(former, settings, given, documents)
        embedder.embedded([documents[row] for row in rows], settings)
    return client.write(work)


def relearn_if_due(client: Client, change: Change, scheduler: str | None) -> Change:
    """After a refit or a refresh, refit with other templates if a sample shows a need for them."""

    def look(stored: Reader) -> tuple[list[Document], Settings]:
        if not stored.settings.clean or stored.settings.model == VECTORS:
            return [], stored.settings
        state = client.state(stored)
        living = state.cover.living()
        _, firsts = np.unique(state.digests.buffer[living, 0], return_index=True)
        return stored.documents(state.names(living[firsts[:SAMPLE]])), stored.settings

    sample, settings = client.read(look)
    if not have_changed(sample, settings.analyzer, margin=1 if change.refitted else 2):
        return change
    try:
        later = rebuild(client, {}, scheduler, Start.REVISED)
    except InputError as error:  # such as the edge budget; the update itself has been accepted
        log.warning(f"The collection's templates have changed, and the old ones stay. {error}")
        return change
    log.info("The collection's templates have changed, so its texts were read anew.")
    ids = [place.id for place in change.placements]
    places = client.read(lambda stored: client.state(stored).placements(ids))
    return followed_by(change, replace(later, placements=places))


def thresholds(client: Client) -> list[ThresholdRow]:
    """What a range of thresholds would give. The joins run outside the lock."""

    def look(stored: Reader) -> tuple[Corpus, Settings, float]:
        state, header = client.state(stored), stored.header
        return state.arrays(state.cover.living()).corpus, header.settings, header.threshold

    return sweep(*client.read(look))
