"""Removes what surrounds a text's content."""


def clean(text: str) -> str:
    """The text without the white space around it."""
    return text.strip()
