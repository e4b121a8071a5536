"""A collection under evaluation: its documents, their known labels, and a sample clustered once."""

from dataclasses import dataclass, fields
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
from scipy import sparse

from graphstar.document import Document
from graphstar.errors import InputError
from graphstar.files.layout import Layout
from graphstar.files.values import brief
from graphstar.interface import option
from graphstar.pipeline.clustering import Clustering, cluster
from graphstar.pipeline.corpus import id_hashes
from graphstar.pipeline.settings import Choices, Options
from graphstar.progress import log
from graphstar.text.records import read_documents

# Experiments hold several arrays with a cell for every pair of the sample.
SAMPLE, MAX_SAMPLE = 5_000, 10_000
LEAST_DOCUMENTS = 3
LABEL_FIELDS = ("labels", "label", "class", "category", "categories", "topic", "topics", "tags")


class UnsuitedError(InputError):
    """A collection lacks what one experiment needs. Others may still run on it."""


@dataclass(frozen=True, repr=False)
class Study:
    """A collection under evaluation.

    ``documents`` holds all of its documents in the order of the input, and ``options`` say how to
    cluster them.
    """

    name: str
    documents: list[Document]
    options: Options
    label_field: str | None
    search_files: tuple[Path | None, Path | None]
    sample: int

    @classmethod
    def read(
        cls,
        source: Any,
        name: str,
        label_field: str | None,
        search_files: tuple[Any, Any],
        sample: int,
        options: Options,
    ) -> Self:
        """Read whatever ``graphstar.cluster`` reads. A label field of a usual name is found.

        ``search_files`` are the queries and the qrels, which default to files beside the source.
        """
        if not LEAST_DOCUMENTS <= sample <= MAX_SAMPLE:
            raise InputError(
                f"{option('sample')} must be from {LEAST_DOCUMENTS} to {MAX_SAMPLE:,}, "
                f"not {sample}."
            )
        documents = read_documents(source, Choices.check(options).layout)
        if len(documents) < LEAST_DOCUMENTS:
            raise InputError(f"{name}: an evaluation needs at least {LEAST_DOCUMENTS} documents.")
        reading = {part.name for part in fields(Layout)}
        rest = cast(Options, {key: value for key, value in options.items() if key not in reading})
        field = _label_field(name, documents, label_field)
        queries, qrels = map(
            partial(_beside, source), search_files, (".queries", ".qrels"), strict=True
        )
        return cls(name, documents, rest, field, (queries, qrels), sample)

    @cached_property
    def clustering(self) -> Clustering:
        """The clustering of a sample, drawn by a hash of the ids, as input is often sorted."""
        if len(self.documents) > self.sample:
            log.info(
                f"{self.name}: taking {self.sample:,} of {len(self.documents):,} "
                f"({option('sample')})."
            )
        drawn = np.argsort(id_hashes([document.id for document in self.documents]))[: self.sample]
        return cluster([self.documents[row] for row in drawn], **self.options)

    def labels(self, documents: list[Document]) -> list[list[str]]:
        """The labels of some of the documents: none, one or several each."""
        found = [_labels(document.fields.get(self.label_field or "")) for document in documents]
        if not any(found):
            raise UnsuitedError(
                f"{self.name} has no labels. Name the field that holds them with "
                f"{option('label_field')}."
            )
        return found

    def judgements(self) -> tuple[Path, Path]:
        """The file of queries, and that of their relevance judgements."""
        queries, qrels = self.search_files
        if queries is None or qrels is None:
            raise UnsuitedError(
                f"{self.name} has no judged queries. "
                f"Give {option('queries')} and {option('qrels')}."
            )
        return queries, qrels

    @cached_property
    def truth(self) -> sparse.csr_array:
        """1 where a row of the sample has a label, with a column for each label."""
        return label_matrix(self.labels(self.clustering.documents))


def label_matrix(labels: list[list[str]]) -> sparse.csr_array:
    """A row for each document and a column for each label, in alphabetical order."""
    from sklearn.preprocessing import MultiLabelBinarizer

    return sparse.csr_array(MultiLabelBinarizer(sparse_output=True).fit_transform(labels))


def stem(path: str | PathLike[str]) -> str:
    """A file's name without the suffixes of its format."""
    return Path(Path(path).name.removesuffix(".gz")).stem


def _label_field(name: str, documents: list[Document], given: str | None) -> str | None:
    held = list(dict.fromkeys(field for document in documents for field in document.fields))
    if given in held:
        return given
    by_lower = {field.lower(): field for field in held}
    usual = [given.lower()] if given else LABEL_FIELDS
    found = next((by_lower[field] for field in usual if field in by_lower), None)
    if given and found is None:
        others = ", ".join(map(brief, held[:20])) or "none but the id, title, text and date"
        raise InputError(f"{name} has no field {brief(given)}. Its fields are {others}.")
    return found


def _beside(source: Any, given: Any, kind: str) -> Path | None:
    """The file that was given, or else one that lies beside the source, such as med.qrels."""
    if given or not isinstance(source, str | PathLike):
        return Path(given) if given else None
    file, name = Path(source), stem(source)
    tails = file.name.removeprefix(name), ""
    paths = (file.parent / f"{name}{kind}{tail}" for tail in tails)
    return next((path for path in paths if path.is_file()), None)


def _labels(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return list(dict.fromkeys(str(label) for label in values if label not in (None, "")))
