import random

import pytest

from tests.cast import ALL_TYPES

VALUES = {
    "tone": ["pos", "neg", "neu"],
    "topics": [[], ["price"], ["food", "price"], ["staff"]],
    "stars": ["low", "mid", "high"],
    "heat": [0, 2.5, 7, 10],
    "names": [
        [],
        *([{"start": 0, "end": end, "category": c}] for end in (2, 4) for c in ("person", "place")),
    ],
}


@pytest.fixture(autouse=True)
def fewer_draws(monkeypatch):
    monkeypatch.setattr("evaluation.stats.intervals.DRAWS", 200)


@pytest.fixture
def add_table(cast):
    """Adds a round in which ana (rows) and ben (columns) give a contingency table over pos, neg, neu."""

    def add(counts, prefix="d"):
        tones = VALUES["tone"]
        cells = [(a, b) for a, row in enumerate(counts) for b, count in enumerate(row) for _ in range(count)]
        return cast.add_labels(
            {f"{prefix}{n}": {"ana": tones[a], "ben": tones[b]} for n, (a, b) in enumerate(cells)}
        )

    return add


@pytest.fixture
def mixed(make_cast):
    """A project with a question of each type, a metadata field, and two rounds on the same documents."""
    cast, rng = make_cast(ALL_TYPES), random.Random(0)
    cast.add_documents(12, lambda key: {"source": "even" if int(key[1:]) % 2 == 0 else "odd"})
    for _ in range(2):
        cast.add_labels(
            {
                f"d{n}": {
                    who: {key: rng.choice(values) for key, values in VALUES.items()}
                    for who in ("ana", "ben", "cy")
                }
                for n in range(12)
            }
        )
    return cast
