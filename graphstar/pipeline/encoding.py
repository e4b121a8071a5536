"""Gives documents the vectors of an embedding model, here or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphstar.core.scheduler import run_blocks
from graphstar.errors import InputError
from graphstar.parallel import spans
from graphstar.pipeline.settings import PYTHON, Settings, model_name
from graphstar.progress import progress
from graphstar.text.cleaning import clean_content
from graphstar.text.document import Document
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
    texts = [clean_content(document, settings.clean)[0] for document in documents]
    if scheduler is None or not texts:
        vectors = embed(texts, encoder)
    else:
        vectors = _on_cluster(texts, encoder, scheduler)
    return [replace(d, vector=vector) for d, vector in zip(documents, vectors, strict=True)]


def _on_cluster(texts: list[str], encoder: Encoder, scheduler: str) -> np.ndarray:
    blocks, parts = [texts[span] for span in spans(len(texts), TEXTS_PER_TASK)], []
    with progress("Embedding", len(texts)) as advance:
        for part in run_blocks(_embed_block, encoder, blocks, scheduler):
            parts.append(part)
            advance(len(part))
    return np.vstack(parts)


def _embed_block(encoder: Encoder, texts: list[str]) -> np.ndarray:
    return embed(texts, encoder)
