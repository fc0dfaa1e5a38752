import random

import pytest
from sklearn.metrics import cohen_kappa_score

from tests.cast import ALL_TYPES, CODEBOOK, TONE
from tests.runs.factories import KEYS, VALUES

AGREEMENT = "rounds/1/agreement/"


def make(cast, labels, model="m", **fields):
    rows = [{"id": key, "label": label} for key, label in labels.items()]
    return cast.lead.post("runs/", model=model, predictions=rows, **fields)["runs"][0]["id"]


def noisy(truth, accuracy, seed):
    rng = random.Random(seed)
    return {key: label if rng.random() < accuracy else rng.choice(KEYS) for key, label in truth.items()}


@pytest.fixture
def truth():
    return {f"d{n}": KEYS[n % 3] for n in range(90)}


@pytest.fixture
def people(cast, truth):
    people = {name: noisy(truth, 0.8, name) for name in ("ana", "ben", "cy")}
    cast.add_labels({key: {name: own[key] for name, own in people.items()} for key in truth})
    return people


def test_the_model_has_pairs_of_its_own_and_changes_no_figure(cast, truth, people):
    model = noisy(truth, 0.7, 1) | {"d0": None, "d1": None}
    del model["d2"]
    run, alone = make(cast, model, "ana"), cast.lead.get(AGREEMENT)
    beside = cast.expert.get(f"{AGREEMENT}?run={run}")
    assert all(beside[key] == alone[key] for key in alone.keys() - {"computed_at"})
    assert "model_pairs" not in alone

    answered = [key for key in model if model[key]]
    kappas = {
        name: cohen_kappa_score([model[key] for key in answered], [own[key] for key in answered])
        for name, own in people.items()
    }
    assert {pair["b"]: pair["kappa"]["value"] for pair in beside["model_pairs"]} == pytest.approx(kappas)
    found = cast.lead.get(f"{AGREEMENT}model/?run={run}")
    assert (found["documents"], found["abstained"], found["unpredicted"]) == (87, 2, 1)
    assert found["with_annotators"]["value"] == pytest.approx(sum(kappas.values()) / 3)
    two = cast.lead.get(f"{AGREEMENT}?run={run}&annotators=ben&annotators=cy")
    assert [pair["b"] for pair in two["model_pairs"]] == ["ben", "cy"]
    assert [row["b"] for row in cast.lead.rows(f"{AGREEMENT}model/pairs.jsonl?run={run}")] == list(people)


def test_the_alt_test_needs_no_gold_and_equals_that_on_gold(cast, truth, people):
    good, poor = make(cast, truth), make(cast, noisy(truth, 0.1, 1), "poor")
    tests = {run: cast.lead.get(f"{AGREEMENT}model/?run={run}")["stand_in"] for run in (good, poor)}
    assert [test["model"]["passed"] for test in tests.values()] == [True, False]
    assert "The model can replace an annotator" in cast.lead.page(f"{AGREEMENT}?run={good}")
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    cast.lead.post(f"runs/{good}/score-again/", gold=1)
    assert cast.lead.get(f"runs/{good}/stand-in/")["model"] == tests[good]["model"]


def test_its_disagreements_open_as_documents_the_worst_first(cast):
    cast.add_labels(
        {
            "d0": {"ana": "pos", "ben": "neg"},
            "d1": {"ana": "neg", "ben": "neg"},
            "d2": {"ana": "pos", "ben": "pos"},
            "d3": {"ana": "neg"},
        }
    )
    run = make(cast, {"d0": "pos", "d1": "pos", "d2": "pos", "d3": None})
    route = f"{AGREEMENT}model/disagreements"
    rows = cast.lead.rows(f"{route}.jsonl?run={run}")
    assert [(row["id"], row["predicted"], row["value"]) for row in rows[1:3]] == [
        ("d1", "pos", "neg"),
        ("d0", "pos", "pos"),
    ]
    assert [row["id"] for row in cast.lead.rows(f"{route}.jsonl?run={run}&annotator=ana")] == ["d1"]
    assert "differs from someone on 2 documents" in cast.lead.page(f"{route}/?run={run}")


def test_the_page_offers_a_model_once_there_is_one(cast, truth, people):
    assert "A model beside" not in cast.lead.page(AGREEMENT)
    run = make(cast, truth)
    assert "A model beside" in cast.lead.page(AGREEMENT)
    assert f"run={run}#model" in cast.lead.page(f"runs/{run}/")


def test_runs_on_successive_revisions_are_tested_on_the_same_labels(cast, truth, people):
    runs = []
    for revision, accuracy in enumerate([0.3, 0.95, 0.95]):
        if revision:
            cast.lead.post("revisions/", guideline=f"Rules {revision}", questions=[TONE], summary="Clearer")
        runs.append(make(cast, noisy(truth, accuracy, revision)))
    make(cast, {"d0": "pos"})  # A trial doesn't take the place of the whole run.
    steps = cast.lead.get(f"{AGREEMENT}model/revisions/?run={runs[0]}")["steps"]
    assert [(step["run"], step["verdict"]) for step in steps] == list(
        zip(runs, [None, "rose", "inconclusive"], strict=True)
    )
    first, second = (step["with_annotators"]["value"] for step in steps[:2])
    assert steps[1]["change"]["value"] == pytest.approx(second - first)
    assert "Did the guideline get clearer" in cast.lead.page(f"{AGREEMENT}?run={runs[2]}")


def test_labels_are_read_in_the_categories_of_a_later_run(make_cast):
    cast = make_cast([TONE | {"categories": [*KEYS, "odd"]}])
    cast.add_labels({f"d{n}": {"ana": label} for n, label in enumerate([*KEYS, "odd"])})
    merged = TONE | {"categories": ["pos", {"key": "neg", "merges": ["neu"]}]}
    cast.lead.post("revisions/", guideline="Rules", questions=[merged], summary="Merged")
    run = make(cast, {"d0": "pos", "d1": "neg", "d2": "neg", "d3": "pos"})
    found = cast.lead.get(f"{AGREEMENT}model/?run={run}")
    assert (found["with_annotators"]["value"], found["retired"], found["disputed"]) == (1, 1, 0)
    assert found["among_annotators"]["value"] is None


def test_a_tree_is_compared_at_the_chosen_level(make_cast):
    cast = make_cast(CODEBOOK)
    topics = {"d0": "flood", "d1": "crime"}
    cast.add_labels({key: {"ana": {"relevant": "yes", "topic": topic}} for key, topic in topics.items()})
    run = make(cast, topics | {"d0": "fire"}, question="topic")
    assert [cast.lead.get(f"{AGREEMENT}model/?run={run}&level={n}")["disputed"] for n in (1, 2)] == [0, 1]
    cast.lead.get(f"{AGREEMENT}?run={run}&question=relevant", expect=400)
    cast.lead.page(f"{AGREEMENT}?run={run}&question=relevant")


@pytest.mark.long
def test_every_type_can_stand_beside_the_annotators(make_cast):
    cast, keys = make_cast(ALL_TYPES), [question["key"] for question in ALL_TYPES]
    answers = [{key: VALUES[key][n % 3] for key in keys} for n in range(7)]
    cast.add_labels({f"d{n}": {"ana": answers[n], "ben": answers[n + (n == 0)]} for n in range(6)})
    rows = [{"id": f"d{n}", **answers[n]} for n in range(6)]
    rows[5]["heat"] = 12
    for run in cast.lead.post("runs/", model="m", predictions=rows, beyond_scale=True)["runs"]:
        found = cast.lead.get(f"{AGREEMENT}model/?run={run['id']}")
        assert (found["disputed"], len(found["model_pairs"])) == (1 + (run["question"] == "heat"), 2)
        assert "Everyone, on average" in cast.lead.page(
            f"{AGREEMENT}?question={run['question']}&run={run['id']}"
        )
        cast.lead.page(f"{AGREEMENT}model/disagreements/?run={run['id']}")


def test_a_run_on_other_documents_has_no_figures(cast, people):
    cast.add_documents({"x": "Another."})
    run = make(cast, {"x": "pos"})
    assert cast.lead.get(f"{AGREEMENT}?run={run}")["model_pairs"] == []
    assert "answers none of the documents" in cast.lead.page(f"{AGREEMENT}?run={run}")
    cast.lead.page(f"{AGREEMENT}model/disagreements/?run={run}")
    cast.lead.get(f"{AGREEMENT}?run={run + 1}", expect=400)


def test_whoever_has_yet_to_label_sees_none_of_it(cast, truth, people):
    run = make(cast, truth)
    cast.open_round(["eve"], overlap=1)
    for path in ("", "model/", "model/revisions/", "model/pairs.csv", "model/disagreements.csv"):
        cast.expert.get(f"{AGREEMENT}{path}?run={run}", expect=403)
    cast.expert.page(f"{AGREEMENT}model/disagreements/?run={run}", expect=403)
