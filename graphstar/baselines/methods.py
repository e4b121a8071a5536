"""The baselines by name, and their options, which may arrive as text from a command line."""

import inspect
import math
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphstar.errors import InputError
from graphstar.files.writers import write_rows

if TYPE_CHECKING:
    from graphstar.baselines.grouping import Grouping
    from graphstar.baselines.space import Space
    from graphstar.pipeline.clustering import Clustering

# Each names a module and its function, whose keyword arguments are the method's options.
METHODS = {
    "single": "linkage.single_link",
    "complete": "linkage.complete_link",
    "average": "linkage.average_link",
    "kmeans": "kmeans.kmeans",
    "seeded": "seeded.seeded_pass",
    "single-pass": "single_pass.single_pass",
    "c3m": "c3m.c3m",
    "louvain": "louvain.louvain",
}
SEED_RULES = ("most-terms", "most-unique", "random", "index", "synthetic")
REPRESENTATIVES = ("first", "last", "average")


def run(clustering: Clustering, method: str, /, **options: Any) -> Grouping:
    """Group a clustering's documents by another method, on the same vectors.

    Parameters
    ----------
    clustering : Clustering
        The result of ``graphstar.cluster``.
    method : str
        ``single``, ``complete``, ``average``, ``kmeans``, ``seeded``, ``single-pass``, ``c3m`` or
        ``louvain``.
    **options
        The [method's options](baselines.md#methods), such as ``clusters`` or ``threshold``.

    Returns
    -------
    Grouping
        A group for each of ``clustering.documents``.

    Raises
    ------
    InputError
        If the method is unknown, cannot take an option, or cannot take so many documents.

    Examples
    --------
    >>> import graphstar
    >>> found = graphstar.cluster(["oil prices rise", "oil prices fall", "a new striker signs"])
    >>> sorted(map(len, run(found, "average").groups))
    [1, 2]
    """
    from graphstar.baselines.space import Space

    return check(method, options)(Space(clustering))


def regroup(
    clustering: Clustering, method: str, options: Mapping[str, Any], dendrogram: Path | None
) -> Clustering:
    """The clustering under a method's groups. A linkage's merges are written to ``dendrogram``."""
    grouping = run(clustering, method, **options)
    if dendrogram:
        write_rows(grouping.dendrogram_rows(), dendrogram)
    return clustering.regrouped(grouping.labels)


def check(method: str, options: Mapping[str, Any]) -> Callable[[Space], Grouping]:
    """Return the method with its options bound, or raise ``InputError`` if they do not suit it."""
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}.")
    module, name = METHODS[method].split(".")
    function = getattr(import_module(f"graphstar.baselines.{module}"), name)
    known = list(inspect.signature(function).parameters)[1:]
    checked = {}
    for option, value in options.items():
        if option not in known:
            raise InputError(f"{method} has no option {option!r}. Choose from {', '.join(known)}.")
        if value is not None:
            convert, wanted = _OPTIONS[option]
            try:
                checked[option] = convert(value)
            except TypeError, ValueError:
                raise InputError(f"The option {option} must be {wanted}, not {value!r}.") from None
    return partial(function, **checked)


def _number(kind: type, above: float, most: float, value: Any) -> float:
    if not above < (number := kind(str(value))) <= most:
        raise ValueError
    return number


def _choice(names: tuple[str, ...]) -> tuple[Callable[[Any], str], str]:
    return lambda value: names[names.index(str(value).lower())], f"one of {', '.join(names)}"


def _switch(value: Any) -> bool:
    return ("false", "true", "no", "yes", "0", "1").index(str(value).lower()) % 2 == 1


def _texts(value: Any) -> list[str]:
    texts = value.split("|") if isinstance(value, str) else list(value)
    if not (texts and all(isinstance(text, str) and text.strip() for text in texts)):
        raise ValueError
    return texts


_OPTIONS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "threshold": (partial(_number, float, 0, 1), "a number in the range (0, 1]"),
    "clusters": (partial(_number, int, 0, math.inf), "a whole number from 1"),
    "seed": (partial(_number, int, -1, 2**32 - 1), "a whole number from 0 to 4,294,967,295"),
    "resolution": (partial(_number, float, 0, 1e6), "a number in the range (0, 1000000]"),
    "seeds": _choice(SEED_RULES),
    "representative": _choice(REPRESENTATIVES),
    "overlap": (_switch, "true or false"),
    "texts": (_texts, "a list of texts, or texts with | between them"),
}
