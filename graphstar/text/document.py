"""A checked input record."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np


@dataclass(slots=True)
class Document:
    """One document as graphstar keeps it.

    ``terms`` maps terms to positive counts, ``vector`` is finite float32, ``date`` is in UTC, and
    ``fields`` holds the user's other values, as JSON would, under the user's own names.
    """

    id: str
    text: str | None = None
    title: str | None = None
    terms: dict[str, float] | None = None
    vector: np.ndarray | None = None
    date: datetime | None = None
    fields: dict[str, Any] = field(default_factory=dict)

    @property
    def content(self) -> str:
        """Title and text, which are indexed together."""
        if self.title and self.text:
            return f"{self.title}\n{self.text}"
        return self.title or self.text or ""


def latest(documents: Iterable[Document]) -> datetime | None:
    """The newest date among some documents."""
    return max((document.date for document in documents if document.date), default=None)
