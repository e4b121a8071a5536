"""A checked input record."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

import orjson
from xxhash import xxh3_64_intdigest

if TYPE_CHECKING:
    import numpy as np


@dataclass(slots=True)
class Document:
    """One document, as graphstar keeps it.

    ``read_documents`` makes documents from records and checks their values. A document that is
    made directly is not checked.

    Parameters
    ----------
    id : str
        The document's id, which is unique in its collection.
    text : str, optional
        The text.
    title : str, optional
        The title, which is indexed together with the text.
    terms : dict of str to float, optional
        A positive count for each term, to be used in place of the terms of the text.
    vector : numpy.ndarray, optional
        A vector of finite ``float32`` numbers.
    date : datetime.datetime, optional
        The document's date, in UTC.
    fields : dict, optional
        The user's other values under their own names, in the types that JSON has.

    Examples
    --------
    >>> document = Document("a7", "Crude fell by 3%.", title="Oil", fields={"source": "wire"})
    >>> print(document.content)
    Oil
    Crude fell by 3%.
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


def content_digest(document: Document) -> int:
    """A 64-bit hash of what makes a document's vector. Samples of texts are drawn in its order.

    >>> content_digest(Document("a", "It jams")) == content_digest(Document("b", "It jams"))
    True
    """
    vector = b"" if document.vector is None else document.vector.tobytes()
    indexed = orjson.dumps((document.content, document.terms), option=orjson.OPT_SORT_KEYS)
    return xxh3_64_intdigest(indexed + vector)
