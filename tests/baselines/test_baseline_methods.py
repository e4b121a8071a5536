import networkx as nx
import numpy as np
import pytest
from scipy.cluster import hierarchy

import graphstar
from graphstar.baselines import METHODS, linkage, run, single_pass, space
from graphstar.baselines.pairwise import compact, similarity
from graphstar.evaluation.agreement import ari

VARIANTS = [
    *((method, {}) for method in METHODS),
    *(("seeded", {"seeds": rule}) for rule in ("most-terms", "random", "index")),
    ("seeded", {"overlap": "true"}),
    *(("single-pass", {"representative": which}) for which in ("first", "last")),
    ("single", {"clusters": "3"}),
]
NEWS = {
    "a": "oil price barrel opec output",
    "b": "oil price barrel",
    "c": "cup final goal striker",
    "d": "cup final oil price",
    "e": "violin",
}


def news(**options):
    return graphstar.cluster([{"id": key, "text": text} for key, text in NEWS.items()], **options)


def named(grouping):
    return ["".join("abcde"[row] for row in group) for group in grouping.groups]


def stories(count=120, subjects=4):
    random = np.random.default_rng(0)
    words = (random.choice(9, 6, replace=False) for _ in range(count))
    return [
        {"id": f"{n:03}", "terms": {f"{n % subjects}/{word}": 1 + word % 3 for word in some}}
        for n, some in enumerate(words)
    ]


def scattered(count=90):
    random = np.random.default_rng(1)
    words = [random.integers(70, size=1 + n % 5) for n in range(count)]
    records = [{"terms": {f"t{w}": random.uniform(1, 4) for w in some}} for some in words]
    return [*records, *records[:5], {"text": ""}]


@pytest.mark.parametrize(("method", "options"), VARIANTS)
def test_every_document_gets_a_group_in_the_smallest_collections(method, options):
    hard = [[], [""], ["oil"], ["oil", "oil"], ["oil", "gas"], ["", "", "oil"], np.eye(2)]
    for source in hard:
        found = run(graphstar.cluster(source), method, **options)
        assert len(found.labels) == len(source)
        assert set(found.labels) == set(range(len(found.groups)))
        assert all(row in found.groups[label] for row, label in enumerate(found.labels))


@pytest.mark.parametrize(
    ("method", "options"),
    [
        *((method, {"threshold": 0.1}) for method in ("single", "single-pass", "louvain")),
        *((method, {"clusters": 4}) for method in ("single", "complete", "average", "kmeans")),
        ("seeded", {"clusters": 4}),
    ],
)
def test_separate_subjects_are_found(method, options):
    found = run(graphstar.cluster(stories()), method, **options)
    assert ari(np.arange(120) % 4, found.labels) == 1


@pytest.mark.parametrize("method", [method for method in METHODS if method != "single-pass"])
def test_the_order_of_the_input_plays_no_part(method):
    one, other = (run(graphstar.cluster(scattered()[::step]), method) for step in (1, -1))
    assert np.array_equal(one.labels, other.labels)


@pytest.mark.parametrize("threshold", [0.05, 0.5, 1.0])
def test_single_link_gives_the_connected_parts_at_any_threshold(threshold):
    found = graphstar.cluster(scattered(), threshold=0.3)
    graph = nx.Graph(similarity(found.linked.vectors) >= threshold - 1e-6)
    groups = run(found, "single", threshold=threshold).groups
    assert {frozenset(g) for g in groups} == set(map(frozenset, nx.connected_components(graph)))


@pytest.mark.parametrize("method", ["single", "complete", "average"])
def test_the_dendrogram_is_one_that_scipy_reads_and_cuts_alike(method):
    found = graphstar.cluster(scattered(), threshold=0.3)
    grouping = run(found, method)
    rows = grouping.dendrogram_rows()
    tree = [[row["left"], row["right"], 1 - row["similarity"], row["size"]] for row in rows]
    assert ari(hierarchy.fcluster(np.array(tree), 0.7, "distance"), grouping.labels) == 1
    leaves = [row[side] for row in rows for side in ("left_id", "right_id") if row[side]]
    assert sorted(leaves) == found.corpus.ids


def test_past_the_limit_only_single_link_runs_and_its_dendrogram_ends_early(monkeypatch):
    found = graphstar.cluster(scattered(), threshold=0.3)
    whole = [row["similarity"] for row in run(found, "single").dendrogram_rows()]
    for module in (space, linkage):
        monkeypatch.setattr(module, "MAX_ALL_PAIRS", 50)
    for method in ("complete", "average"):
        with pytest.raises(graphstar.InputError, match="at most 50, not 96"):
            run(found, method)
    single = run(found, "single")
    rows = single.dendrogram_rows()
    assert [row["similarity"] for row in rows] == pytest.approx([s for s in whole if s >= 0.3])
    assert {frozenset(g) for g in single.groups} <= set(map(frozenset, single.tree().clusters()))


@pytest.mark.parametrize("measure", ["cosine", "jaccard"])
@pytest.mark.parametrize("representative", ["first", "last", "average"])
def test_single_pass_equals_a_plain_loop(measure, representative, monkeypatch):
    monkeypatch.setattr(single_pass, "BLOCK", 7)
    found = graphstar.cluster(scattered(), threshold=0.2, measure=measure)
    rows = compact(found.linked.vectors).toarray()
    if measure == "cosine":
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
    part = {"first": slice(1), "last": slice(-1, None), "average": slice(None)}[representative]
    clusters = []
    for row in found.arrival:
        means = [rows[members[part]].mean(axis=0) for members in clusters]
        scores = similarity(rows[row], means, measure=measure) if means else [0]
        if max(scores) >= 0.2:
            clusters[np.argmax(scores)].append(row)
        else:
            clusters.append([row])
    groups = run(found, "single-pass", representative=representative).groups
    assert [group.tolist() for group in groups] == list(map(sorted, clusters))


def test_seed_rules_and_the_ragbag():
    longest = run(news(), "seeded", seeds="most-terms", clusters=3)
    assert (named(longest), longest.ragbag) == (["ab", "c", "d", "e"], 3)
    newest = run(news(), "seeded", seeds="most-unique", clusters=3)
    assert (named(newest), newest.ragbag) == (["ab", "cd", "e"], None)
    listed = run(news(), "seeded", seeds="index", clusters=2)
    assert (named(listed), listed.ragbag) == (["ab", "cd", "e"], 2)
    draws = {tuple(named(run(news(), "seeded", seeds="random", seed=seed))) for seed in range(6)}
    assert len(draws) > 1


def test_synthetic_seeds_overlap_above_the_threshold():
    found = run(news(), "seeded", texts="oil prices|cup finals", overlap=True, threshold=0.3)
    assert (named(found), found.ragbag) == (["abd", "cd", "e"], 2)
    assert found.labels.tolist() == [0, 0, 1, 1, 2]


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("ward", {}, "Choose from single, complete"),
        ("kmeans", {"threshold": 0.3}, "no option 'threshold'. Choose from clusters, seed"),
        ("average", {"method": "single"}, "no option 'method'"),
        ("kmeans", {"clusters": "2.5"}, "whole number"),
        ("kmeans", {"clusters": 0}, "whole number"),
        ("single", {"threshold": "nan"}, r"\(0, 1\]"),
        ("single", {"threshold": 0.2, "clusters": 2}, "not both"),
        ("seeded", {"seeds": "best"}, "most-terms"),
        ("seeded", {"seeds": "synthetic"}, "texts"),
        ("seeded", {"overlap": "maybe"}, "true or false"),
    ],
)
def test_bad_options(method, options, message):
    with pytest.raises(graphstar.InputError, match=message):
        run(news(), method, **options)


def test_only_linkage_has_a_dendrogram():
    with pytest.raises(graphstar.InputError, match="single, complete and average"):
        run(news(), "c3m").dendrogram_rows()
