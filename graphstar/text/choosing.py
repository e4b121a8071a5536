"""Chooses the columns that hold a record's text, title, date and id.

For each part the order is: the column that the user named, the part's own name, the column that the
collection has used, and last a guess from names and values. A column that the collection keeps as a
field is not guessed to be anything else, so the same export is always read the same way.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from graphstar.text import names
from graphstar.text.columns import Columns
from graphstar.text.fields import inner_name, is_ours
from graphstar.text.layout import Layout
from graphstar.text.names import folded, listing, matching, role_of
from graphstar.text.nesting import Path, dotted, find, inner_paths, leaf_name, unwrapped
from graphstar.text.sample import Sample, vary
from graphstar.text.values import as_name

ENOUGH_RECORDS = 20  # to believe their values against a name, or without one
_TITLE_WORDS = 20
# An empty column counts for this many characters, so that in a few records its name decides.
_PRIOR_VOLUME = 200


class Shape(NamedTuple):
    """Where the parts are in records that have the same keys.

    ``kept`` pairs the other keys with their names as fields. One of the ``likely_ids`` is the id if
    the whole input bears it out. Unless ``date_is_sure``, a value that is no date stays a field.
    """

    id: Path | None
    texts: tuple[Path, ...]
    title: Path | None
    date: Path | None
    terms: Path | None
    vector: Path | None
    likely_ids: tuple[Path, ...]
    date_is_sure: bool
    kept: tuple[tuple[Any, str], ...]


def exported_shape(record: dict[Any, Any]) -> Shape:
    """The shape of a row that graphstar exported: computed columns go, and fields get their names.

    >>> exported_shape({"id": "a", "text": "Oil", "star": "a", "user_topic": 1}).kept
    (('user_topic', 'topic'),)
    """
    id, text, title, date, terms, vector = (
        (part,) if part in record else None
        for part in ("id", "text", "title", "date", "terms", "vector")
    )
    kept = tuple((key, inner_name(as_name(key))) for key in record if not is_ours(str(key)))
    return Shape(id, (text,) if text else (), title, date, terms, vector, (), True, kept)


def choose_shape(record: dict[Any, Any], sample: Sample, layout: Layout, held: Columns) -> Shape:
    """The shape of a record. Raises ``ValueError`` where two columns fit a part equally well.

    >>> record = {"feedback": 1, "verified_reviews": "It works well"}
    >>> choose_shape(record, Sample([record]), Layout(), Columns()).texts
    (('verified_reviews',),)
    """
    return _Chooser(record, sample, layout, held).shape()


class _Chooser:
    def __init__(
        self, record: dict[Any, Any], sample: Sample, layout: Layout, held: Columns
    ) -> None:
        self.record, self.sample, self.layout, self.held = record, sample, layout, held
        self.passed = set(map(folded, held.fields or ()))
        self.free: list[Path] = [unwrapped(record, (key,)) for key in record]
        self.chosen: dict[str, list[Path]] = {}
        self.consumed: set[Path] = set()

    def shape(self) -> Shape:
        for role, name in self.layout.named:
            self.take(role, self.located([name]), sure=True)
        self.take_held("id", ([name] for name in self.held.id))
        for role in names.USUAL:
            self.take_own_name(role)
        self.take_held("text", self.held.text)
        for role in ("title", "date", "vector"):
            self.take_held(role, ([name] for name in getattr(self.held, role)))
        self.guess()
        one = {role: next(iter(self.chosen.get(role, ())), None) for role in names.USUAL}
        return Shape(
            **{role: path for role, path in one.items() if role != "text"},
            texts=tuple(self.chosen.get("text", ())),
            likely_ids=() if "id" in self.chosen else self.likely_ids(),
            date_is_sure=one["date"] in self.consumed,
            kept=tuple((key, as_name(key)) for key in self.record if (key,) not in self.consumed),
        )

    def take(self, role: str, paths: list[Path], *, sure: bool = False) -> None:
        """Give a part its columns. A short one that was a guess stays a field as well."""
        self.chosen.setdefault(role, []).extend(paths)
        self.free = [path for path in self.free if path not in paths]
        for path in paths:
            usual = role_of(path[0]) is not None and role != "date"
            named = dotted(path) in self.held.named
            spared = folded(path[0]) in self.passed and role in ("id", "title", "date")
            if not spared and (sure or usual or named or role in ("text", "vector")):
                self.consumed.add(path)

    def located(self, wanted: Iterable[str]) -> list[Path]:
        """The paths of some names, of which nested ones may be only in other records."""
        found = []
        for name in filter(None, wanted):
            others = self.sample.records if "." in name else ()
            paths = (find(record, name) for record in (self.record, *others))
            if path := next((path for path in paths if path and path[0] in self.record), None):
                found.append(unwrapped(self.record, path))
        return found

    def take_held(self, role: str, groups: Iterable[Iterable[str]]) -> None:
        for group in () if role in self.chosen else groups:
            if paths := [
                path for path in self.located(group) if len(path) > 1 or path in self.free
            ]:
                self.take(role, paths)
                return

    def take_own_name(self, role: str) -> None:
        if role not in self.chosen and role not in self.passed:
            keys = matching((path[0] for path in self.free), role)
            if len(keys) > 1:
                raise self.ambiguous(role, keys)
            if keys:
                self.take(role, [unwrapped(self.record, (keys[0],))], sure=True)

    def guess(self) -> None:
        if "vector" not in self.chosen and (vectors := self.likely_vectors()):
            self.take("vector", vectors)
        texts = self.chosen.get("text") or ([] if "text" in self.chosen else self.nested_text())
        # The other parts of a nested text stand beside it, and not in an object such as its author.
        for above in {path[:-1] for path in texts if len(path) > 1}:
            self.free += [path for path in self.inner() if path[:-1] == above and path not in texts]
        if "text" not in self.chosen and texts:
            self.take("text", texts)
        title = None if "title" in self.chosen else self.likely_title()
        if "text" not in self.chosen:
            text = self.likely_text([path for path in self.free if path != title], title)
            if text is None and title and role_of(title[-1]) == "text":
                text, title = title, None
            if text:
                self.take("text", [text])
                title = title or (None if "title" in self.chosen else self.likely_title())
        if title:
            self.take("title", [title])
        if "date" not in self.chosen and (date := self.likely_date()):
            self.take("date", [date])

    def inner(self) -> list[Path]:
        records = (self.record, *self.sample.records[:ENOUGH_RECORDS])
        found = dict.fromkeys(path for record in records for path in inner_paths(record))
        return [path for path in found if path[:1] in self.free and isinstance(path[-1], str)]

    def open(self) -> list[tuple[Path, str]]:
        """The columns that a guess may take, with their names."""
        paths = (path for path in self.free if folded(path[0]) not in self.passed)
        text = "".join(map(leaf_name, self.chosen.get("text", ())))
        return [(path, names.beside_text(leaf_name(path), text)) for path in paths]

    def nested_text(self) -> list[Path]:
        """The text within an object, if no column beside the object is named for it."""
        if any(
            names.text_weight(leaf_name(path)) and self.sample[path].texts for path in self.free
        ):
            return []
        titled = "title" in self.chosen
        inner = [path for path in self.inner() if not names.names_origin(str(path[-2]))]
        named = [path for path in inner if names.text_weight(leaf_name(path)) > titled * 2]
        return [best] if (best := self.likely_text(named, None)) else []

    def likely_text(self, paths: list[Path], title: Path | None) -> Path | None:
        def score(path: Path) -> float:
            weight = names.text_weight(leaf_name(path)) / (
                1 + 99 * (folded(path[0]) in self.passed)
            )
            return weight * (self.sample[path].volume + _PRIOR_VOLUME) / len(path)

        named = [
            p for p in paths if names.text_weight(leaf_name(p)) and not self.sample[p].is_wordless
        ]
        if speaking := [path for path in named if not self.says_little(path)]:
            best = max(speaking, key=score)
            if (
                self.sample[best].texts
                and (tied := [p for p in speaking if score(p) == score(best)])[1:]
            ):
                raise self.ambiguous("text", map(dotted, tied))
            return best
        titled = title or self.chosen.get("title")
        unnamed = [p for p in paths if not (titled and folded(p[0]) in self.passed)]
        prose = [
            p for p in unnamed if self.sample[p].is_prose and not names.title_weight(leaf_name(p))
        ]
        if not prose or self.chosen.get("terms"):
            return max((p for p in named if role_of(leaf_name(p))), key=score, default=None)
        most = max(self.sample[path].volume for path in prose)
        rivals = [path for path in prose if 2 * self.sample[path].volume > most]
        if len(rivals) > 1 and not (titled or self.chosen.get("vector")):
            raise self.ambiguous("text", map(dotted, rivals))
        return rivals[0] if len(rivals) == 1 else None

    def says_little(self, path: Path) -> bool:
        values = self.sample[path]
        return values.length < 2 and (len(values.filled) > 4 or values.size >= ENOUGH_RECORDS)

    def likely_title(self) -> Path | None:
        described = any(leaf_name(path).casefold() == "description" for path in self.free)

        def fits(path: Path, weight: int) -> bool:
            values = self.sample[path]
            short = values.length <= _TITLE_WORDS or weight > 1 or described
            return short and not (values.is_wordless or (values.filled and values.is_category))

        weights = {path: names.title_weight(name) for path, name in self.open()}
        fitting = [path for path, weight in weights.items() if weight and fits(path, weight)]
        return max(fitting, key=lambda p: (weights[p], self.sample[p].volume), default=None)

    def likely_date(self) -> Path | None:
        ranks = {}
        for path, name in self.open():
            # The day of the last change would make a record with no id a new document each time.
            if (weight := names.date_weight(name)) is None or (
                weight < 0 and not self.chosen.get("id")
            ):
                continue
            values, usual = self.sample[path], role_of(name) == "date"
            dates = values.dates(self.layout.date_format, name)
            if dates or (usual and not values.filled):
                ranks[path] = weight >= 0, bool(dates), vary(dates), weight, usual
        return max(ranks, key=ranks.__getitem__, default=None)

    def likely_vectors(self) -> list[Path]:
        named = [path for path, name in self.open() if names.names_vector(name)]
        usual = [path for path in named if role_of(path[0]) == "vector"]
        if len(usual) > 1:
            raise self.ambiguous("vector", map(dotted, usual))
        others = [] if usual else [path for path in named if self.sample[path].is_vector]
        return usual or (others if len(others) == 1 else [])

    def likely_ids(self) -> tuple[Path, ...]:
        columns = self.open()
        # A collection with fields and no known id column has its ids from one that is no field.
        inherited = self.held.fields is not None and not self.held.id
        places = {p for p, name in columns if names.names_part(name) and self.sample[p].is_position}
        # Not every paper has a DOI, so a database's own number comes first.
        usual, ranks = [*names.USUAL["id"].split(), "doi"], {}
        for path, name in columns:
            values, weight = self.sample[path], names.id_weight(name)
            # Pieces are numbered anew in each document, and share that document's id.
            if not inherited and (path in places or (places and "doc" in folded(name))):
                continue
            likely = weight == 1 or (weight == 0 and values.is_code)
            if (weight or 0) > 1 or (
                likely and len(values.filled) >= ENOUGH_RECORDS and not places
            ):
                order = usual.index(folded(name)) if folded(name) in usual else 0
                ranks[path] = -(weight or 0), values.size - len(values.filled), order
        return tuple(sorted(ranks, key=ranks.__getitem__))

    def ambiguous(self, role: str, keys: Iterable[Any]) -> ValueError:
        return ValueError(
            f"the {role} could be any of {listing(keys)}. Choose with --{role}-field; "
            f"the columns are {listing(self.record)}"
        )
