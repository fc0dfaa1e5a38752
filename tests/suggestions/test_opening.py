from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.cast import ALL_TYPES, CODEBOOK, PREFERENCE, Cast
from tests.practice.conftest import GOLD, add_gold
from tests.suggestions.conftest import IDS, accept, add_run, work


def refusal(cast, expect=400, **design):
    body = cast.lead.post("rounds/", expect, annotators=["ana", "ben"], overlap=2, **design)
    return body["errors"][0]["code"], body["errors"][0]["message"]


def first_suggestion(cast, *runs):
    cast.open_round(["ana"], 1, suggestions={"runs": runs, "blind_share": 0})
    return {item["id"]: item["suggestion"] for item in upcoming(cast.ana)}


def upcoming(person, number=1):
    reply = person.post(f"rounds/{number}/next/", ahead=10)
    return [reply["next"], *reply["upcoming"]]


def test_everyone_has_the_same_blind_share_and_annotators_arent_told_the_model(study):
    assert study.seen[0] == study.seen[1]
    assert len(study.blind) == 20
    assert study.assisted == set(IDS[8:]) - study.blind
    assert study.lead.get("rounds/1/")["suggestions"] == {
        "runs": [{"id": study.run, "model": "m", "question": "tone"}],
        "blind_share": 0.5,
        "blind": 20,
        "suggested": len(study.assisted),
    }
    assert "suggestions" not in study.ana.get("rounds/")["results"][0]
    labels = study.lead.get("rounds/1/labels/?page_size=100")["results"]
    assert {label["document"] for label in labels if label["assisted"]} == study.assisted
    study.lead.delete("rounds/1/")


def test_a_follow_up_is_suggested_only_where_the_suggested_parent_asks_it(make_cast):
    cast = make_cast(CODEBOOK)
    cast.add_documents(3)
    parent = add_run(cast, {"d0": "yes", "d1": "no", "d2": None}, question="relevant")
    topic = add_run(cast, dict.fromkeys(["d0", "d1", "d2"], "crime"), "other", question="topic")
    assert "Choose a run for that too" in refusal(cast, suggestions={"run": topic})[1]
    assert first_suggestion(cast, topic, parent) == {
        "d0": {"relevant": "yes", "topic": "crime"},
        "d1": {"relevant": "no"},
        "d2": None,
    }


def test_every_type_is_suggested_as_an_answer_that_can_be_saved(make_cast):
    links = {"key": "links", "type": "relations", "over": "names", "categories": ["in"]}
    cast = make_cast([*ALL_TYPES, links])
    cast.add_documents(2)
    anna, oslo = {"start": 13, "end": 17, "category": "person"}, {"start": 21, "end": 25, "category": "place"}
    link = {"head": anna, "tail": oslo, "category": "in"}
    answers = {"tone": "pos", "topics": [], "stars": "mid", "heat": 0, "names": [anna, oslo], "links": [link]}
    others = answers | {"heat": 12, "names": [anna]}
    runs = [
        add_run(cast, {"d0": answers[key], "d1": others[key]}, question=key, beyond_scale=True)
        for key in answers
    ]
    del others["heat"]
    assert first_suggestion(cast, *runs) == {"d0": answers, "d1": others | {"links": []}}
    cast.ana.post("rounds/1/labels/", document="d0", answers=answers)
    assert cast.lead.get("rounds/1/suggestions/")["agreement"]["assisted"] == {"documents": 1, "mean": 1}


def test_a_suggested_preference_names_a_reply_but_not_who_wrote_it(make_cast):
    cast = make_cast([PREFERENCE])
    fields = {"reply_a": "One", "reply_b": "Two", "model_a": "alpaca", "model_b": "vicuna"}
    cast.add_documents(1, lambda key: fields)
    assert first_suggestion(cast, add_run(cast, {"d0": "b"}, "judge")) == {"d0": {"better": "b"}}
    told = str(upcoming(cast.ana)) + cast.ana.page("work/1/")
    assert not [name for name in ("alpaca", "vicuna", "judge") if name in told]


def test_runs_that_cant_suggest_are_refused(cast):
    add_gold(cast, GOLD)
    cast.add_documents(2)
    run, second = add_run(cast, {"d0": "pos"}), add_run(cast, {"d0": "neg"}, "n")
    other = Cast(slug="other")
    other.add_documents(1)
    for runs in ([], [run, second], [add_run(other, {"d0": "pos"})]):
        assert refusal(cast, suggestions={"runs": runs})[0] == "unusable_run"
    elsewhere = {"source": "selection", "ids": ["d1"]}
    assert refusal(cast, suggestions={"run": run}, sample=elsewhere)[0] == "no_suggestions"
    assert "practice" in refusal(cast, suggestions={"run": run}, practice={"gold": [1]})[1]
    refusal(cast, suggestions={"run": run, "blind_share": 1})


def test_sealed_documents_get_no_suggestion(cast):
    add_gold(cast, GOLD)
    cast.lead.post("splits/", gold=1, kind="holdout", test=0.5, sealed=True)
    cast.open_round(["ana"], 1, suggestions={"run": add_run(cast, GOLD), "blind_share": 0})
    seen = work(cast.ana)
    sealed = set(cast.project.documents.filter(sealed=True).values_list("key", flat=True))
    assert {key for key in seen if not seen[key]} == sealed
    assert sealed


def test_nobody_is_shown_a_suggestion_on_what_they_have_yet_to_label_blind(cast):
    cast.add_documents(4)
    run = add_run(cast, dict.fromkeys(IDS[:4], "pos"))
    cast.open_round(sample={"source": "selection", "ids": ["d0", "d1"]})
    both = {"source": "round", "round": 1}
    assert refusal(cast, suggestions={"run": run}, sample=both)[0] == "blind_to_suggestions"
    for number in (2, 3):
        cast.open_round(suggestions={"run": run, "blind_share": 0})
        assert {item["id"] for item in upcoming(cast.ana, number) if item["suggestion"]} == {"d2", "d3"}


def test_hidden_checks_have_suggestions_as_often_as_other_documents(cast):
    add_gold(cast, GOLD)
    cast.add_documents(len(IDS))
    design = {"checks": {"gold": [1], "share": 0.5}}
    without_gold = add_run(cast, dict.fromkeys(IDS, "pos"))
    assert refusal(cast, suggestions={"run": without_gold}, **design)[0] == "checks_stand_out"
    run = add_run(cast, dict.fromkeys([*IDS, *GOLD], "neu"), "n")
    round = cast.open_round(["ana"], 1, suggestions={"run": run, "blind_share": 0.25}, **design)
    shown = [key[0] for key in round.suggestions.shown().values_list("document__key", flat=True)]
    assert (shown.count("d"), shown.count("g")) == (30, 30)
    assert {"tone": "neu"} in [one for key, one in work(cast.ana, answer=accept).items() if key in GOLD]
    assert cast.lead.get("rounds/1/suggestions/")["assisted_labels"] == 30


def test_a_round_without_suggestions_never_looks_for_one(cast):
    cast.add_documents(2)
    cast.open_round()
    with CaptureQueriesContext(connection) as queries:
        assert work(cast.ana) == {"d0": None, "d1": None}
    assert not [query for query in queries if "annotation_suggestion" in query["sql"]]
    assert "assisted" not in cast.lead.rows("rounds/1/labels.jsonl")[0]
    assert cast.lead.get("rounds/1/suggestions/", 409)["errors"][0]["code"] == "no_suggestions"


def test_the_form_offers_suggestions_once_there_is_a_run(cast):
    cast.add_documents(10)
    assert "Pre-fill" not in cast.lead.page("rounds/new/")
    run = add_run(cast, dict.fromkeys(IDS[:10], "pos"))
    assert "Pre-fill" in cast.lead.page("rounds/new/")
    form = {
        "name": "R",
        "source": "all",
        "seed": 0,
        "annotators": ["ana"],
        "overlap": 1,
        "overlap_percent": 100,
    }
    form |= {"run_tone": run, "blind_percent": 40}
    assert "blind" not in cast.lead.submit("rounds/new/", **form, preview="")
    assert "With 4 blind documents" in cast.lead.submit("rounds/new/", **form, suggestions="on", preview="")
    cast.lead.submit("rounds/new/", **form, suggestions="on")
    assert "On 6 documents, from" in cast.lead.page("rounds/1/")


def test_what_someone_else_is_shown_stays_hidden_from_whoever_has_yet_to_label_it_blind(cast):
    cast.add_documents(4)
    suggestions = {"run": add_run(cast, dict.fromkeys(IDS[:4], "pos")), "blind_share": 0}
    cast.open_round(["ana"], 1, sample={"source": "selection", "ids": ["d0", "d1"]})
    for name in ("ben", "ana"):
        cast.open_round([name], 1, suggestions=suggestions)
    assert {item["id"] for item in upcoming(cast.ana, 3) if item["suggestion"]} == {"d2", "d3"}
