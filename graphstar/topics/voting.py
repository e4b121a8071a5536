"""The place of a document that arrives between two refreshes."""

from collections.abc import Sequence


def least_cosine(threshold: float, dense: bool) -> float:
    """The cosine that a document needs in order to vote. It is lower than a star's threshold.

    >>> least_cosine(0.2, dense=False)
    0.1
    """
    return min(threshold, 0.8 if dense else 0.3) / 2


def vote(paths: Sequence[list[int]], cosines: Sequence[float], least: float) -> list[int] | None:
    """The topic, and then its subtopic, that the nearest documents favour; None if all are far.

    >>> vote([[9, 1, 5], [9, 2, 6], [9, 2, 7]], [0.5, 0.4, 0.45], least=0.1)
    [9, 2, 7]
    """
    voters = [(path, one * one) for path, one in zip(paths, cosines, strict=True) if one >= least]
    for layer in (1, 2):
        votes: dict[int, float] = {}
        for path, weight in voters:
            votes[path[layer]] = votes.get(path[layer], 0) + weight
        winner = max(votes, key=votes.__getitem__, default=None)
        voters = [voter for voter in voters if voter[0][layer] == winner]
    return voters[0][0] if voters else None


def opens_story(cosine: float, threshold: float, measure: str) -> bool:
    """Whether a document is the first of its story, given its cosine to the closest earlier one.

    >>> opens_story(0.1, 0.2, "cosine")
    True
    """
    return cosine < (2 * threshold / (1 + threshold) if measure == "jaccard" else threshold)
