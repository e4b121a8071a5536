"""What a user can choose about a clustering, and the settings that follow from the choices."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from graphstar.core.budget import MAX_EDGES
from graphstar.document import Document
from graphstar.errors import InputError
from graphstar.files.layout import Layout
from graphstar.files.values import plain
from graphstar.interface import option
from graphstar.progress import log

if TYPE_CHECKING:
    import numpy as np

    from graphstar.text.embeddings import Encoder
    from graphstar.text.language import Detected
    from graphstar.text.tokens import Analyzer

TFIDF, VECTORS, PYTHON = "tfidf", "vectors", "python:"
AUTOMATIC = "auto"
WEIGHTINGS = ("weighted", "binary")
MAX_LEVEL, MAX_TOPICS = 10, 100_000
MAX_STOP_WORDS = 10_000
DEFAULT_LANGUAGE = "english"


class Options(TypedDict, total=False):
    """The keyword arguments of ``cluster`` and ``Collection.add``. ``None`` leaves one unset."""

    threshold: float | str | None
    model: str | PathLike[str] | Encoder | None
    measure: str | None
    weighting: str | None
    language: str | None
    stop_words: str | Iterable[str] | None
    clean: bool | None
    max_edges: int | None
    level: int | None
    topics: int | None
    dates: bool | None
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
    header: bool | None


@dataclass(frozen=True)
class Settings:
    """Everything but the documents that decides a clustering. No ``threshold`` means automatic."""

    threshold: float | None = None
    model: str = TFIDF
    measure: str = "cosine"
    weighting: str = "weighted"
    language: str = DEFAULT_LANGUAGE
    max_edges: int = MAX_EDGES
    level: int = 0
    stop_words: tuple[str, ...] = ()
    clean: bool = True
    wanted_topics: int = 0  # about how many; 0 leaves it to the level
    dates: bool = True
    templates: str = ""  # learned, like the language, from the documents

    @property
    def analyzer(self) -> Analyzer:
        """What turns this clustering's texts into terms."""
        return _analyzer(self.language, self.stop_words, self.clean, self.templates)

    @property
    def dense(self) -> bool:
        """Whether documents are compared by dense vectors, and not by their terms."""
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
        """Raises ``InputError`` for an option that is unknown, or a value that is unusable."""
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        if unknown := given.keys() - Options.__optional_keys__:
            known = ", ".join(sorted(Options.__optional_keys__))
            raise InputError(f"Unknown option {min(unknown)!r}. Choose from {known}.")
        layout = Layout(**{f.name: given.pop(f.name) for f in fields(Layout) if f.name in given})
        model = given.get("model")
        encoder = None if isinstance(model, str | PathLike) else model
        given = {key: _checked(key, value) for key, value in given.items()}
        if given.get("topics") and given.get("level"):
            raise InputError(f"Give {option('topics')} or {option('level')}, not both.")
        if given.keys() & {"topics", "level"}:
            given |= {"level": given.get("level", 0), "wanted_topics": given.pop("topics", 0)}
        return cls(given, layout, encoder)

    def settings(self, documents: Sequence[Document], former: Settings | None = None) -> Settings:
        """The settings for some first documents, whose own vectors are used if they have any."""
        settings = former or Settings()
        if documents and not settings.embeds:
            brought = any(document.vector is not None for document in documents)
            settings = replace(settings, model=VECTORS if brought else TFIDF)
        return consistent(replace(settings, **self.given))

    def language(self, documents: Sequence[Document], known: str = "") -> Detected:
        """The language that was given, or else the one that the documents are written in."""
        from graphstar.text.language import Detected, detect_language

        if "language" in self.given:
            return Detected(self.given["language"], sure=True)
        found = detect_language(documents, DEFAULT_LANGUAGE)
        if found.language not in (known, DEFAULT_LANGUAGE):
            log.info(
                f"The language is taken to be {found.language}; {option('language')} overrides."
            )
        return found


@lru_cache(maxsize=8)
def _analyzer(language: str, stop_words: tuple[str, ...], clean: bool, templates: str) -> Analyzer:
    from graphstar.text.tokens import Analyzer

    return Analyzer(language, stop_words, clean, templates)


def with_templates(settings: Settings, documents: Sequence[Document]) -> Settings:
    """The settings with the templates that these documents show.

    >>> with_templates(Settings(), [Document("a", "It jams")]).templates
    ''
    """
    from graphstar.text.template_learning import learn_templates

    return replace(settings, templates=learn_templates(documents, settings.analyzer))


def consistent(settings: Settings) -> Settings:
    """The settings, if they can be used together."""
    if settings.dense and (settings.measure, settings.weighting) != ("cosine", "weighted"):
        raise InputError(
            "Dice, Jaccard and binary weights apply to terms, not to dense vectors. "
            f"Leave them out, or give {option('model', TFIDF)}."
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


def _checked(name: str, value: Any) -> Any:
    from graphstar.core.similarity import check_threshold, measure_number
    from graphstar.text.tokens import Analyzer

    match name:
        case "threshold":
            return None if value == AUTOMATIC else check_threshold(value)
        case "model":
            return model_name(value)
        case "language":
            return Analyzer(value).language
        case "stop_words":
            return _stop_words(value)
        case "topics":
            return _whole(value, name, 0, MAX_TOPICS)
        case "clean" | "dates" if not isinstance(value, bool):
            raise InputError(f"{name} is True or False, not {value!r}.")
        case "measure":
            measure_number(value := str(value).lower())
        case "weighting" if (value := str(value).lower()) not in WEIGHTINGS:
            raise InputError(f"Unknown weighting {value!r}. Choose {' or '.join(WEIGHTINGS)}.")
        case "max_edges":
            return _whole(value, name, 0, 10**12)
        case "level":
            return _whole(value, name, -MAX_LEVEL, MAX_LEVEL)
    return value


def _stop_words(given: Any) -> tuple[str, ...]:
    """From one text or several, in which commas or spaces part the words."""
    texts = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(text, str) for text in texts):
        raise InputError("Stop words are text, such as 'acme, ticket'.")
    words = set(plain(" ".join(texts)).replace(",", " ").lower().split())
    if len(words) > MAX_STOP_WORDS:
        raise InputError(f"{len(words):,} stop words are past the limit of {MAX_STOP_WORDS:,}.")
    return tuple(sorted(words))


def _whole(value: Any, name: str, low: int, high: int) -> int:
    if not (isinstance(value, Integral) and low <= int(value) <= high):
        raise InputError(
            f"{option(name)} must be a whole number from {low} to {high:,}, not {value!r}."
        )
    return int(value)
