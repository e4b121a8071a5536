"""What a user can choose about a clustering, and the settings that follow from the choices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from graphstar.errors import InputError
from graphstar.text.document import Document
from graphstar.text.layout import Layout

if TYPE_CHECKING:
    import numpy as np

    from graphstar.text.embeddings import Encoder

TFIDF, VECTORS, PYTHON = "tfidf", "vectors", "python:"
AUTOMATIC = "auto"
WEIGHTINGS = ("weighted", "binary")
MAX_LEVEL = 10


class Options(TypedDict, total=False):
    """The keyword arguments of ``cluster`` and ``Collection.add``. ``None`` leaves one unset."""

    threshold: float | str | None
    model: str | PathLike[str] | Encoder | None
    measure: str | None
    weighting: str | None
    language: str | None
    max_edges: int | None
    level: int | None
    id_field: str | None
    text_field: str | Sequence[str] | None
    title_field: str | None
    date_field: str | None
    vector_field: str | None
    date_format: str | None
    input_format: str | None
    sheet: str | None
    encoding: str | None
    vectors: Path | str | np.ndarray | None


@dataclass(frozen=True)
class Settings:
    """Everything but the documents that decides a clustering. No ``threshold`` means automatic."""

    threshold: float | None = None
    model: str = TFIDF
    measure: str = "cosine"
    weighting: str = "weighted"
    language: str = "english"
    max_edges: int = 30_000_000
    level: int = 0

    @property
    def dense(self) -> bool:
        return self.model != TFIDF

    @property
    def embeds(self) -> bool:
        """Whether an encoder makes the vectors."""
        return self.model not in (TFIDF, VECTORS)


@dataclass(frozen=True)
class Choices:
    """Checked options: the settings that were given, and how to read and encode the input."""

    given: dict[str, Any]
    layout: Layout
    encoder: Encoder | None

    @classmethod
    def check(cls, options: Options) -> Choices:
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        if unknown := given.keys() - Options.__annotations__.keys():
            known = ", ".join(Options.__annotations__)
            raise InputError(f"Unknown option {min(unknown)!r}. Choose from {known}.")
        layout = Layout(**{f.name: given.pop(f.name) for f in fields(Layout) if f.name in given})
        model = given.get("model")
        encoder = None if isinstance(model, str | PathLike) else model
        return cls({key: _checked(key, value) for key, value in given.items()}, layout, encoder)

    def settings(self, documents: Sequence[Document], former: Settings | None = None) -> Settings:
        """The settings for some first documents, whose own vectors are used if they have any."""
        settings = former or Settings()
        if documents and not settings.embeds:
            brought = any(document.vector is not None for document in documents)
            settings = replace(settings, model=VECTORS if brought else TFIDF)
        return consistent(replace(settings, **self.given))


def consistent(settings: Settings) -> Settings:
    """The settings, if they can be used together."""
    if settings.dense and (settings.measure, settings.weighting) != ("cosine", "weighted"):
        raise InputError(
            "Dice, Jaccard and binary weights apply to terms, not to dense vectors. "
            "Leave them out, or give --model tfidf."
        )
    return settings


def model_name(model: Any) -> str:
    """What a collection remembers of a model: its name, its folder, or an encoder's name."""
    if isinstance(model, str | PathLike):
        if str(model).lower() in (TFIDF, VECTORS):
            return str(model).lower()
        folder = Path(model).expanduser()
        return str(folder.resolve() if str(model) and folder.is_dir() else model)
    if not callable(getattr(model, "encode", None)):
        raise InputError("A model is a name, a folder, or an object with an encode(texts) method.")
    return PYTHON + str(getattr(model, "name", None) or type(model).__qualname__)


def _checked(option: str, value: Any) -> Any:
    from graphstar.core.similarity import check_threshold, measure_number
    from graphstar.text.tokens import Analyzer

    match option:
        case "threshold":
            return None if value == AUTOMATIC else check_threshold(value)
        case "model":
            return model_name(value)
        case "language":
            return Analyzer(value).language
        case "measure":
            measure_number(value := str(value).lower())
        case "weighting" if (value := str(value).lower()) not in WEIGHTINGS:
            raise InputError(f"Unknown weighting {value!r}. Choose {' or '.join(WEIGHTINGS)}.")
        case "max_edges":
            return _whole(value, "--max-edges", 0, 10**12)
        case "level":
            return _whole(value, "--level", -MAX_LEVEL, MAX_LEVEL)
    return value


def _whole(value: Any, option: str, low: int, high: int) -> int:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        raise InputError(f"{option} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)
