"""Guesses which columns hold the text, title, date, vector and id, from names and values."""

from collections.abc import Sequence
from typing import NamedTuple

from graphstar.files import names
from graphstar.files.names import folded, role_of
from graphstar.files.nesting import KeyPath
from graphstar.files.sample import ColumnValues, dates_vary, is_number

ENOUGH_RECORDS = 20  # from this many on, a column's values can outweigh its name
_TITLE_WORDS = 20
# An empty column counts for this many characters, so that in a few records its name decides.
_PRIOR_VOLUME = 200
# Not every paper has a DOI, so a database's own number comes before it.
_ID_ORDER = {name: place for place, name in enumerate([*names.USUAL_NAMES["id"].split(), "doi"])}


class CandidateColumn(NamedTuple):
    """A column that has no part yet. ``is_field`` says that the collection keeps it as a field.

    >>> CandidateColumn.of("votes", [3, 4]).values.is_wordless
    True
    """

    path: KeyPath
    name: str
    values: ColumnValues
    is_field: bool = False

    @classmethod
    def of(cls, name: str, values: Sequence[object]) -> CandidateColumn:
        """A column that is not nested, from its name and values."""
        return cls((name,), name, ColumnValues(values))


def likely_texts(columns: Sequence[CandidateColumn]) -> list[CandidateColumn]:
    """The column of text; several if they fit equally well.

    >>> columns = [CandidateColumn.of("feedback", [1])]
    >>> columns += [CandidateColumn.of("Q2", ["It works very well"])]
    >>> [column.name for column in likely_texts(columns)]
    ['Q2']
    """
    named = [c for c in columns if names.text_weight(c.name) and not c.values.is_wordless]
    if wordy := [column for column in named if not _is_too_short(column.values)]:
        best = max(wordy, key=_text_score)
        tied = [column for column in wordy if _text_score(column) == _text_score(best)]
        return tied if best.values.texts else [best]
    if prose := [c for c in columns if c.values.is_prose and not names.title_weight(c.name)]:
        most = max(column.values.volume for column in prose)
        return [column for column in prose if 2 * column.values.volume > most]
    return sorted((c for c in named if role_of(c.name)), key=_text_score, reverse=True)[:1]


def fallback_texts(columns: Sequence[CandidateColumn]) -> list[CandidateColumn]:
    """The last resort for the text: columns with a usual name that hold more than numbers.

    >>> columns = CandidateColumn.of("body", ["👍"]), CandidateColumn.of("feedback", [0, 1, 1])
    >>> [column.name for column in fallback_texts(columns)]
    ['body']
    """
    usual = [column for column in columns if role_of(column.name) == "text"]
    return [
        c for c in usual if len(c.values.filled) < 3 or not all(map(is_number, c.values.filled))
    ]


def likely_title(columns: Sequence[CandidateColumn]) -> CandidateColumn | None:
    """The column of titles. A summary is one if it is short, or stands beside a description.

    >>> likely_title([CandidateColumn.of("Article Title", ["Oil prices rise"])]).name
    'Article Title'
    """
    described = any(column.name.casefold() == "description" for column in columns)
    ranks = {}
    for place, (_, name, values, _) in enumerate(columns):
        if not (weight := names.title_weight(name)) or values.is_wordless or values.is_category:
            continue
        if weight > 1 or described or values.length <= _TITLE_WORDS:
            ranks[place] = weight, values.volume
    return columns[max(ranks, key=ranks.__getitem__)] if ranks else None


def likely_date(
    columns: Sequence[CandidateColumn], pattern: str | None, has_id: bool
) -> CandidateColumn | None:
    """The column of the documents' own dates.

    >>> due, made = (CandidateColumn.of(name, ["2026-03-04"]) for name in ("Due", "Posted"))
    >>> likely_date([due, made], None, has_id=True).name
    'Posted'
    """
    ranks = {}
    for place, (_, name, values, _) in enumerate(columns):
        # The day of the last change would make a record with no id a new document each time.
        if (weight := names.date_weight(name)) is None or (weight < 0 and not has_id):
            continue
        dates, usual = values.dates(pattern, name), role_of(name) == "date"
        if dates or (usual and not values.filled):
            ranks[place] = weight >= 0, bool(dates), dates_vary(dates), weight, usual
    return columns[max(ranks, key=ranks.__getitem__)] if ranks else None


def likely_vectors(columns: Sequence[CandidateColumn]) -> list[CandidateColumn]:
    """The column of vectors; several if they all have a usual name.

    >>> len(likely_vectors([CandidateColumn.of("ada_embedding", ["[0.1, 0.2, 0.3, 0.4]"])]))
    1
    """
    named = [column for column in columns if names.suggests_vector(column.name)]
    if usual := [column for column in named if role_of(column.name) == "vector"]:
        return usual
    others = [column for column in named if column.values.is_vector]
    return others if len(others) == 1 else []


def likely_ids(
    columns: Sequence[CandidateColumn], *, chunks: bool = False
) -> list[CandidateColumn]:
    """The columns that could hold ids, best first.

    A column that numbers the chunks of a document is among them only if ``chunks`` is true.

    >>> columns = [CandidateColumn.of(name, [1, 2]) for name in ("chunk_id", "user_id", "uuid")]
    >>> [column.name for column in likely_ids(columns)]
    ['uuid']
    """
    places = [c.name for c in columns if names.suggests_chunk(c.name) and c.values.is_position]
    ranks = {}
    for place, (_, name, values, _) in enumerate(columns):
        weight = names.id_weight(name)
        # Chunks are numbered anew in each document, and share that document's id.
        if weight is None or (places and not chunks and (name in places or "doc" in folded(name))):
            continue
        enough = len(values.filled) >= ENOUGH_RECORDS and not places
        if weight > 1 or (enough and (weight or values.is_code)):
            gaps = values.size - len(values.filled)
            ranks[place] = -weight, gaps, _ID_ORDER.get(folded(name), 0)
    return [columns[place] for place in sorted(ranks, key=ranks.__getitem__)]


def _text_score(column: CandidateColumn) -> tuple[bool, float]:
    volume = column.values.volume + _PRIOR_VOLUME
    return not column.is_field, names.text_weight(column.name) * volume / len(column.path)


def _is_too_short(values: ColumnValues) -> bool:
    return values.length < 2 and (len(values.filled) > 4 or values.size >= ENOUGH_RECORDS)
