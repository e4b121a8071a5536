"""What reading an input gives."""

from dataclasses import dataclass, field

from graphstar.text.columns import Columns
from graphstar.text.document import Document


@dataclass
class Reading:
    """An input's documents, and how they were named.

    ``columns`` are the collection's decisions with this input's. ``id_columns`` holds those that
    are not ``id``, by document, and ``unnamed`` the ids made from content.

    >>> Reading([Document("7", "It jams")], id_columns={"7": "ticket_id"}).is_guessed("7")
    True
    """

    documents: list[Document] = field(default_factory=list)
    columns: Columns = field(default_factory=Columns)
    id_columns: dict[str, str] = field(default_factory=dict)
    unnamed: set[str] = field(default_factory=set)

    def id_column(self, key: str) -> str:
        """The column that a document's input takes ids from; empty if it has none."""
        return self.id_columns.get(key, "id")

    def is_guessed(self, key: str) -> bool:
        """Whether a document's id comes from a column that graphstar chose."""
        return key not in self.unnamed and self.columns.is_guess(self.id_column(key))
