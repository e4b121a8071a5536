"""Gives documents the vectors of an embedding model, here or on a Dask cluster."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphstar.core.scheduler import run_blocks
from graphstar.document import Document
from graphstar.errors import InputError
from graphstar.parallel import spans
from graphstar.pipeline.settings import PYTHON, Settings, model_name
from graphstar.progress import progress
from graphstar.text.embeddings import Encoder, embed, load_encoder

TEXTS_PER_TASK = 1024


def _encoder_for(model: str, given: Encoder | None) -> Encoder:
    """The encoder that a model's name stands for. One of the user's own must be given."""
    if not model.startswith(PYTHON):
        return load_encoder(model)
    if given is None or model_name(given) != model:
        raise InputError(
            f"This collection's model is the Python encoder {model.removeprefix(PYTHON)!r}. "
            "Pass it as graphstar.open(name, encoder=...)."
        )
    return given


def embedded(
    documents: Sequence[Document],
    settings: Settings,
    given: Encoder | None,
    scheduler: str | None = None,
) -> list[Document]:
    """Copies of the documents with the vectors of their own words, by the settings' model."""
    encoder = _encoder_for(settings.model, given)
    texts = [settings.analyzer.parts(document).own for document in documents]
    if scheduler is None or not texts:
        vectors = embed(texts, encoder)
    else:
        vectors = _on_cluster(texts, encoder, scheduler)
    return [replace(d, vector=vector) for d, vector in zip(documents, vectors, strict=True)]


class Embedder:
    """Remembers the vectors that it has made, so that they can be made before a lock is taken.

    >>> Embedder(None).embedded([Document("a", "It jams")], Settings())[0].vector is None
    True
    """

    def __init__(self, encoder: Encoder | None, scheduler: str | None = None) -> None:
        self._encoder, self._scheduler = encoder, scheduler
        self._vectors: dict[tuple[object, ...], np.ndarray | None] = {}

    def embedded(self, documents: Sequence[Document], settings: Settings) -> list[Document]:
        """The documents, with vectors if the settings' model embeds."""
        if not settings.embeds:
            return list(documents)
        keys = _keys(documents, settings)
        pairs = list(zip(keys, documents, strict=True))
        if lacking := {key: one for key, one in pairs if key not in self._vectors}:
            done = embedded(list(lacking.values()), settings, self._encoder, self._scheduler)
            self._vectors.update(zip(lacking, (one.vector for one in done), strict=True))
        return [replace(one, vector=self._vectors[key]) for key, one in pairs]

    def remember(self, documents: Sequence[Document], settings: Settings) -> list[Document]:
        """The inverse of ``embedded``: keep the vectors, and return the documents as they came."""
        if not settings.embeds:
            return list(documents)
        self._vectors.update(
            zip(_keys(documents, settings), (d.vector for d in documents), strict=True)
        )
        return [replace(one, vector=None) for one in documents]


def _keys(documents: Sequence[Document], settings: Settings) -> list[tuple[object, ...]]:
    reading = settings.model, settings.clean, settings.templates
    return [(*reading, one.title, one.text) for one in documents]


def _on_cluster(texts: list[str], encoder: Encoder, scheduler: str) -> np.ndarray:
    blocks, parts = [texts[span] for span in spans(len(texts), TEXTS_PER_TASK)], []
    with progress("Embedding", len(texts)) as advance:
        for part in run_blocks(_embed_block, encoder, blocks, scheduler):
            parts.append(part)
            advance(len(part))
    return np.vstack(parts)


def _embed_block(encoder: Encoder, texts: list[str]) -> np.ndarray:
    return embed(texts, encoder)
