"""Which of a record's fields is the id, the text, the title and so on."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from graphstar.text.fields import inner_name, is_ours
from graphstar.text.values import as_name, brief

Named = tuple[tuple[str, str], ...]

_SYNONYMS = {
    "id": "_id uuid guid chunkid commentid messageid reviewid tweetid idstr postid articleid "
    "paperid ticketid issueid issuekey recordid docno docid documentid pmid identifier key",
    "text": "body content contents fulltext pagecontent bodytext articletext reviewtext tweettext "
    "commenttext messagetext document article abstract description message comment comments "
    "review tweet sentence passage question feedback",
    "title": "headline subject heading",
    "date": "datetime publishedat published publishdate publisheddate publicationdate pubdate "
    "datepublished createdat created createddate datecreated creationdate createdutc timestamp",
    "vector": "embedding embeddings",
    "terms": "",
}
_ROLES = {name: role for role, names in _SYNONYMS.items() for name in (role, *names.split())}
_ROLES["summary"] = "text"
CONTENT = frozenset({"text", "title", "terms", "vector"})


class Columns(NamedTuple):
    """The keys that play each role in records of one shape.

    ``kept`` pairs each other key with its name as a field. ``likely_ids`` and ``likely_date`` are
    among those: their names suggest the role, and their values decide.
    """

    id: Any
    texts: tuple[Any, ...]
    title: Any
    date: Any
    terms: Any
    vector: Any
    likely_ids: tuple[str, ...]
    likely_date: str | None
    kept: tuple[tuple[Any, str], ...]


@lru_cache(maxsize=4096, typed=True)
def folded(name: Any) -> str:
    """A name without its letter case, spaces and joining marks."""
    return re.sub(r"(?<=.)_|[\s\ufeff.-]", "", str(name).casefold())


def role_of(name: Any, named: Named) -> str | None:
    """The role that a column of this name could play."""
    name = folded(name)
    return next((role for role, given in named if name and folded(given) == name), _ROLES.get(name))


def listing(keys: Iterable[Any]) -> str:
    """Columns as a message lists them."""
    names = [brief(key) for key in keys]
    return ", ".join(names[:40]) + (", ..." if len(names) > 40 else "") or "none"


@lru_cache(maxsize=1024)
def choose_columns(keys: tuple[Any, ...], named: Named, exported: bool) -> Columns:
    """Give each role to the key the user named, else its exact name, in any case, else a synonym.

    In a row that graphstar exported only exact names count, computed columns are left out, and
    fields get their users' names back. Raises ``ValueError`` where two keys fit equally well.
    """
    chosen: dict[str, list[Any]] = {role: [] for role in _SYNONYMS}
    for role, name in named:
        chosen[role] += _matching(keys, name)[:1] if name else []
    taken = [key for found in chosen.values() for key in found]
    free = [key for key in keys if key not in taken]
    open_roles = [role for role in _SYNONYMS if role not in dict(named)]

    def take(role: str, found: list[Any]) -> None:
        if len(found) > 1:
            raise ValueError(
                f"the {role} could be any of {listing(found)}. Choose with --{role}-field; "
                f"the columns are {listing(keys)}"
            )
        if found:
            chosen[role] = found
            free.remove(found[0])
            open_roles.remove(role)

    def synonyms(role: str) -> list[Any]:
        names = _SYNONYMS[role].split() if role in open_roles and not exported else []
        found = [key for key in free if _ROLES.get(folded(key)) == role and folded(key) in names]
        return sorted(found, key=lambda key: names.index(folded(key)))

    for role in tuple(open_roles):
        take(role, [key for key in _matching(free, role) if key == role or not exported])
    take("text", synonyms("text"))
    take("title", synonyms("title")[:1])
    take("vector", synonyms("vector"))
    # Alone, a summary is the text; beside a description, as trackers export it, it is the title.
    if not exported and "text" in open_roles:
        take("text", _matching(free, "summary"))
    elif not exported and "title" in open_roles and _matching(chosen["text"], "description"):
        take("title", _matching(free, "summary"))

    if exported:
        kept = [(key, inner_name(as_name(key))) for key in free if not is_ours(str(key))]
    else:
        kept = [(key, as_name(key)) for key in free]
    return Columns(
        **{role: next(iter(found), None) for role, found in chosen.items() if role != "text"},
        texts=tuple(chosen["text"]),
        likely_ids=tuple(synonyms("id")),
        likely_date=next(iter(synonyms("date")), None),
        kept=tuple(kept),
    )


def _matching(keys: Iterable[Any], name: str) -> list[Any]:
    found = [key for key in keys if folded(key) == folded(name)]
    return [name] if name in found else found
