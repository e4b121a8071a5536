import itertools

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

import graphstar
from graphstar import parallel
from graphstar.document import Document
from graphstar.evaluation.agreement import bcubed
from graphstar.text.counts import count_terms
from graphstar.text.records import read_documents
from graphstar.text.tokens import Analyzer
from graphstar.text.weights import Vocabulary, weigh
from graphstar.topics import partition
from graphstar.topics.centroids import reassigned, squared_sums
from graphstar.topics.communities import Network, communities
from graphstar.topics.neighbours import nearest, unit_rows
from graphstar.topics.space import Space
from graphstar.topics.tree import Members, arrange


def find_topics(vectors, level=0):
    return partition.find_topics(Space.of(vectors), level)


def tfidf(texts):
    counts = count_terms([Document(str(i), text) for i, text in enumerate(texts)], Analyzer("none"))
    return weigh(counts, Vocabulary.fit(counts))


def worded(truth):
    """Six words of each document's own subject, and four that any document may use."""
    rng = np.random.default_rng(0)
    return tfidf(
        " ".join(
            [f"s{subject}w{word}" for word in rng.choice(12, 6)]
            + [f"any{word}" for word in rng.choice(500, 4)]
        )
        for subject in truth
    )


def embedded(truth, shared=0):
    """A cloud round each subject; ``shared`` adds a direction that all documents have."""
    rng = np.random.default_rng(0)
    subjects = rng.normal(size=(max(truth) + 1, 96)) + shared
    return (subjects[truth] + rng.normal(size=(len(truth), 96))).astype(np.float32)


def subjects(sizes):
    return np.random.default_rng(1).permutation(np.repeat(np.arange(len(sizes)), sizes))


def dense(vectors):
    return vectors if isinstance(vectors, np.ndarray) else vectors.toarray()


both_kinds = pytest.mark.parametrize("make", [worded, embedded])


@both_kinds
@pytest.mark.parametrize(
    "sizes",
    [[5, 5], [50] * 4, [600] * 3, [8] * 200, [700, 300] + [12] * 30],
    ids=["ten", "two hundred", "few broad", "many small", "mixed"],
)
def test_subjects_are_found_at_any_scale(make, sizes):
    truth = subjects(sizes)
    assert bcubed(truth, find_topics(make(truth)).labels).f1 > 0.93


@pytest.mark.parametrize("sizes", [[30] * 10, [270, 30]])
def test_a_model_that_finds_all_texts_alike_gets_the_same_topics(sizes):
    truth = subjects(sizes)
    assert bcubed(truth, find_topics(embedded(truth, shared=3)).labels).f1 == 1


@both_kinds
@pytest.mark.parametrize("count", [2, 10, 200, 2000])
def test_one_subject_is_not_shattered(make, count):
    # Texts that share a word by chance look like a subtopic; a round cloud has none.
    most = 1 if make is embedded else count**0.5
    assert find_topics(make([0] * count)).labels.max() + 1 <= most


@both_kinds
@pytest.mark.parametrize("count", [0, 1])
def test_no_document_or_one(make, count):
    tree = arrange(Members(make([0])[:count], np.ones(count), np.zeros(count), np.zeros(count)))
    assert (tree.paths.tolist(), tree.broader, tree.finer) == ([[2, 1, 3]] * count, count, count)


@both_kinds
@pytest.mark.parametrize("count", [2, 10])
def test_a_few_unrelated_documents_stay_apart(make, count):
    assert find_topics(make(np.arange(count))).labels.max() + 1 >= 0.8 * count


@pytest.mark.parametrize("level", [-3, 0, 3])
@pytest.mark.parametrize("related", [0, 60, 1200])
def test_documents_that_share_nothing_are_topics_of_their_own(level, related):
    strangers = tfidf(f"only{i}" for i in range(5))
    vectors = sparse.vstack([strangers, worded(subjects([400] * 3))[:related]], format="csr")
    labels = find_topics(vectors, level).labels
    assert (np.bincount(labels)[labels[:5]] == 1).all()


@both_kinds
def test_levels_are_nested_and_foretell_their_neighbours(make):
    vectors = make(subjects([100] * 3 + [15] * 10))
    levels = [find_topics(vectors, level) for level in range(-2, 4)]
    counts = [len(np.unique(level.labels)) for level in levels]
    assert counts == [level.labels.max() + 1 for level in levels]
    assert [level.finer for level in levels[:-1]] == counts[1:]
    assert [level.broader for level in levels[1:]] == counts[:-1]
    assert counts[2] < counts[3] < counts[4] < counts[5]
    for broad, fine in itertools.pairwise(levels):
        assert bcubed(broad.labels, fine.labels).precision == 1


def test_a_broader_level_joins_related_subjects():
    truth = subjects([30] * 8)
    vectors = 1.2 * embedded(truth // 2)[:, ::-1] + embedded(truth)
    natural, broad = (find_topics(vectors, level).labels for level in (0, -1))
    assert bcubed(truth, natural).f1 > 0.95
    assert broad.max() < natural.max()
    assert bcubed(truth // 2, broad).precision == 1


@both_kinds
def test_the_number_of_cores_changes_nothing(make, monkeypatch):
    vectors = make(subjects([100] * 102))
    monkeypatch.setattr(parallel, "CORES", 4)
    expected = find_topics(vectors)
    monkeypatch.setattr(parallel, "CORES", 1)
    with threadpool_limits(1):
        np.testing.assert_equal(find_topics(vectors), expected)


@both_kinds
@pytest.mark.parametrize(("count", "least"), [(300, 1), (10_500, 0.8)])
def test_neighbours_are_exact_among_few_and_nearly_so_among_many(make, count, least):
    rows = unit_rows(make(subjects([30] * (count // 30))))
    found = nearest(rows, 10)
    exact = dense(rows[:300] @ rows.T)
    np.fill_diagonal(exact, 0)
    reached = np.take_along_axis(exact, found.rows[:300], axis=1)
    assert np.mean(reached >= np.sort(exact)[:, [-10]] - 1e-6) >= least
    assert (np.diff(np.sort(found.rows[:300])) > 0).all()


def test_communities_reach_the_modularity_of_networkx():
    graph = nx.planted_partition_graph(12, 25, 0.3, 0.02, seed=0)
    labels = communities(Network.of(nx.to_scipy_sparse_array(graph, dtype=np.float32)), 1.0)
    ours = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    theirs = nx.community.louvain_communities(graph, seed=0)
    assert nx.community.modularity(graph, ours) > nx.community.modularity(graph, theirs) - 0.005


@both_kinds
def test_squared_sums_equal_the_plain_sums(make):
    truth = subjects([1, 7, 30]).astype(np.int32)
    rows = unit_rows(make(truth))
    expected = [np.square(dense(rows)[truth == label].sum(axis=0)).sum() for label in range(3)]
    assert squared_sums(rows, truth) == pytest.approx(expected, rel=1e-5)


def test_strays_return_to_their_centroid_and_no_group_vanishes():
    truth = subjects([40] * 3).astype(np.int32)
    rows = unit_rows(worded(truth))
    labels = np.concatenate([[3], (truth[1:10] + 1) % 3, truth[10:]], dtype=np.int32)
    mended = reassigned(rows, Network.of(rows @ rows.T), labels, 0.2)
    assert mended.tolist() == [3, *truth[1:]]


@pytest.mark.parametrize(("name", "least"), [("tweet89", 0.83), ("googlenews-t", 0.78)])
def test_real_topics_are_good_and_survive_a_twentieth_going(data, name, least):
    documents = read_documents(data / f"{name}.jsonl.gz")
    scores = []
    for kept in (documents, [d for i, d in enumerate(documents) if i % 20]):
        records = [{"id": d.id, "text": d.content, "known": d.fields["labels"][0]} for d in kept]
        rows = list(graphstar.cluster(records).rows())
        scores.append(bcubed([row["known"] for row in rows], [row["topic"] for row in rows]).f1)
    assert min(scores) > least
    assert np.ptp(scores) < 0.04
