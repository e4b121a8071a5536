"""First-story detection on news-events in date order, beside a nearest-neighbour threshold."""

from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import graphstar
from benchmarks.harness import labels, load, print_table
from graphstar.evaluation.detection import detection_curve, detection_rates

USUAL_COSINE = 0.2


def measure(data: Path) -> None:
    documents = sorted(
        (d for d in load(data, "news-events") if d.date), key=lambda d: (d.date, d.id)
    )
    events = [own[0] for own in labels(documents)]
    with graphstar.open("detection") as collection:
        flags = [any(e.kind == "first" for e in collection.add([d]).events) for d in documents]
    # The baseline's weights are fitted to the whole stream, which graphstar has yet to see.
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    vectors = vectorizer.fit_transform([document.content for document in documents])
    novelty = 1 - np.tril((vectors @ vectors.T).toarray(), -1).max(axis=1)
    best = min(detection_curve(events, novelty), key=lambda point: point.cost)
    results = {
        "graphstar, no options": detection_rates(events, flags),
        f"nearest neighbour below {USUAL_COSINE}": detection_rates(
            events, novelty > 1 - USUAL_COSINE
        ),
        "nearest neighbour, threshold chosen by the labels": best,
    }
    print(f"news-events: {len(documents)} articles, {len(set(events))} events\n")
    print_table(
        ["first story", "missed", "false alarms", "cost"],
        ([name, found.miss, found.false_alarm, found.cost] for name, found in results.items()),
    )
