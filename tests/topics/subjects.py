"""Model-written records in an invented language, with a known subject and story for each."""

import random
from datetime import UTC, datetime, timedelta

START = datetime(2026, 1, 1, tzinfo=UTC)


def word(*parts):
    """Letters alone, so that neither numbers nor the stemmer join two words."""
    digits = "x".join(map(str, parts))
    return "k" + digits.translate(str.maketrans("0123456789", "abdfghjlmn")) + "k"


def text(chance, subject, story=None):
    words = [word(1, subject, chance.randrange(15)) for _ in range(5)]
    if story is not None:
        words += [word(2, subject, story, chance.randrange(6)) for _ in range(3)]
    words += [word(3, chance.randrange(400)) for _ in range(4)]
    chance.shuffle(words)
    return " ".join(words)


def records(sizes, seed=0, stories=0, days=None):
    """``sizes`` maps subjects to counts. ``days`` gives a subject's date from a random source."""
    chance, found = random.Random(seed), []
    for subject, size in dict(sizes).items():
        for number in range(size):
            story = number % stories if stories else None
            record = {"id": f"{seed}-{subject}-{number}", "text": text(chance, subject, story)}
            record |= {"subject": subject, "story": f"{subject}-{story}"}
            if days:
                record["date"] = START + timedelta(days(chance, subject))
            found.append(record)
    chance.shuffle(found)
    return found


def paths(source):
    """Each document's path, from a collection or a clustering."""
    rows = source.export() if hasattr(source, "status") else source.rows()
    return {row["id"]: row["topic_path"] for row in rows}


def is_nested(found):
    """Whether each group has one parent, and no id is on two layers."""
    distinct = {tuple(path) for path in found}
    layers = [{path[layer] for path in distinct} for layer in range(3)]
    parents = len(distinct), len({path[:2] for path in distinct})
    apart = sum(map(len, layers)) == len(set().union(*layers))
    return apart and parents == (len(layers[2]), len(layers[1]))


def like_events(count):
    """Events told in the very same words, months apart, among subjects that go on all year."""
    steady = records(dict.fromkeys(range(1, 7), 120), days=lambda chance, _: chance.uniform(0, 365))
    for event in range(count):
        burst = records({0: 80}, 1 + event, days=lambda c, _, n=event: 30 + 80 * n + c.random() * 4)
        steady += [one | {"subject": -1 - event} for one in burst]
    return steady
