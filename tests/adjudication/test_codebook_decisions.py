import random

import pytest

from evaluation.adjudication import tasks
from tests.cast import ALL_TYPES, CODEBOOK, TONE

NO = {"relevant": "no"}
CRIME = {"relevant": "yes", "topic": "crime"}
FLOOD = {"relevant": "yes", "topic": "flood", "severity": "low"}
FIRE = {"relevant": "yes", "topic": "fire", "severity": "high"}


@pytest.fixture
def cast(make_cast):
    return make_cast(CODEBOOK)


def queue(person, query=""):
    rows = person.get(f"disputes/documents/{query}")["results"]
    return {row["id"]: [one["question"] for one in row["questions"]] for row in rows}


def decide(person, document, expect=None, replaces=(), **values):
    decisions = [{"question": key, "value": value} for key, value in values.items()]
    return person.post(
        "adjudications/together/", expect, document=document, decisions=decisions, replaces=replaces
    )


def states(cast):
    return {one["question"]: one["state"] for one in cast.lead.get("adjudications/")["results"][::-1]}


def test_the_queue_lists_each_document_once_with_its_disputed_questions(cast):
    cast.add_labels(
        {
            "close": {"ana": CRIME, "ben": CRIME, "cy": NO},
            "tie": {"ana": FLOOD, "ben": FIRE, "cy": NO},
            "agreed": {"ana": NO | {"why": "Sport"}, "ben": NO | {"why": "A match"}},
        }
    )
    assert list(queue(cast.expert).items()) == [
        ("tie", ["relevant", "topic", "severity"]),
        ("close", ["relevant"]),
    ]
    listed = cast.expert.get("disputes/documents/")
    assert (listed["waiting"], listed["ties"]) == (2, 1)
    assert listed["results"][0]["questions"][1] == {
        "question": "topic",
        "votes": [{"value": "fire", "annotators": ["ben"]}, {"value": "flood", "annotators": ["ana"]}],
        "not_asked": ["cy"],
    }
    assert queue(cast.expert, "?question=relevant") == {"tie": ["relevant"], "close": ["relevant"]}
    assert queue(cast.expert, "?question=topic") == {"tie": ["relevant", "topic"], "close": ["relevant"]}
    assert all(words in cast.expert.page("adjudication/") for words in ("3 disputes", "topic (2)"))


def test_a_parents_decision_makes_disputes_moot_and_its_undo_brings_them_back(cast):
    cast.add_labels({"d0": {"ana": FLOOD, "ben": FIRE, "cy": NO}})
    assert len(queue(cast.expert)["d0"]) == 3
    (made,) = decide(cast.expert, "d0", relevant="no")["decisions"]
    assert queue(cast.expert) == queue(cast.expert, "?question=severity") == {}
    cast.expert.delete(f"adjudications/{made['id']}/")
    assert len(queue(cast.expert)["d0"]) == 3


def test_a_follow_up_that_a_decision_newly_asks_must_be_answered(cast):
    cast.add_labels({"d0": {"ana": NO, "ben": NO}})
    for values in ({"relevant": "yes"}, {"relevant": "yes", "topic": "fire"}):
        assert "nobody has answered" in decide(cast.expert, "d0", 400, **values)["detail"]
    assert not cast.project.adjudications.exists()
    made = decide(cast.expert, "d0", severity="mid", topic="fire", relevant="yes")["decisions"]
    assert [(one["state"], len(one["labels"])) for one in made] == [("current", 0)] * 2 + [("current", 2)]
    assert queue(cast.expert) == {}


def test_after_a_single_decision_the_follow_up_that_it_asks_waits(cast):
    cast.add_labels({"d0": {"ana": NO, "ben": NO}})
    cast.expert.post("adjudications/", document="d0", question="relevant", value="yes")
    assert queue(cast.expert) == {"d0": ["topic"]}
    assert cast.expert.get("disputes/?question=topic")["results"][0]["votes"] == []
    cast.expert.post("adjudications/", document="d0", question="topic", value="crime")
    assert queue(cast.expert) == {}


def test_an_optional_follow_up_may_stay_unanswered(make_cast):
    cast = make_cast([CODEBOOK[0], CODEBOOK[1] | {"optional": True}])
    cast.add_labels({"d0": {"ana": NO, "ben": NO}})
    decide(cast.expert, "d0", relevant="yes")
    assert queue(cast.expert) == {}


def test_a_decision_counts_only_while_its_parent_asks_for_it(cast):
    cast.add_labels({"d0": {"ana": FLOOD, "ben": FIRE}})
    decide(cast.expert, "d0", topic="fire", severity="mid")
    cast.lead.post("disputes/", document="d0", question="severity")
    (overruling,) = decide(cast.lead, "d0", relevant="no")["decisions"]
    assert states(cast) == {"topic": "not_asked", "severity": "not_asked", "relevant": "current"}
    assert queue(cast.expert) == {}
    cast.lead.post("disputes/", 409, document="d0", question="topic")
    cast.lead.delete(f"adjudications/{overruling['id']}/")
    assert states(cast) == {"topic": "current", "severity": "current", "relevant": "undone"}


@pytest.mark.parametrize(
    "values",
    [
        {"topic": "crime", "severity": "low"},
        {"topic": "fire", "severity": "huge"},
        {"topic": "nature"},
        {"topic": "fire", "why": "Because"},
        {"topic": "fire", "nothing": "low"},
        {"topic": None},
        {},
    ],
)
def test_decisions_are_stored_all_or_none(cast, values):
    cast.add_labels({"d0": {"ana": FLOOD, "ben": FIRE}})
    decide(cast.expert, "d0", 400, **values)
    assert not cast.project.adjudications.exists()


def test_decisions_made_together_overrule_knowingly_repeat_safely_and_are_undone_together(cast):
    cast.add_labels({"d0": {"ana": FLOOD, "ben": FIRE}})
    first = cast.lead.post("adjudications/", document="d0", question="severity", value="low")
    decide(cast.expert, "d0", 409, topic="fire", severity="mid")
    made, again = (decide(cast.expert, "d0", None, [first["id"]], topic="fire", severity="mid") for _ in "12")
    assert made == again
    cast.expert.delete(f"adjudications/{made['decisions'][0]['id']}/?together=true")
    assert [one.pk for one in cast.project.adjudications.not_undone()] == [first["id"]]


def test_a_document_is_discarded_whole(make_cast):
    cast = make_cast([*CODEBOOK, TONE])
    cast.add_labels({"d0": {"ana": FLOOD | {"tone": "pos"}, "ben": FIRE | {"tone": "pos"}}})
    made = cast.expert.post("adjudications/together/", document="d0", discard=True, reason="Spam")
    assert [(one["question"], one["discard"], one["reason"]) for one in made["decisions"]] == [
        ("relevant", True, "Spam"),
        ("tone", True, "Spam"),
    ]
    assert queue(cast.expert) == {}


def test_every_type_is_decided_in_one_request(make_cast):
    cast = make_cast(ALL_TYPES)
    anna = [{"start": 0, "end": 4, "category": "person"}]
    one = {"tone": "pos", "topics": ["food"], "stars": "low", "heat": 1, "names": anna}
    other = {"tone": "neg", "topics": [], "stars": "high", "heat": 9, "names": []}
    cast.add_labels({"d0": {"ana": one, "ben": other}})
    assert queue(cast.expert) == {"d0": list(one)}
    assert {d["question"]: d["value"] for d in decide(cast.expert, "d0", **other)["decisions"]} == other
    assert queue(cast.expert) == {}


def test_a_blind_expert_gets_and_decides_nothing(cast):
    cast.add_labels({"d0": {"ana": FLOOD, "ben": FIRE}})
    cast.open_round(["eve", "ana"])
    listed = cast.expert.get("disputes/documents/")
    assert (listed["results"], listed["waiting"], listed["ties"]) == ([], 0, 0)
    assert "topic (0)" in cast.expert.page("adjudication/")
    decide(cast.expert, "d0", 403, topic="fire")
    cast.expert.post("adjudications/together/", 403, document="d0", discard=True)


def test_free_texts_have_no_queue(make_cast):
    cast = make_cast([CODEBOOK[-1], TONE])
    cast.add_labels({"d0": {"ana": {"why": "Warm", "tone": "pos"}, "ben": {"why": "Cold", "tone": "neg"}}})
    assert [row["id"] for row in cast.expert.get("disputes/")["results"]] == ["d0"]
    for route in ("disputes/", "disputes/documents/"):
        assert "has no gold" in cast.expert.get(f"{route}?question=why", expect=400)["detail"]
    page = cast.expert.page(f"adjudication/{cast.project.documents.get().pk}/")
    assert ("Warm" in page, "Cold" in page, "Unfold" in page) == (True, True, False)
    assert "Nothing to adjudicate" in make_cast(CODEBOOK[-1:], "texts").expert.page("adjudication/")


def test_the_newest_condition_holds_for_labels_of_an_earlier_revision(cast):
    cast.add_labels({"d0": {"ana": CRIME, "ben": CRIME}})
    topic = CODEBOOK[1] | {
        "categories": [*CODEBOOK[1]["categories"][:3], {"key": "law", "merges": ["crime"]}]
    }
    severity = CODEBOOK[2] | {"ask_if": {"question": "topic", "any_of": ["nature", "law"]}}
    cast.lead.post("revisions/", guideline="# New", questions=[CODEBOOK[0], topic, severity], summary="Wider")
    cast.add_labels({"d1": {"ana": NO}})
    assert (queue(cast.expert), queue(cast.expert, "?rounds=1")) == ({"d0": ["severity"]}, {})
    decide(cast.expert, "d0", severity="low")
    assert queue(cast.expert) == {}


@pytest.mark.long
@pytest.mark.parametrize("refresh_after", [3, 1000])
def test_each_questions_queue_is_what_its_gold_leaves_unresolved(cast, monkeypatch, refresh_after):
    monkeypatch.setattr(tasks, "DECISIONS_BETWEEN_REFRESHES", refresh_after)
    rng, answers = random.Random(7), [NO, CRIME, FLOOD, FIRE, FIRE | {"severity": "mid"}]
    people = ["ana", "ben", "cy"]
    cast.add_labels(
        {f"d{n}": {who: rng.choice(answers) for who in people[: rng.randint(1, 3)]} for n in range(60)}
    )
    assert queue(cast.expert)
    for n in range(20):
        value = rng.choice(["yes", "no", None])
        made = cast.expert.post(
            "adjudications/", document=f"d{n}", question="relevant", value=value, discard=value is None
        )
        if n % 5 == 0:
            cast.expert.delete(f"adjudications/{made['id']}/")
    for key in ("relevant", "topic", "severity"):
        listed = cast.expert.get(f"disputes/?question={key}")
        for strategy, count in (("expert", listed["waiting"]), ("majority", listed["ties"])):
            gold = cast.lead.post("gold/", question=key, rounds=[1], strategy=strategy)
            assert gold["unresolved"] == count > 0, (key, strategy)


def test_decisions_on_follow_ups_that_nobody_was_asked_become_gold(cast):
    cast.add_labels({"asked": {"ana": NO, "ben": NO}, "moot": {"ana": FLOOD, "ben": FIRE}})
    decide(cast.expert, "asked", relevant="yes", topic="crime")
    decide(cast.expert, "moot", topic="fire", severity="low")
    decide(cast.expert, "moot", relevant="no")
    cast.lead.post("gold/", question="topic", rounds=[1], strategy="expert")
    assert [(row["id"], row["label"]) for row in cast.lead.rows("gold/1/items.jsonl")] == [("asked", "crime")]


def test_a_follow_ups_vote_goes_when_a_later_round_replaces_its_parents(cast):
    cast.add_labels({"d0": {"ana": FLOOD, "ben": FIRE, "cy": FIRE}})
    cast.add_labels({"d0": {"ana": NO}})
    assert queue(cast.expert) == {"d0": ["relevant"]}
