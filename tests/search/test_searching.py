import json

import numpy as np
import pytest
from typer.testing import CliRunner

from graphstar import InputError, NotFoundError
from graphstar.cli.app import app
from graphstar.engine.catching_up import Everything
from graphstar.engine.state import Stamp

NEWS = [
    {"id": "oil1", "text": "crude oil prices rise as opec cuts output", "desk": "energy"},
    {"id": "oil2", "text": "opec cuts output and crude oil prices jump", "date": "2026-03-01"},
    {"id": "oil3", "text": "crude oil prices fall on opec output", "score": 7},
    {"id": "food1", "text": "olive oil harvest fails in the drought", "desk": "food"},
    {"id": "food2", "text": "drought ruins the olive oil harvest again", "desk": "food"},
    {"id": "ball", "text": "the striker scores twice"},
    {"id": "blank", "text": ""},
]


class Letters:
    """Embeds a text as its counts of three letters."""

    def encode(self, texts):
        return [[text.count(letter) for letter in "xyz"] for text in texts]


@pytest.fixture
def news(collection):
    collection.add(NEWS, threshold=0.3)
    return collection


def ids(hits):
    return [hit.id for hit in hits]


def test_options_choose_the_hits(news):
    hits = news.search("oil prices")
    assert sorted(ids(hits)[:3]) == ["oil1", "oil2", "oil3"] and len(hits) == 5
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert news.search("oil prices", limit=2) == hits[:2]
    assert sorted(ids(news.search("oil", where={"desk": "food"}))) == ["food1", "food2"]
    assert ids(news.search("oil prices", 1, where=["desk=energy"])) == ["oil1"]
    assert ids(news.search("oil", since="2026-01-01")) == ["oil2"]
    assert [key[:3] for key in ids(news.search("oil prices", diverse=True))] == ["oil", "foo"]
    assert ids(news.search(like="food1"))[0] == "food2"
    assert "food1" not in ids(news.search(like="food1", method="bm25"))
    assert news.search(like="blank") == []
    row = news.search("fall")[0].row()
    assert row["user_score"] == 7 and row["text"] == NEWS[2]["text"]


def test_hits_are_organised_into_labelled_groups(news):
    hits = news.search("oil prices", organize=True)
    assert [key[:3] for key in ids(hits)] == ["oil"] * 3 + ["foo"] * 2
    assert len({(hit.star, hit.label) for hit in hits}) == 2
    assert "opec" in hits[0].label and "olive" in hits[-1].label


def test_a_query_is_only_text(news):
    assert ids(news.search('striker\') DETACH DELETE d // $x `a` "OR" -scores* \udc80')) == ["ball"]
    for query in ("", "the and", "!!!", "zebra"):
        assert news.search(query) == news.search(query, method="best-star", organize=True) == []


def test_bad_requests_are_refused(news):
    for arguments in (
        {},
        {"query": "oil", "like": "oil1"},
        {"query": "oil", "method": "best"},
        {"query": "oil", "limit": -1},
        {"query": "oil", "stars": 0},
        {"query": [1.0, 0.0]},
        {"query": {"txt": "oil"}},
    ):
        with pytest.raises(InputError):
            news.search(**arguments)
    with pytest.raises(NotFoundError):
        news.search(like="nobody")


def test_results_follow_online_changes(collection):
    generator = np.random.default_rng(0)
    words = [f"w{number}" for number in range(60)]

    def records(numbers):
        return [{"id": n, "text": " ".join(generator.choice(words, 8)), "n": n} for n in numbers]

    collection.add(records(range(300)), threshold=0.5)
    best = ids(collection.search("w1 w2", 6))
    assert not collection.remove(best[:3]).refitted
    collection.add([{"id": best[3], "text": "zebra"}, *records(range(300, 330))], refit=False)
    assert ids(collection.search("zebra")) == [best[3]]
    methods = "auto", "bm25", "stairs", "cosine", "best-star"
    online = {method: collection.search("w1 w2", 400, method=method) for method in methods}
    holders = {row["id"] for row in collection.export() if {"w1", "w2"} & {*row["text"].split()}}
    assert set(ids(online["auto"])) == holders
    # A state read from the database has no rows for the removed documents.
    collection._client.cache.state = collection._client.read(read_afresh)
    for method, hits in online.items():
        afresh = collection.search("w1 w2", 400, method=method)
        assert {h.id: h.score for h in afresh} == pytest.approx({h.id: h.score for h in hits})


def read_afresh(stored):

    state = Everything.read(stored).apply()
    state.stamp = Stamp(stored.header.uid, stored.header.commits, stored.header.token)
    return state


def test_a_rare_field_value_is_found_far_down(collection):
    collection.add([{"id": f"{n:04}", "text": "oil", "n": n} for n in range(1100)])
    assert ids(collection.search("oil", where={"n": [3, 1099]})) == ["0003", "1099"]


def test_own_vectors_are_searched_by_vector_by_words_or_by_both(collection):
    vectors = {"east": [1, 0], "north": [0, 1], "northeast": [1, 1], "west": [-1, 0]}
    collection.add([{"id": key, "text": key, "vector": v} for key, v in vectors.items()])
    hits = collection.search(np.array([2, 0]))
    assert [(hit.id, round(hit.score, 4)) for hit in hits] == [("east", 1), ("northeast", 0.7071)]
    assert ids(collection.search("west")) == ["west"]
    assert {"west", "north"} <= set(ids(collection.search({"text": "west", "vector": [0, 1]})))
    with pytest.raises(InputError, match=r"3 dimensions.*have 2"):
        collection.search([1, 0, 0])
    with pytest.raises(InputError, match="needs a vector"):
        collection.search("west", method="cosine")
    collection.remove(list(vectors))
    assert collection.search([1, 0]) == collection.search("west") == []


def test_an_embedded_collection_finds_by_meaning_and_by_word(collection):
    texts = {"meaning": "xxx", "word": "yyy serial123", "neither": "zzz"}
    collection.add([{"id": key, "text": text} for key, text in texts.items()], model=Letters())
    assert sorted(ids(collection.search("xx serial123"))) == ["meaning", "word"]
    assert ids(collection.search("xx serial123", method="cosine")) == ["meaning"]


def test_the_command_prints_rows_and_runs(news, server, tmp_path):
    def run(*words):
        settings = {"NEO4J_URI": server.uri, "NEO4J_PASSWORD": server.password}
        arguments = ["search", *map(str, words), "-c", news.name]
        return CliRunner().invoke(app, arguments, env=settings, catch_exceptions=False).stdout

    row = json.loads(run("harvest", "fails", "-n", 1, "-f", "jsonl"))
    assert (row["id"], row["desk"]) == ("food1", "food") and row["score"] > 0
    assert "(3)" in run("oil prices", "--organize").splitlines()[1]
    queries = tmp_path / "queries.csv"
    queries.write_text("id,text\nq1,striker\nq2,zebra\nq3,harvest fails\n")
    lines = [line.split()[:4] for line in run("--queries", queries).splitlines()]
    assert lines == [
        ["q1", "Q0", "ball", "1"],
        ["q3", "Q0", "food1", "1"],
        ["q3", "Q0", "food2", "2"],
    ]
    assert json.loads(run("--queries", queries, "-f", "jsonl").splitlines()[0])["_query"] == "q1"
