"""The options that say how to read an input."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True, eq=False)
class Layout:
    """Options that say how to read an input. Whatever is left out is recognised or guessed.

    A field's name may be a dotted path into nested objects, and its letter case does not count.
    The name ``""`` says that the input has no such part.

    Parameters
    ----------
    id_field : str, optional
        The field that holds each document's id. With ``""``, ids are made from the content.
    text_field : str or sequence of str, optional
        The field that holds the text. Several are joined by line breaks.
    title_field : str, optional
        The field that holds the title.
    date_field : str, optional
        The field that holds the date.
    vector_field : str, optional
        The field that holds the vector.
    date_format : str, optional
        A ``strptime`` pattern for the dates, such as ``"%d/%m/%Y"``.
    input_format : str, optional
        The format, such as ``"csv"`` or ``"lines"``. By default the suffix or the content decides.
    sheet : str, optional
        The sheet to read from a workbook.
    encoding : str, optional
        The Python codec of a text file, such as ``"cp1252"``.
    vectors : str, pathlib.Path or numpy.ndarray, optional
        A ``.npy`` file or a 2-D array, with a row for each record, in order.
    header : bool, optional
        Whether a table's first row names its columns. If not, they are ``column 1`` and so on.

    Examples
    --------
    >>> from graphstar.text.records import Layout, read_documents
    >>> layout = Layout(id_field="Ref", text_field=["Q", "A"])
    >>> [document] = read_documents([{"Ref": 7, "Q": "It jams.", "A": "Use thin paper."}], layout)
    >>> document.id, document.text.splitlines()
    ('7', ['It jams.', 'Use thin paper.'])
    """

    id_field: str | None = None
    text_field: str | Sequence[str] | None = None
    title_field: str | None = None
    date_field: str | None = None
    vector_field: str | None = None
    date_format: str | None = None
    input_format: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    vectors: Path | str | np.ndarray | None = None
    header: bool | None = None

    @property
    def named(self) -> tuple[tuple[str, str], ...]:
        """A (role, field) pair for each field that the user named."""
        texts = [self.text_field] if isinstance(self.text_field, str) else self.text_field or ()
        pairs = (
            ("id", self.id_field),
            *(("text", name) for name in texts),
            ("title", self.title_field),
            ("date", self.date_field),
            ("vector", self.vector_field),
        )
        return tuple((role, name) for role, name in pairs if name is not None)
