"""Topics in a changing collection: ids, names, labels and events."""

import numpy as np
import pytest

from graphstar import NotFoundError
from graphstar.topics.lineage import heirs

ORIGAMI = [
    "Origami folders crease washi into kusudama and tessellations",
    "Washi kusudama delight origami folders",
    "Origami tessellations: folders crease washi by hand",
]


def topic_of(collection, key):
    row = collection.show(key)
    return row["topic"], row["label"]


def test_a_name_and_its_id_outlast_adds_removals_refreshes_and_refits(collection, news):
    collection.add(news[:110])
    star = collection.stars(limit=1)[0]
    members = [row["id"] for row in collection.export() if row["star"] == star["star"]]
    collection.rename_topic(star["topic"], "Ours")
    collection.add(news[110:215])
    for record in news[215:]:
        collection.add([record])
    collection.remove([star["star"]])
    collection.refresh_topics(level=-2)
    collection.refresh_topics(level=0)
    collection.rebuild()
    kept = [topic_of(collection, key) for key in members if key != star["star"]]
    assert kept.count((star["topic"], "Ours")) > len(kept) / 2
    collection.rename_topic(star["topic"], "")
    assert "Ours" not in [row["label"] for row in collection.topics()]
    with pytest.raises(NotFoundError):
        collection.rename_topic(10**30, "None")


def test_a_story_opens_is_born_and_ends(collection, news):
    version = collection.add(news).version
    first = collection.add([{"id": "b0", "text": ORIGAMI[0]}, {"id": "copy", "text": ORIGAMI[0]}])
    assert [(e.kind, e.document) for e in first.events] == [("first", "b0")]
    assert 0.8 < first.events[0].novelty <= 1
    topic, label = topic_of(collection, "b0")
    assert label and collection.add([{"id": "b1", "text": ORIGAMI[1]}]).events == []
    assert [
        (e.kind, e.topic) for e in collection.add([{"id": "b2", "text": ORIGAMI[2]}]).events
    ] == [("born", topic)]
    assert [(e.kind, e.topic) for e in collection.remove(["b0", "b1", "b2", "copy"]).events] == [
        ("ended", topic)
    ]
    assert [e.kind for e in collection.events(after=version)] == ["first", "born", "ended"]
    assert [e.kind for e in collection.events(since="1h", kinds=["born"])] == ["born"]
    assert collection.cypher("recent-events", limit=1)[0]["kind"] == "ended"
    assert collection.verify().ok


def test_a_close_document_joins_its_neighbours_topic(collection, news):
    collection.add(news)
    topic = collection.stars(limit=1)[0]
    text = collection.show(topic["star"])["text"] + " Officials said more would follow."
    change = collection.add([{"id": "new", "text": text}])
    assert (change.placements[0].topic, change.events) == (topic["topic"], [])


def test_levels_merge_and_split_topics(collection, news):
    collection.add(news)
    count = collection.status()["topics"]
    merges = collection.refresh_topics(level=-6).events
    assert collection.status()["topics"] < count
    assert "merged" in {event.kind for event in merges} and not any(e.refit for e in merges)
    splits = collection.rebuild(level=0).events
    assert collection.status()["topics"] == count
    assert "split" in {event.kind for event in splits} and all(e.refit for e in splits)


def test_topics_refresh_by_themselves(collection, news):
    collection.add(news[:220])
    refreshed = [collection.add([record]).refreshed for record in news[220:245]]
    assert 1 <= sum(refreshed) <= 3


def test_a_removed_documents_words_leave_the_label(collection, news):
    collection.add(news)
    collection.add(
        [
            {"id": "x", "text": "Quokka zeppelin xylophone"},
            {"id": "y", "text": "zeppelin xylophone"},
        ]
    )
    collection.remove("x")
    assert "quokka" not in topic_of(collection, "y")[1].lower()


@pytest.mark.parametrize(
    ("old", "groups", "expected"),
    [
        ([1, 1, 1, 2, 2, -1], [1, 1, 1, 0, 0, 0], [2, 1]),
        ([1, 1, 1, 1, 1], [0, 0, 1, 1, 1], [-1, 1]),
        ([1, 1, 1, 2, 2], [0, 0, 0, 0, 0], [1]),
    ],
    ids=["same", "split", "merge"],
)
def test_ids_pass_to_the_heir(old, groups, expected):
    assert heirs(np.array(old, np.int32), np.array(groups)).tolist() == expected
