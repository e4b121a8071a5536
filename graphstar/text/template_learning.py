"""Learns a collection's templates: phrases that recur, and say nothing of the rest of a text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
from scipy import sparse

from graphstar.document import Document, content_digest
from graphstar.keytable import factorize
from graphstar.text.counts import count_terms
from graphstar.text.templates import Phrase, Templates, phrases
from graphstar.text.tokens import Analyzer
from graphstar.text.weights import Vocabulary, weigh

SAMPLE = 2000  # documents
FEWEST_HOLDERS = 10

_SAMPLE_CHARACTERS, _MOST_CHARACTERS = 1_000_000, 8000
_LEAST_SHARE = 0.01
_MOST_PHRASES = 2000
# The mean cosine of the rest of the holders' texts, beyond that of any two, at which a phrase tells
# their subject. One that much of the collection holds needs more.
_TELLING, _TELLING_PER_SHARE = 0.05, 0.75
_MATERIAL = 0.05  # of the documents
_NOTICEABLE = 0.15  # of a document


def learn_templates(documents: Sequence[Document], analyzer: Analyzer) -> str:
    """The phrases for ``Templates``; none if they would matter little. Order has no effect.

    >>> texts = [f"Your order {number} has shipped" for number in range(20)]
    >>> print(learn_templates([Document(text, text) for text in texts], Analyzer()))
    order 0 has shipped
    your order 0 has
    """
    plain = analyzer.with_templates("")
    texts = _sample(documents, plain) if analyzer.cleaning else []
    held = [set(chain.from_iterable(phrases(text))) for text in texts]
    least = max(FEWEST_HOLDERS, _LEAST_SHARE * len(texts))
    counts = Counter(chain.from_iterable(held))
    common = [phrase for phrase, n in counts.items() if n >= least and set(phrase) != {"0"}]
    common = sorted(common, key=lambda phrase: (-counts[phrase], phrase))[:_MOST_PHRASES]
    if not _matters(texts, "", _listed(common)):
        return ""
    telling = _telling(texts, held, common, plain)
    learned = _listed([phrase for phrase, tells in zip(common, telling, strict=True) if not tells])
    return learned if _matters(texts, "", learned) else ""


def have_changed(documents: Sequence[Document], analyzer: Analyzer, margin: float = 1) -> bool:
    """Whether the analyzer's templates read these documents much otherwise than their own would.

    A ``margin`` above 1 asks for that much more, so that a close case is not decided to and fro.

    >>> have_changed([Document("a", "It jams")], Analyzer())
    False
    """
    learned = learn_templates(documents, analyzer)
    if learned == analyzer.templates:
        return False
    texts = _sample(documents, analyzer.with_templates(""))
    return _matters(texts, analyzer.templates, learned, margin)


def _sample(documents: Sequence[Document], plain: Analyzer) -> list[str]:
    """Distinct texts, drawn by their hashes. A long one gives its start and its end."""
    hashes = np.fromiter(map(content_digest, documents), np.uint64, len(documents))
    chosen = (documents[row] for row in np.unique(hashes, return_index=True)[1][:SAMPLE].tolist())
    half, texts, size = _MOST_CHARACTERS // 2, [], 0
    for document in chosen:
        text = plain.parts(document).own if document.terms is None else ""
        texts.append(text if len(text) <= 2 * half else f"{text[:half]}\n{text[-half:]}")
        if (size := size + len(texts[-1])) > _SAMPLE_CHARACTERS:
            break
    return list(dict.fromkeys(filter(None, texts)))


def _listed(found: list[Phrase]) -> str:
    return "\n".join(map(" ".join, found))


def _matters(texts: list[str], before: str, after: str, margin: float = 1) -> bool:
    """Whether enough texts gain or lose a form, or a noticeable part of their own words."""
    if before == after:
        return False
    old, new = Templates(before), Templates(after)
    enough = max(margin * _MATERIAL * len(texts), 1)

    def differs(text: str) -> bool:
        a, b = old.split(text), new.split(text)
        noticeable = abs(len(a.own) - len(b.own)) > _NOTICEABLE * len(text)
        return noticeable or bool(a.form) != bool(b.form)

    return any(changed >= enough for changed in accumulate(map(differs, texts)))


def _telling(
    texts: list[str], held: list[set[Phrase]], common: list[Phrase], plain: Analyzer
) -> np.ndarray:
    """For each phrase, whether the texts that hold it are alike in their other words too.

    Those are the words outside all common phrases. Where its holders have none, they are the
    words that not most of them share.
    """
    number = {phrase: place for place, phrase in enumerate(common)}
    pairs = [
        (number[phrase], row) for row, own in enumerate(held) for phrase in own & number.keys()
    ]
    holders = sparse.csr_array(
        (np.ones(len(pairs), np.float32), tuple(np.transpose(pairs))), (len(common), len(texts))
    )
    holders.sort_indices()
    split = list(map(Templates(_listed(common)).split, texts))
    rest = _unit_rows([("" if parts.form else parts.own) for parts in split], plain)
    has_rest = holders @ (np.diff(rest.indptr) > 2) > holders.sum(axis=1) / 2
    likeness = np.zeros(len(common))
    for chosen, rows in ((has_rest, rest), (~has_rest, None)):
        if chosen.any():
            rows = _unit_rows(texts, plain) if rows is None else rows
            likeness[chosen] = _likeness(holders[np.flatnonzero(chosen)], rows, rows is not rest)
    return likeness > _TELLING + _TELLING_PER_SHARE * holders.sum(axis=1) / len(texts)


def _unit_rows(texts: list[str], plain: Analyzer) -> sparse.csr_array:
    counts = count_terms([Document("", text) for text in texts], plain.uncleaned())
    weights = weigh(counts, Vocabulary.fit(counts))
    keys, columns = factorize(weights.indices)
    rows = sparse.csr_array((weights.data, columns, weights.indptr), (len(texts), len(keys) + 1))
    return sparse.diags_array(np.maximum(rows.power(2).sum(axis=1), 1e-9) ** -0.5) @ rows


def _likeness(holders: sparse.csr_array, rows: sparse.csr_array, unshared: bool) -> np.ndarray:
    """How far the mean cosine of two holders passes that of any two rows."""
    sets = defaultdict(list)
    for place, (start, end) in enumerate(zip(holders.indptr, holders.indptr[1:], strict=False)):
        sets[holders.indices[start:end].tobytes()].append(place)
    mean, found = rows.mean(axis=0), np.zeros(holders.shape[0])
    squares, filled = rows.power(2), rows.astype(bool)
    mass = squares.mean(axis=0)
    for places in sets.values():
        some = holders[places[:1]].indices
        total, square, count = (x[some].sum(axis=0) for x in (rows, squares, filled))
        terms = (count < len(some) / 2) if unshared else slice(None)
        own = (total**2 - square)[terms].sum() / (len(some) - 1) / max(square[terms].sum(), 1e-9)
        found[places] = own - np.square(mean[terms]).sum() / max(mass[terms].sum(), 1e-9)
    return found
