"""The names under which things are stored are part of the format, whatever the code's order."""

from graphstar.store.header import Header
from graphstar.store.profiles import Profile


def test_a_collections_properties():
    assert set(Header("c").properties()) == {
        *("name", "format", "state", "version", "threshold", "automatic", "model", "measure"),
        *("weighting", "language", "max_edges", "level", "stop_words", "clean", "tokenizer"),
        *("dimensions", "documents", "edges", "_uid", "_token", "_profile_changes", "_fitted"),
        *("_gone", "_drift", "_refreshed", "_next_topic", "_broader", "_finer", "_updated"),
        *("_cursors", "_columns", "_language_settled", "wanted_topics", "dates", "_templates"),
        *("_blank", "_event_days", "_date_weight", "_unfinished", "_queued", "_aim"),
        *("_former_threshold", "_former_format"),
    }


def test_a_profiles_properties():
    assert set(Profile("p", "auto").properties()) == {
        *("name", "method", "threshold", "query", "relevant", "irrelevant", "matched", "delivered"),
        *("_space", "_founding", "_position", "_judged_token", "_routed_token"),
        *("_near", "_far", "_basis", "_presumed_among"),
    }
