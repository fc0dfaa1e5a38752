"""Agreement, adjudication, gold and scores for relations."""

import functools
import io
import random
from itertools import combinations, permutations
from zipfile import ZipFile

import pytest
from pyarrow import parquet

from annotation.rounds.models import RoundGold
from evaluation.adjudication.resolving import ResolvedQuestion
from tests.agreement.test_pages import PAGES
from tests.relations.study import (
    ANNA,
    BOTH,
    LINKS,
    LIVES,
    NAMES,
    ONE,
    ROME,
    ULM,
    UNLINKED,
    VISITS,
    codes,
    import_labels,
    link,
    span,
)

MOVED = span(26, 30, "place")


def gold(cast, **recipe):
    """By question: the values by id."""
    made = cast.lead.post("gold/all/", **{"rounds": [1], "strategy": "majority"} | recipe)["versions"]
    return {
        one["question"]: {
            row["id"]: row["label"] for row in cast.lead.rows(f"gold/{one['number']}/items.jsonl")
        }
        for one in made
    }


def queue(cast, query=""):
    rows = cast.expert.get(f"disputes/documents/{query}")["results"]
    return {row["id"]: [one["question"] for one in row["questions"]] for row in rows}


def decide(cast, expect=None, **values):
    decisions = [{"question": key, "value": value} for key, value in values.items()]
    return cast.expert.post("adjudications/together/", expect, document="d", decisions=decisions)


def simulated(rng):
    spans = [one for one in (ANNA, ROME, MOVED, ULM) if rng.random() < 0.8]
    pairs = [pair for pair in permutations(spans, 2) if rng.random() < (0.7 if pair[0] == ANNA else 0.05)]
    return {"names": spans, "links": [link(a, rng.choice(LINKS["categories"]), b) for a, b in pairs]}


def test_both_f1s_are_those_of_a_count_by_hand(cast):
    rng = random.Random(0)
    table = {f"d{n}": {who: simulated(rng) for who in "ABC" if rng.random() < 0.9} for n in range(30)}
    table["same"] = {"A": BOTH, "B": BOTH, "C": UNLINKED}
    import_labels(cast, table)

    def f1(shared, people="ABC", categories=LINKS["categories"]):
        found = drawn = 0
        for row in table.values():
            for a, b in combinations([row[who] for who in people if who in row], 2):
                kept = [one for one in a["names"] if one in b["names"]]
                ours, theirs = (
                    [
                        one
                        for one in label["links"]
                        if one["category"] in categories
                        and (not shared or (one["head"] in kept and one["tail"] in kept))
                    ]
                    for label in (a, b)
                )
                found, drawn = found + 2 * sum(one in theirs for one in ours), drawn + len(ours) + len(theirs)
        return pytest.approx(found / drawn)

    report = cast.lead.get("rounds/1/agreement/?question=links")
    of_two = cast.lead.get("rounds/1/agreement/?question=links&annotators=A&annotators=C")
    for key, shared in (("f1", False), ("f1_shared_spans", True)):
        assert report[key]["low"] < report[key]["value"] < report[key]["high"]
        assert (report[key]["value"], of_two[key]["value"]) == (f1(shared), f1(shared, "AC"))
        assert report["categories"][1][key]["value"] == f1(shared, categories=["visits"])


def test_every_page_of_agreement_has_a_finding(cast):
    reversed_ = BOTH | {"links": [link(ROME, "lives_in", ANNA)]}
    for _ in range(2):
        import_labels(cast, {"d": {"ana": BOTH | {"source": "a"}, "ben": reversed_ | {"source": "a"}}})
    pages = [cast.expert.page(f"rounds/2/{path}&question=links") for path in PAGES]
    assert all('class="finding"' in page for page in pages)
    assert "Other direction" in pages[2]
    assert '<q dir="auto">Ulm</q>' in pages[-1]


def test_gold_waits_for_the_spans_and_links_only_gold_spans(cast):
    import_labels(
        cast,
        {
            "agreed": {"ana": BOTH, "ben": BOTH},
            "voted": {"ana": BOTH, "ben": BOTH, "cy": ONE},
            "d": {"ana": UNLINKED, "ben": ONE},
        },
    )
    assert gold(cast)["links"] == {"agreed": BOTH["links"], "voted": BOTH["links"]}
    alone = cast.lead.post("gold/", question="links", rounds=[1], strategy="majority")
    assert (alone["size"], alone["outcomes"]["unresolved"]) == (2, 1)
    assert queue(cast, "?question=links") == {"d": ["names"], "voted": ["names", "links"]}
    decide(cast, names=ONE["names"])
    assert gold(cast)["links"]["d"] == [LIVES]


def test_relations_return_to_the_queue_when_their_span_is_decided_away(cast):
    import_labels(cast, {"d": {"ana": BOTH, "ben": BOTH}})
    (made,) = decide(cast, names=[ANNA, ROME, MOVED])["decisions"]
    assert (queue(cast), gold(cast)["links"]) == ({"d": ["links"]}, {})
    assert "needs a span" in cast.expert.page(f"adjudication/{cast.project.documents.get().pk}/")
    assert codes(decide(cast, 400, links=BOTH["links"])) == ["span_not_marked"]
    moved = [LIVES, link(ANNA, "visits", MOVED)]
    decide(cast, links=moved)
    assert (queue(cast), gold(cast)["links"]) == ({}, {"d": moved})
    cast.expert.delete(f"adjudications/{made['id']}/")
    assert (queue(cast), gold(cast)["links"]) == ({"d": ["links"]}, {})


def test_decisions_made_together_must_fit_each_other(cast):
    import_labels(cast, {"d": {"ana": BOTH, "ben": ONE}})
    assert codes(decide(cast, 400, links=[VISITS], names=ONE["names"])) == ["span_not_marked"]
    assert not cast.project.adjudications.exists()
    decide(cast, links=[link(ANNA, "visits", MOVED)], names=[ANNA, MOVED])
    assert (queue(cast), gold(cast, strategy="expert")["links"]) == ({}, {"d": [link(ANNA, "visits", MOVED)]})


def test_spans_without_gold_take_their_relations_along(cast):
    import_labels(cast, {"d": {"ana": BOTH, "ben": ONE}})
    cast.expert.post("adjudications/", document="d", question="names", discard=True)
    assert (queue(cast), gold(cast)["links"]) == ({}, {})


def test_a_table_and_a_release_never_pair_versions_that_contradict_each_other(cast):
    import_labels(cast, {"d": {"ana": BOTH, "ben": BOTH}})
    gold(cast)
    decide(cast, names=ONE["names"])
    cast.lead.post("gold/", question="names", rounds=[1], strategy="majority")
    (row,) = cast.lead.rows("gold/table.jsonl")
    assert (row["links"], row["links_status"]) == (None, "unresolved")
    cast.lead.post("releases/", 409)


def test_merged_categories_of_spans_reach_gold_and_earlier_runs(cast):
    import_labels(cast, {"d": {"ana": BOTH, "ben": BOTH}})
    first = cast.lead.post("gold/", question="links", rounds=[1], strategy="majority")["number"]
    run = cast.lead.post(f"gold/{first}/runs/", model="m", predictions=[{"id": "d", "label": [LIVES]}])
    cast.lead.post("revisions/", questions=[NAMES | {"categories": ["person"]}, LINKS])
    cast.lead.post("gold/", 409, question="links", rounds=[1], strategy="majority", revision=2)
    cast.lead.post(
        "revisions/", questions=[NAMES | {"categories": [{"key": "person", "merges": ["place"]}]}, LINKS]
    )
    second = cast.lead.post("gold/", question="links", rounds=[1], strategy="majority", revision=3)["number"]
    (row,) = cast.lead.rows(f"gold/{second}/items.jsonl")
    assert [one["tail"]["category"] for one in row["label"]] == ["person", "person"]
    scored = cast.lead.post(f"runs/{run['id']}/score-again/", gold=second)
    assert scored["metrics"]["micro_f1"]["value"] == pytest.approx(2 / 3)


@pytest.mark.long
def test_runs_are_scored_compared_and_released(cast):
    import_labels(cast, {f"d{n}": {"ana": BOTH, "ben": BOTH, "cy": ONE} for n in range(4)})
    gold(cast)
    backwards = link(ULM, "visits", ANNA)
    runs = [
        cast.modeller.post(
            "gold/2/runs/", model=model, predictions=[{"id": f"d{n}", "label": label} for n in range(4)]
        )
        for model, label in (("good", [LIVES]), ("poor", [LIVES, backwards, link(ANNA, "visits", MOVED)]))
    ]
    assert [run["metrics"]["micro_f1"]["value"] for run in runs] == pytest.approx([2 / 3, 2 / 5])
    unknown = [{"id": "d0", "label": [link(ANNA, "visits", span(27, 30, "town"))]}]
    assert "unknown_category" in codes(
        cast.modeller.post("gold/2/runs/", 400, model="x", predictions=unknown)
    )
    assert "Not in gold" in cast.lead.page(f"runs/{runs[1]['id']}/errors/")
    assert "poor" in cast.lead.page("models/?gold=2")
    compared = cast.lead.post("gold/2/comparisons/", a="good", b="poor")
    assert compared["difference"]["value"] == pytest.approx(2 / 3 - 2 / 5)
    # Ana and Ben each meet a tie between one relation and both, and Cy misses one.
    assert cast.lead.get("gold/2/human-baseline/")["score"]["value"] == pytest.approx(
        (2 * 6 / 7 + 2 / 3) / 3, abs=0.03
    )

    for suffix in ("csv", "parquet"):
        table = cast.lead.download(f"gold/table.{suffix}")
        wide = cast.lead.upload("gold/all/runs/", table, f"table.{suffix}", model=suffix)["runs"]
        assert [run["metrics"]["micro_f1"]["value"] for run in wide] == [1, 1]
    with ZipFile(io.BytesIO(cast.lead.download(cast.lead.post("releases/", gold=2)["url"]))) as archive:
        name = next(name for name in archive.namelist() if name.endswith("train.parquet"))
        assert parquet.read_table(io.BytesIO(archive.read(name)))["label"][0].as_py() == BOTH["links"]
        assert "leads from the span" in archive.read("README.md").decode()


def test_resolving_takes_no_locks_that_two_requests_could_take_in_opposite_orders():
    assert not any(isinstance(one, functools.cached_property) for one in vars(ResolvedQuestion).values())


def test_practice_gets_gold_relations_in_the_spans_merged_categories(cast):
    import_labels(cast, {"d": {"A": ONE, "B": ONE}})
    gold(cast)
    merged = NAMES | {"categories": [{"key": "person", "merges": ["place"]}]}
    cast.lead.post("revisions/", questions=[merged, LINKS])
    cast.lead.post("rounds/", annotators=["ana"], practice={"gold": [1, 2]})
    rome = ROME | {"category": "person"}
    assert RoundGold.objects.get().answers == {"names": [ANNA, rome], "links": [link(ANNA, "lives_in", rome)]}
