"""Which names the Python reference covers, and what their signatures and docstrings say."""

import inspect
from annotationlib import Format
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import Any, is_typeddict

from numpydoc.docscrape import NumpyDocString

import graphstar

# The reference starts with these. The rest of graphstar.__all__ follows, with the errors last.
ENTRY_POINTS = ("open", "Collection", "cluster", "Clustering")
RESULTS = "graphstar.results"
# The names outside graphstar.__all__ that the manual tells users about, and what those return.
DOCUMENTED = {
    "graphstar.text.records": ("read_documents", "Layout"),
    "graphstar.document": ("Document",),
    "graphstar.text.embeddings": ("Encoder",),
    "graphstar.map": ("draw", "Map"),
    "graphstar.mirror.validation": ("Report",),
    "graphstar.baselines": ("run",),
    "graphstar.baselines.grouping": ("Grouping", "Dendrogram"),
    "graphstar.evaluation.experiments": ("evaluate", "Evaluation"),
    "graphstar.evaluation.agreement": ("bcubed", "BCubed", "nmi", "ari"),
    "graphstar.evaluation.best_cluster": ("best_clusters", "BestClusters", "e_measure"),
    "graphstar.evaluation.filtering": ("filtering_experiment", "Outcome"),
    "graphstar.evaluation.retrieval": ("measure_run", "pool", "read_qrels", "read_run"),
    "graphstar.evaluation.detection": ("detection_rates", "detection_curve", "Detection"),
    "graphstar.evaluation.online": ("stream", "Stream", "Checkpoint", "growth"),
}


def modules() -> dict[str, dict[str, Any]]:
    """For each module, its public objects by name, in the order of the reference."""
    rest = sorted(set(graphstar.__all__) - set(ENTRY_POINTS), key=lambda n: ("Error" in n, n))
    names = {"graphstar": (*ENTRY_POINTS, *rest)}
    if find_spec(RESULTS):
        classes = vars(import_module(RESULTS)).items()
        own = {n: c for n, c in classes if inspect.isclass(c) and c.__module__ == RESULTS}
        shown = [name for name in own if name not in graphstar.__all__ and name[0] != "_"]
        names[RESULTS] = tuple(sorted(shown, key=lambda name: is_typeddict(own[name])))
    return {
        module: {name: getattr(import_module(module), name) for name in listed}
        for module, listed in (names | DOCUMENTED).items()
    }


def members(owner: Any) -> dict[str, Any]:
    """A class's public methods and properties, without those that it inherits from a library."""
    found: dict[str, Any] = {}
    for base in getattr(owner, "__mro__", ()):
        if base.__module__.startswith("graphstar."):
            for name, member in vars(base).items():
                function = getattr(member, "__func__", member)
                if name[0] != "_" and (inspect.isfunction(function) or is_property(member)):
                    found.setdefault(name, function)
    return found


def is_property(member: Any) -> bool:
    """Whether a member of a class is read like an attribute."""
    return isinstance(member, property | cached_property)


def parameters(function: Any) -> list[inspect.Parameter]:
    """The parameters that a caller gives, so without ``self`` or ``cls``."""
    declared = inspect.signature(function, annotation_format=Format.STRING).parameters.values()
    return [parameter for parameter in declared if parameter.name not in ("self", "cls")]


def docstring(subject: Any) -> NumpyDocString:
    """The sections of an object's own docstring."""
    return NumpyDocString(inspect.cleandoc(subject.__doc__ or ""))
