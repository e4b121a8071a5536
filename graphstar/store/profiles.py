"""A profile's node, and a change to it."""

from dataclasses import dataclass, field

from graphstar.store.header import Header
from graphstar.store.properties import NodeProperties, Properties

QUERY = ""  # the id of the judgement that stands for the query; no document has it
KEPT_DELIVERIES = 10_000  # for each profile


@dataclass(frozen=True)
class Profile(NodeProperties):
    """The properties of a ``StarProfile``. Its tokens tell when a trained filter is out of date."""

    PUBLIC = frozenset(
        {"name", "method", "threshold", "query", "relevant", "irrelevant", "matched", "delivered"}
    )

    name: str
    method: str
    threshold: float | None = None
    query: str | None = None
    relevant: int = 0
    irrelevant: int = 0
    matched: int = 0
    delivered: int = 0  # the matches that repeated nothing
    space: str = ""  # what made the judgements' terms and vectors
    founding: int = 0  # the judgements before this position came with the profile
    position: int = 0  # of the next judgement
    judged_token: str = ""  # of the last commit that changed the judgements
    routed_token: str = ""  # of the last commit that changed the deliveries
    near: bytes = b""  # the documents presumed relevant: int64 hashes of each id and content
    far: bytes = b""  # and those presumed irrelevant
    basis: str = ""  # names the judgements and the fit under which they were chosen
    presumed_among: int = 0  # how many documents the collection had then


@dataclass(frozen=True)
class ProfileChange:
    """A profile as it is to be, with the judgements to store and to delete, and new deliveries."""

    profile: Profile
    judgements: list[Properties] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)
    deliveries: list[Properties] = field(default_factory=list)
    before: Profile | None = None  # if given, only the properties that differ are written

    def parameters(self) -> Properties:
        """The parameters of ``write/profile``."""
        return {
            "profile": self.profile.name,
            "properties": self.profile.properties(self.before),
            "judgements": self.judgements,
            "forgotten": self.forgotten,
            "deliveries": self.deliveries,
            "oldest": self.profile.delivered - KEPT_DELIVERIES,
        }


def space_of(header: Header) -> str:
    """Names what vectors must share to be compared. Only an emptied collection can change it."""
    return f"{header.model}, {header.language}, {header.dimensions}"
