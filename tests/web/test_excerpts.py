"""Lists show the places of a long text that they are about."""

import random
import re

from annotation.question_types import Part
from annotation.web.highlights import excerpt_segments
from tests.relations.study import NAMES, import_labels, span

CALM = "Nothing happened that day. " * 200
CHAPTER = f"Opening words. {CALM}Then Anna left. {CALM}So Ben came. {CALM}"
ANNA, BEN = (span(CHAPTER.index(name), CHAPTER.index(name) + len(name), "person") for name in ("Anna", "Ben"))


def test_disagreements_and_errors_show_the_spans_that_differ_wherever_they_are(make_cast):
    cast = make_cast([NAMES])
    both = {"names": [ANNA, BEN]}
    import_labels(cast, {"d": {"cy": both, "di": both, "ed": {"names": [ANNA]}}}, CHAPTER)
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    run = cast.lead.post("gold/1/runs/", model="m", predictions=[{"id": "d", "label": [ANNA]}])["id"]
    for address in ("rounds/1/disagreements/", f"runs/{run}/errors/"):
        page = cast.lead.page(address)
        assert re.findall(r"So <mark[^>]*>(\w+)</mark> came", page) == ["Ben"]
        assert "Opening words" not in page
        assert "Then " not in page


def test_an_excerpt_stays_within_its_room_and_marks_only_what_is_marked():
    chance = random.Random(0)
    for _ in range(200):
        letters, parts = chance.choices("ab \n" if chance.random() < 0.5 else "a", k=2000), []
        for start in chance.sample(range(1999), chance.randint(1, 12)):
            end = min(start + chance.choice([1, 5, 900]), 2000)
            letters[start:end] = "X" * (end - start)
            parts.append(Part("x", 0, (start, end)))
        pieces = [one for one in excerpt_segments("".join(letters), parts, 500) if "…" not in one[0]]
        assert any(over for _, over in pieces)
        assert sum(len(piece) for piece, _ in pieces) <= 500
        assert all(set(piece) == {"X"} if over else "X" not in piece for piece, over in pieces)
