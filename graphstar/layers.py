"""The three layers of the topic tree."""

from graphstar.errors import InputError

LAYERS = ("area", "topic", "subtopic")
AREA, TOPIC, SUBTOPIC = range(3)  # the places in a document's path


def layer_number(name: str) -> int:
    """A layer's place in a path. Raises ``InputError`` for an unknown name.

    >>> layer_number("Subtopics")
    2
    """
    if (layer := str(name).lower().removesuffix("s")) not in LAYERS:
        raise InputError(f"Unknown layer {name!r}. Choose area, topic or subtopic.")
    return LAYERS.index(layer)
