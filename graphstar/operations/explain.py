"""Why a document stands where it does."""

import re
from typing import cast

from graphstar.core.satellites import expected, lower_bound
from graphstar.operations.arguments import no_document
from graphstar.pipeline.rows import document_row, headline
from graphstar.results import ExplainedRow, Row
from graphstar.store.header import Header
from graphstar.store.nodes import to_document, to_placement
from graphstar.store.reader import Reader
from graphstar.topics.labels import shared_terms

NEAREST = 5
_CLASH = re.compile("(user_)*(memberships|nearest|copies)")


def show(stored: Reader, key: str) -> ExplainedRow:
    """A document's row, with its stars, its nearest neighbours and its copies."""
    node = next(stored.nodes([key]), None)
    if node is None:
        raise no_document(key, stored)
    document, place = to_document(node), to_placement(node)
    around = stored.surroundings(key, NEAREST)
    stars = sorted(around["stars"], key=lambda star: (-star["similarity"], star["star"]))
    wanted = {star["star"] for star in stars} | {near["id"] for near in around["nearest"]}
    others = {other.id: other for other in stored.documents(sorted(wanted))}
    analyzer = stored.header.settings.analyzer

    def about(other: str) -> Row:
        shared = shared_terms(document, others[other], analyzer, stored.vocabulary)
        return {"shared": shared, "title": headline(others[other].title, others[other].text)}

    label = stored.labels([place.topic]).get(place.topic, "")
    names = sorted(star["star"] for star in stars)
    row = document_row(document, place, names, label)
    explained = {f"user_{n}" if _CLASH.fullmatch(n) else n: value for n, value in row.items()} | {
        "memberships": [
            {name: star[name] for name in ("star", "size", "similarity")}
            | _fellowship(star, stored.header, place.center)
            | about(star["star"])
            for star in stars
        ],
        "nearest": [{"id": near["id"]} | near | about(near["id"]) for near in around["nearest"]],
        "copies": sorted(around["copies"]),
    }
    return cast(ExplainedRow, explained)


def _fellowship(star: Row, header: Header, center: bool) -> Row:
    fellows, own = star["fellows"], star["similarity"]
    if center or not fellows or header.measure != "cosine":
        return {"expected": None, "at_least": None}
    total = sum(copies * expected(own, theirs, header.threshold) for theirs, copies in fellows)
    least = min(lower_bound(own, theirs) for theirs, _ in fellows)
    return {
        "expected": round(total / sum(copies for _, copies in fellows), 4),
        "at_least": round(least, 4) if least > 0 else None,
    }
