"""`Question.agree` defines a dispute. Every list of disputes follows it, the search in SQL included."""

from itertools import combinations_with_replacement

import pytest

from tests.cast import ALL_TYPES, PREFERENCE

ANNA = {"start": 0, "end": 4, "category": "person"}
VALUES = {
    "tone": ["pos", "neg", "neu"],
    "topics": [[], ["food"], ["food", "price"]],
    "better": ["a", "b", "tie"],
    "stars": ["low", "mid", "high"],
    "heat": [0.1, 0.4, 0.7, 10],
    "names": [[], [ANNA], [ANNA | {"end": 5}]],
}


@pytest.mark.long
@pytest.mark.parametrize("settings", [*ALL_TYPES, PREFERENCE], ids=lambda settings: settings["type"])
def test_the_same_documents_are_disputed_everywhere(make_cast, settings):
    cast = make_cast([settings | {"tolerance": 0.3} if settings["type"] == "numeric" else settings])
    question = cast.project.revisions.latest().question()
    patterns = [p for size in (1, 2, 3) for p in combinations_with_replacement(VALUES[question.key], size)]
    table = {f"d{n}": dict(zip(("ana", "ben", "cy"), p, strict=False)) for n, p in enumerate(patterns)}
    cast.add_documents(len(table), lambda id: {"reply_a": "Yes."})
    cast.add_labels(table)
    disputed = {id for id, answers in table.items() if not question.agree(list(answers.values()))}
    assert 0 < len(disputed) < len(table)

    for route in ("rounds/1/disagreements/?", "disputes/?", "documents/?show=disputed&"):
        assert {row["id"] for row in cast.lead.get(f"{route}page_size=100")["results"]} == disputed, route
    assert cast.lead.get("rounds/1/agreement/")["disputed"] == len(disputed)
    cast.lead.post("gold/", rounds=[1], strategy="discard")
    assert table.keys() - {row["id"] for row in cast.lead.rows("gold/1/items.jsonl")} == disputed
    again = cast.open_round(sample={"source": "disputed", "round": 1})
    assert {document.key for document in again.documents()} == disputed
