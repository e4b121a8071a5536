"""The stored tree: it matches a build, holds still, and keeps to what the user has named."""

from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import graphstar
from graphstar.engine.regrouping import Regrouping
from graphstar.evaluation.agreement import bcubed
from tests.topics.subjects import is_nested, like_events, paths, records

EIGHT = dict.fromkeys(range(8), 40)


def members(collection, group):
    return {key for key, path in paths(collection).items() if group in path}


def test_it_is_the_tree_of_a_build_and_cypher_can_walk_it(collection):
    given = [*records(EIGHT, stories=3), {"id": "blank", "text": "of the"}]
    collection.add(given)
    built = graphstar.cluster(given)
    assert paths(collection) == paths(built)
    columns = ("topic", "layer", "parent", "size", "stars", "label", "title")
    ours, theirs = (
        [[row[name] for name in columns] for row in one.topics(tree=True)]
        for one in (collection, built)
    )
    assert ours == theirs
    assert collection.show_topic(1)["typical"] == built.show_topic(1)["typical"]
    walked = collection.cypher(
        "MATCH (d:StarDocument {collection: $collection})-[:IN_SUBTOPIC]->(s:StarSubtopic)"
        "-[:PART_OF]->(t:StarTopic)-[:PART_OF]->(a:StarArea) RETURN d.id AS id, "
        "[a.id, t.id, s.id] AS path"
    )
    assert {row["id"]: row["path"] for row in walked} == paths(built)


@pytest.mark.parametrize("scale", [{"level": 2}, {"level": -2}, {"topics": 3}], ids=str)
def test_leaving_a_scale_and_coming_back_restores_the_ids(
    collection, connect, news, scale, tmp_path
):
    collection.add(news[:210])
    collection.add(news[210:])
    before = paths(collection)
    collection.refresh_topics(**scale)
    away = paths(collection)
    assert away != before
    collection.backup(tmp_path / "saved.jsonl")
    with connect() as restored:
        restored.add(tmp_path / "saved.jsonl")
        for one in collection, restored:
            one.refresh_topics(level=0)
            assert paths(one) == before
        restored.drop()
    collection.refresh_topics(**scale)
    assert paths(collection) == away and collection.verify().ok


def test_growing_fourfold_moves_few_documents_and_keeps_the_labels(collection):
    collection.add(records(EIGHT, stories=3))
    first = {row["topic"]: row["label"] for row in collection.topics()}
    before, moved = paths(collection), []
    for seed in range(1, 13):
        collection.add(records(dict.fromkeys(range(8), 10), seed, stories=3))
        after = paths(collection)
        moved.append(sum(after[key][1] != path[1] for key, path in before.items()) / len(before))
        before = after
    assert sum(moved) / len(moved) <= 0.02
    last = {row["topic"]: row["label"] for row in collection.topics()}
    assert len(first.items() & last.items()) >= 0.8 * len(first)


def test_a_refresh_with_nothing_new_changes_nothing(collection, news):
    collection.add(news)
    before = paths(collection), collection.topics(tree=True)
    assert collection.refresh_topics().events == []
    assert (paths(collection), collection.topics(tree=True)) == before


def test_a_new_subject_gets_a_topic_of_its_own(collection):
    collection.add(records(EIGHT))
    for seed in range(1, 6):
        collection.add(records({8: 8, 0: 4}, seed))
    rows = collection.export()
    assert bcubed([row["subject"] for row in rows], [row["topic"] for row in rows]).f1 > 0.95


@pytest.mark.parametrize("layer", ["area", "topic", "subtopic"])
def test_a_named_group_keeps_its_documents(collection, news, layer):
    collection.add(news[:130])
    group = collection.topics(layer=layer)[0]["topic"]
    collection.rename_topic(group, "Ours")
    first = members(collection, group)
    for step in (
        lambda: collection.add(news[130:]),
        lambda: collection.refresh_topics(level=3),
        lambda: collection.refresh_topics(topics=2),
        lambda: collection.rebuild(level=0, language="none"),
    ):
        step()
        assert members(collection, group) >= first
        assert collection.show_topic(group)["label"] == "Ours"
        assert collection.verify().problems == []


def test_a_name_stays_with_its_subject_while_another_grows_out_of_it(collection):
    """The newcomers share words with the named subject at first, and then ever fewer."""
    batches = [records(EIGHT)]
    collection.add(batches[0])
    group = next(row["topic"] for row in collection.export() if row["subject"] == 0)
    collection.rename_topic(group, "Ours")
    for seed in range(1, 9):
        batch = records(dict.fromkeys(range(8), 10) | {0: 4}, seed)
        lent = records({0: 20}, 100 + seed)
        for one, other in zip(records({9: 20}, seed), lent, strict=True):
            words = other["text"].split()[: max(0, 12 - 3 * seed)]
            batch.append(one | {"text": " ".join([one["text"], *words])})
        collection.add(batch)
        batches.append(batch)
        if seed >= 4:
            collection.remove([one["id"] for one in batches.pop(0)])
    held = Counter(row["subject"] for row in collection.export(where={"topic": group}))
    assert held[0] >= 14 and held[0] >= 0.8 * held.total()


def test_documents_that_come_while_the_tree_is_found_keep_it_nested(
    collection, connect, news, monkeypatch
):
    collection.add(news[:250])
    tree = Regrouping.tree

    def slow(asked):
        with connect(collection.name) as other:
            other.add([*news[250:], {"id": "odd", "text": "Quokka zeppelin"}])
        return tree(asked)

    monkeypatch.setattr(Regrouping, "tree", slow)
    collection.refresh_topics(level=2)
    assert len(found := paths(collection)) == 261 and is_nested(found.values())
    assert collection.verify().problems == []


@settings(max_examples=12, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 99)), min_size=4, max_size=9))
def test_any_history_leaves_a_nested_tree_and_names_whole(connect, steps):
    with connect() as collection:
        collection.add(records(dict.fromkeys(range(8), 28), stories=3))
        named = {}
        for number, (step, pick) in enumerate(steps, 1):
            if step == 0:
                collection.add(records({pick % 12: 1 + pick // 2}, number, stories=3))
            elif step == 1:
                collection.remove(list(paths(collection))[pick % 9 :: 9])
            elif step == 2:
                collection.refresh_topics(level=pick % 5 - 2)
            elif step == 3:
                collection.rebuild(topics=pick % 12)
            else:
                group = list(paths(collection).values())[pick][pick % 3]
                collection.rename_topic(group, "Ours")
                named.setdefault(group, members(collection, group))
            found = paths(collection)
            assert is_nested(found.values())
            for group, keys in named.items():
                assert all(group in found[key] for key in keys & found.keys())
        assert collection.verify().problems == []
        collection.drop()


@pytest.mark.parametrize(
    ("damage", "kind"),
    [
        ("SET d.topic_path = [1, 2, 3]", "topic path"),
        ("MATCH (d)-[r:IN_SUBTOPIC]->() DELETE r", "subtopic link"),
        ("MATCH (d)-[:IN_TOPIC]->()-[r:PART_OF]->() DELETE r", "parent link"),
        ("MATCH (d)-[:IN_SUBTOPIC]->(s) SET s.size = 999", "subtopic size"),
    ],
)
def test_verify_finds_damage_to_the_tree_and_rebuild_mends_it(
    collection, cypher, news, damage, kind
):
    collection.add(news[:40])
    cypher(f"MATCH (d:StarDocument {{collection: $c, id: 'n003'}}) {damage}", c=collection.name)
    assert kind in collection.verify().counts
    collection.rebuild()
    assert collection.verify().problems == []


def test_the_documents_with_no_terms_can_be_named_too(collection):
    collection.add(["oil prices rise", "oil prices fall", "of the"])
    collection.rename_topic(0, "Blank")
    collection.add(["gas prices rise", "to a"])
    assert collection.show_topic(0).items() >= {"label": "Blank", "size": 2}.items()
    assert collection.verify().problems == []


def test_dates_can_be_turned_off_and_on_again(collection):
    collection.add(like_events(2))
    before = paths(collection)
    collection.refresh_topics(dates=False)
    assert len({row["topic"] for row in collection.export() if row["subject"] < 0}) == 1
    collection.refresh_topics(dates=True)
    assert paths(collection) == before
