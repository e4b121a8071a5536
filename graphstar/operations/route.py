"""Telling which profiles documents match."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from graphstar.document import Document
from graphstar.engine.comparison import unstored
from graphstar.engine.plan import Plan
from graphstar.engine.routing import Incoming, Routed, Router
from graphstar.engine.state import State
from graphstar.files.layout import Layout
from graphstar.operations.client import Client
from graphstar.operations.embedding import embed_ahead
from graphstar.operations.profiles import outdated
from graphstar.parallel import spans
from graphstar.pipeline.encoding import Embedder
from graphstar.progress import log, progress
from graphstar.results import Match
from graphstar.store.changeset import ChangeSet
from graphstar.store.header import Header
from graphstar.store.profiles import Profile, ProfileChange, space_of
from graphstar.store.reader import Reader

DOCUMENTS_AT_ONCE = 1000

_routers: WeakKeyDictionary[Client, Router] = WeakKeyDictionary()


def route(client: Client, source: Any, layout: Layout | None, deliver: bool) -> list[Match]:
    """The matches, in the order of the input and then by the profile's name."""
    documents, matches = client.read_documents(source, layout), []
    # A dry run remembers its own matches from batch to batch, and no longer.
    unsent: list[ProfileChange] = []
    with progress("Routing", len(documents)) as advance:
        for span in spans(len(documents), DOCUMENTS_AT_ONCE):
            if (routed := _route(client, documents[span], unsent, deliver)) is None:
                break
            matches += routed.matches
            unsent += [] if deliver else routed.changes
            advance(len(documents[span]))
    return matches


def deliver_with(
    client: Client,
    change: ChangeSet,
    state: State,
    documents: Sequence[Document],
    stored: Reader,
    embedder: Embedder,
    unsent: Sequence[ProfileChange] = (),
) -> list[Match]:
    """Route documents, and add their deliveries to ``change``, so that both are committed as one.

    ``state`` shows the collection after the change, and ``stored`` shows it before. The change may
    be thrown away. It must not touch profiles yet, and its header must have a token of its own.
    ``unsent`` are changes that were not committed, and whose matches count as delivered.
    """
    if not (documents and (profiles := _usable(client, stored, change.header))):
        return []
    batch = Incoming(state, change.header, documents, embedder)
    routed = _routers.setdefault(client, Router()).route(batch, profiles, stored, unsent)
    change.profiles += routed.changes
    return routed.matches


def _route(
    client: Client, documents: list[Document], unsent: list[ProfileChange], deliver: bool
) -> Routed | None:
    """One batch's matches, or ``None`` if there are no profiles."""

    def lacking(stored: Reader) -> list[Document]:
        wanted = _usable(client, stored, stored.header)
        return unstored(client.state(stored), documents) if wanted else []

    def plan(stored: Reader) -> tuple[Plan | None, Routed | None]:
        if not _usable(client, stored, stored.header):
            return None, None
        state, change = client.state(stored), ChangeSet(stored.header.after_profile_change())
        matches = deliver_with(client, change, state, documents, stored, embedder, unsent)
        wanted = Plan(change, state) if deliver and change.profiles else None
        return wanted, Routed(matches, change.profiles)

    embedder = embed_ahead(client, lacking)
    return client.write(plan, ahead=True) if deliver else client.compute(plan)[1]


def _usable(client: Client, stored: Reader, header: Header) -> list[Profile]:
    profiles = []
    for profile in stored.profiles().values():
        if profile.space == space_of(header):
            profiles.append(profile)
        elif profile.judged_token not in client.warned:
            client.warned.add(profile.judged_token)
            log.warning(outdated(profile))
    return profiles
