"""Templates and footers are learned from the documents. All texts here are model-written."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphstar
from graphstar.document import Document
from graphstar.evaluation.agreement import bcubed
from graphstar.text.template_learning import learn_templates
from graphstar.text.templates import Templates, phrases
from graphstar.text.tokens import Analyzer
from tests.topics.subjects import paths, records, word

FORMS = [
    "Fault summary\n{}\nBefore filing, confirm that your firmware matches the supported table.\n"
    "Attach console output, serial numbers and a photograph of the rear panel.",
    "Wish list entry\n{}\nProposals compete for votes during quarterly planning meetings.\n"
    "Explain the commercial benefit, and estimate how many colleagues would gain.",
    "{} This notice travels under warehouse privacy rules, so destroy stray printed copies.",
]


def templated(sizes, seed=0):
    chance = random.Random(seed)
    return [
        one | {"text": chance.choice(FORMS).format(one["text"])} for one in records(sizes, seed)
    ]


def orders(count, wording="Your order {number} has shipped"):
    chance = random.Random(0)
    names = [word(7, n).title() for n in range(40)]
    return [
        {"id": f"o{n}", "text": wording.format(number=n, name=chance.choice(names))}
        for n in range(count)
    ]


class Words:
    """An encoder that, like a real one, is swayed by whatever there is most of."""

    def encode(self, texts):
        vectors = np.zeros((len(texts), 256), np.float32)
        for row, text in enumerate(texts):
            for one in text.split():
                vectors[row, random.Random(one).randrange(256)] += 1
        return vectors


@pytest.mark.parametrize("model", ["tfidf", Words()], ids=["terms", "embeddings"])
def test_templates_decide_neither_topics_nor_labels_nor_titles(model):
    found = graphstar.cluster(templated(dict.fromkeys(range(6), 50)), model=model)
    rows = list(found.rows())
    assert bcubed([row["subject"] for row in rows], [row["topic"] for row in rows]).f1 > 0.93
    shown = " ".join(f"{row['label']} {row['title']}" for row in found.topics(tree=True))
    assert all(one.startswith("k") for one in shown.split())


@pytest.mark.parametrize(
    "wording",
    [
        "Your order {number} has shipped",
        "Hello {name},\nYour order X{name}{number} has shipped",
        "Dear {name}, parcel {number} is on its way to you now",
    ],
)
@pytest.mark.parametrize("count", [60, 1000])
def test_texts_that_are_only_a_template_form_one_topic(wording, count):
    given = records(dict.fromkeys(range(6), 50)) + orders(count, wording)
    found = paths(graphstar.cluster(given))
    [path] = {tuple(path) for key, path in found.items() if key.startswith("o")}
    assert sum(other[1] == path[1] for other in found.values()) == count


def test_sentences_that_recur_within_one_subject_are_no_template():
    chance = random.Random(0)
    pools = [[one["text"] for one in records({subject: 8}, subject)] for subject in range(5)]
    texts = ["\n".join(chance.sample(pool, 3)) for pool in pools for _ in range(60)]
    assert learn_templates([Document(text, text) for text in texts], Analyzer()) == ""


def test_plain_texts_have_none_and_no_clean_learns_none(news):
    assert graphstar.cluster(news).settings.templates == ""
    assert graphstar.cluster(templated({0: 60, 1: 60}), clean=False).settings.templates == ""


@given(st.lists(st.sampled_from(["a", "b", "c", "d", "12", "é", "Name", "\n", "東京", "."])))
def test_no_word_is_lost(words):
    text = " ".join(words)
    own, asides, form = Templates("a b c d\nb c d 0\nc d 0 a\na\n東 京").split(text)
    letters = [sorted(filter(str.isalnum, one)) for one in (text, own + asides)]
    assert letters[0] == letters[1] and not (form and asides)


def test_a_collection_learns_a_template_that_arrives_later(collection):
    collection.add(records(dict.fromkeys(range(6), 80)))
    assert collection.status()["template_phrases"] == 0
    change = collection.add(templated(dict.fromkeys(range(6), 30), seed=1))
    assert change.refitted and collection.status()["template_phrases"] > 0
    rows = collection.export()
    assert bcubed([row["subject"] for row in rows], [row["topic"] for row in rows]).f1 > 0.93
    assert {one.id: one.topic for one in change.placements}.items() <= {
        (row["id"], row["topic"]) for row in rows
    }
    assert "firmware" in collection.search("firmware", 1)[0].document.text
    assert collection.verify().problems == []


def test_a_later_notice_joins_the_others_at_once(collection):
    given = records(dict.fromkeys(range(6), 50)) + orders(101)
    topic = collection.add(given[:-1]).placements[-1].topic
    assert collection.add(given[-1:]).placements[0].topic == topic


def test_only_texts_whose_words_change_are_embedded_again(collection):
    class Counting(Words):
        texts = 0

        def encode(self, texts):
            self.texts += len(texts)
            return super().encode(texts)

    collection.add(records(dict.fromkeys(range(6), 80)), model=(model := Counting()))
    model.texts = 0
    collection.add(templated(dict.fromkeys(range(6), 20), seed=1))
    assert model.texts == 2 * 120 and collection.verify().ok


@pytest.mark.parametrize(
    "text",
    [
        "Toner empty\n{}",
        "Toner Empty\n{}",
        "Toner is empty. {}",
        "Printer Jams With Thick Glossy Paper {}",
    ],
)
def test_a_few_words_of_its_own_keep_a_text_out_of_the_form(text):
    footer = "This notice travels under warehouse privacy rules so destroy stray printed copies"
    templates = Templates("\n".join(map(" ".join, next(phrases(footer)))))
    own, _, form = templates.split(text.format(footer))
    assert (own.strip(". "), form) == (text.format("").strip(". \n"), 0)
