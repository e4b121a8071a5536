"""The tree that a build gives: its layers, its scale, its dates and its labels."""

from collections import Counter, defaultdict

import numpy as np
import pytest

import graphstar
from graphstar import InputError, NotFoundError
from graphstar.evaluation.agreement import bcubed
from tests.topics.subjects import START, is_nested, like_events, paths, records, word


def scores(found, field):
    rows = list(found.rows())
    truth = [row[field] for row in rows]
    return [bcubed(truth, [row["topic_path"][layer] for row in rows]).f1 for layer in range(3)]


@pytest.fixture(scope="module")
def stories():
    return records(dict.fromkeys(range(6), 300), stories=12)


@pytest.fixture(scope="module")
def built(stories):
    return graphstar.cluster(stories)


def test_one_layer_suits_the_sections_and_another_the_stories(built):
    assert is_nested(paths(built).values())
    assert scores(built, "subject")[0] > 0.95
    assert max(scores(built, "story")[1:]) > 0.85


def test_ids_and_order_have_no_effect(stories, built):
    renamed = [one | {"id": one["id"][::-1] + "z"} for one in reversed(stories)]
    other = graphstar.cluster(renamed)
    assert {key[-2::-1]: path for key, path in paths(other).items()} == paths(built)
    shown = [
        [(row["topic"], row["label"], row["title"]) for row in found.topics(tree=True)]
        for found in (built, other)
    ]
    assert shown[0] == shown[1]


@pytest.mark.parametrize("count", [1, 3, 20, 70])
def test_about_as_many_topics_as_are_asked_for(stories, count):
    found = graphstar.cluster(stories, topics=count)
    assert 0.9 * count <= len(found.topics()) <= count
    assert is_nested(paths(found).values())


def test_a_count_and_a_level_exclude_each_other():
    with pytest.raises(InputError, match="not both"):
        graphstar.cluster(["a text"], topics=5, level=1)


def test_no_topic_holds_over_a_fifth():
    found = graphstar.cluster(records({0: 700, 1: 150, 2: 150, 3: 150}, stories=5))
    assert found.topics()[0]["size"] <= 1150 / 5


def test_what_is_one_thing_may_hold_more():
    chance = np.random.default_rng(0)
    truth = np.repeat(np.arange(5), [600, 100, 100, 100, 100])
    vectors = chance.normal(size=(5, 96))[truth] + chance.normal(size=(1000, 96))
    assert graphstar.cluster(vectors).topics()[0]["size"] == 600


def test_many_unrelated_stories_make_a_few_areas():
    found = graphstar.cluster(records(dict.fromkeys(range(80), 16)))
    assert len(found.topics()) > 60 and 2 <= len(found.topics(layer="area")) <= 15


def test_documents_with_no_terms_have_a_branch_of_their_own():
    found = graphstar.cluster(["oil prices rise", "oil prices fall", "the", "of it"])
    assert list(paths(found).values()) == [[2, 1, 3], [2, 1, 3], [4, 0, 5], [4, 0, 5]]
    assert found.show_topic(4)["label"] == "(no terms)"


@pytest.mark.parametrize("count", [2, 4])
def test_like_events_are_parted_and_steady_subjects_are_not(count):
    given = like_events(count)
    assert scores(graphstar.cluster(given), "subject")[1] > 0.97
    undated = graphstar.cluster(given, dates=False).rows()
    assert len({row["topic"] for row in undated if row["subject"] < 0}) <= 2


def test_dates_that_show_nothing_change_nothing():
    given = records(dict.fromkeys(range(6), 100), days=lambda chance, _: chance.uniform(0, 365))
    assert paths(graphstar.cluster(given)) == paths(graphstar.cluster(given, dates=False))


@pytest.mark.parametrize("layer", ["area", "topic", "subtopic"])
def test_labels_describe_their_whole_groups_and_differ(built, layer):
    texts, place = defaultdict(list), ["area", "topic", "subtopic"].index(layer)
    for row in built.rows():
        texts[row["topic_path"][place]].append(set(row["text"].split()))
    groups, covered = built.topics(layer=layer), 0
    for group in groups:
        words, held = group["label"].replace(",", "").split(), texts[group["topic"]]
        assert min(np.mean([one in own for own in held]) for one in words) >= 0.05
        covered += sum(not own.isdisjoint(words) for own in held)
    assert covered >= 0.7 * len(built.documents)
    assert len({group["label"] for group in groups}) == len(groups)


def test_the_title_is_a_typical_documents_and_not_the_best_connected_ones():
    given = records(dict.fromkeys(range(4), 60))
    stock = f"{word(1, 0, 1)} {word(1, 0, 2)} {word(9, 1)}"
    given += [{"id": f"s{n}", "title": "test", "text": f"{stock} {word(8, n)}"} for n in range(9)]
    found = graphstar.cluster(given, topics=4)
    assert "test" not in [row["title"] for row in found.topics()]


def test_the_tree_lists_each_group_before_its_parts(built):
    rows, above = built.topics(tree=True), {}
    for row in rows:
        depth = ["area", "topic", "subtopic"].index(row["layer"])
        assert row["parent"] == above.get(depth - 1)
        above[depth] = row["topic"]
    sizes = Counter()
    for row in rows:
        sizes[row["layer"]] += row["size"]
    assert set(sizes.values()) == {1800}
    assert len(built.topics(tree=True, limit=1)) == 3


def test_any_layers_id_selects_and_shows(built):
    area = built.topics(layer="area")[0]
    assert len(list(built.rows(where={"topic": area["topic"]}))) == area["size"]
    shown = built.show_topic(area["topic"])
    assert sum(part["size"] for part in shown["parts"]) == area["size"]
    assert [paths(built)[one["id"]][0] for one in shown["typical"]] == [area["topic"]] * 5
    with pytest.raises(NotFoundError):
        built.show_topic(10**30)
    with pytest.raises(InputError, match="area, topic or subtopic"):
        built.topics(layer="theme")


def test_periods_count_every_dated_document():
    found = graphstar.cluster(records({0: 24}, days=lambda chance, _: chance.randrange(12)))
    periods = found.show_topic(found.topics(layer="area")[0]["topic"])["periods"]
    assert len(periods) == 12 and periods[0]["start"] >= START
    assert sum(one["count"] for one in periods) == found.topics(layer="area")[0]["size"]
