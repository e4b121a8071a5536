import pytest

from graphstar.errors import InputError
from graphstar.text.records import Layout, read_documents


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes under a name and reads it."""

    def read(name, content, **layout):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_documents(path, Layout(**layout))

    return read


@pytest.fixture
def refusal(read):
    """The one-line message with which such a file is refused."""

    def refusal(name, content, **layout):
        with pytest.raises(InputError) as caught:
            read(name, content, **layout)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture
def said(caplog):
    """Gives all the messages so far."""
    caplog.set_level("INFO", "graphstar")
    return lambda: caplog.text
