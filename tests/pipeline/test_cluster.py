"""One-shot clustering, on the inputs that break other tools."""

import random
import unicodedata

import numpy as np
import pytest

import graphstar


def by_id(found):
    return {row["id"]: row for row in found.rows()}


def test_order_plays_no_part_and_rows_keep_the_inputs(news):
    shuffled = random.Random(1).sample(news, len(news))
    found = graphstar.cluster(shuffled)
    assert by_id(found) == by_id(graphstar.cluster(news))
    assert [row["id"] for row in found.rows()] == [record["id"] for record in shuffled]


@pytest.mark.parametrize("texts", [[], ["oil"], ["oil prices", "oil prices rise"]])
def test_a_handful(texts):
    found = graphstar.cluster(texts)
    assert len({row["star"] for row in found.rows()}) == len(found.topics()) == min(1, len(texts))
    assert found.thresholds()


def test_texts_with_no_terms_are_kept_counted_and_unlinked(caplog):
    rows = list(graphstar.cluster(["", "the and", "!!!", "", "oil", "oil"]).rows())
    assert [row["degree"] for row in rows] == [0, 0, 0, 0, 1, 1]
    assert "4 documents with no terms" in caplog.text


def test_identical_vectors_at_threshold_one():
    vector = np.random.default_rng(0).normal(size=384)
    found = graphstar.cluster([{"id": i, "vector": vector} for i in range(200)], threshold=1.0)
    assert {(row["star"], row["degree"]) for row in found.rows()} == {("0", 199)}


def test_nothing_in_common_gives_singletons():
    found = graphstar.cluster([{"terms": {f"term{i}": 1}} for i in range(300)])
    assert all(row["center"] for row in found.rows())
    assert len(found.topics()) == 300


def test_one_template_is_bounded_or_refused():
    texts = [
        f"Your order {i} has shipped from our warehouse to postcode {i * 7}" for i in range(5000)
    ]
    assert len(graphstar.cluster(texts).linked.edges.a) < 2_000_000
    with pytest.raises(graphstar.EdgeBudgetError, match=r"about 1\d,\d{3},\d{3} edges"):
        graphstar.cluster(texts, threshold=0.3, weighting="binary", max_edges=1_000_000)


@pytest.mark.parametrize(
    ("related", "other", "word"),
    [
        (["北京今天发布暴雨预警", "暴雨预警覆盖北京全市"], "球队赢得冠军", "北京"),
        (["東京で大きな地震が発生", "東京の地震で電車が止まる"], "新しいカメラを発売", "地震"),
        (
            [
                "La sécheresse frappe la région",
                unicodedata.normalize("NFD", "Une sécheresse record dans la région"),
            ],
            "Le match est annulé",
            "sécheresse",
        ),
    ],
)
def test_any_script_links_and_is_labelled(related, other, word):
    first, second, third = graphstar.cluster([*related, other]).rows()
    assert first["star"] == second["star"] != third["star"]
    assert word in first["label"]


def test_topics_follow_content_through_boilerplate(news):
    frame = (
        "<div class='mail'><p>{}</p><p>Kind regards, the news desk. Sent from our office.</p></div>"
    )
    wrapped = [record | {"text": frame.format(record["text"])} for record in news]
    plain, dressed = (graphstar.cluster(records).topic for records in (news, wrapped))
    together = [np.equal.outer(topics, topics) for topics in (plain, dressed)]
    assert (together[0] & together[1]).sum() > 0.8 * max(pairs.sum() for pairs in together)


def test_an_embedding_model_links_texts_that_share_no_word():
    texts = ["The doctor treated the patient", "A physician cared for someone ill", "Stocks fell"]
    first, second, third = graphstar.cluster(texts, model="Xenova/all-MiniLM-L6-v2").rows()
    assert first["star"] == second["star"] != third["star"]
    assert "vector" not in first
