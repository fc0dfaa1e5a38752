"""Pairs from a file of replies, and files that hold pairs already."""

from collections import Counter
from random import Random

import pytest

from annotation.files.pairing import Pairing
from annotation.projects.models import Project
from tests.cast import PREFERENCE, Person
from tests.client import json_lines
from tests.wizard import Wizard

CHAT = [
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "content": "Yes?"},
    {"role": "user", "content": "Why?"},
]


def replies(prompts=3, systems="pqrs"):
    return [
        {
            "id": f"{n}{s}",
            "prompt": f"Question {n}?",
            "model": f"System {s}",
            "reply": f"{s} on {n}",
            "topic": f"t{n}",
        }
        for n in range(prompts)
        for s in systems
    ]


def make_pairs(cast, rows, expect=None, **options):
    return cast.lead.upload("documents/pairs/", json_lines(rows)[1], "replies.jsonl", options, expect)


@pytest.fixture
def cast(make_cast):
    return make_cast([PREFERENCE])


@pytest.mark.parametrize("seed", range(40))
def test_systems_meet_equally_often_and_on_both_sides(seed):
    rng = Random(seed)
    systems, prompts, most = rng.randint(2, 13), rng.randint(1, 40), rng.randint(1, 15)
    pairing = Pairing(systems)
    dealt = [pairing.pairs(range(systems), most) for _ in range(prompts)]
    pairs = [pair for own in dealt for pair in own]
    assert all(len(set(map(frozenset, own))) == min(most, systems * (systems - 1) // 2) for own in dealt)
    ordered, firsts, seconds = Counter(pairs), *map(Counter, zip(*pairs, strict=True))
    meetings = [ordered[a, b] + ordered[b, a] for a in range(systems) for b in range(a)]
    uses = [firsts[n] + seconds[n] for n in range(systems)]
    assert max(meetings) - min(meetings) <= 1
    assert max(uses) - min(uses) <= 2
    assert all(abs(count - ordered[b, a]) <= 1 for (a, b), count in ordered.items())
    assert all(abs(firsts[n] - seconds[n]) <= 3 for n in range(systems))


def test_each_pair_has_its_systems_replies_and_nothing_else_that_tells_of_them(cast):
    made = make_pairs(cast, replies(), pairs_per_prompt=2, context=["topic"])
    assert made["created"] == 6
    assert made["notes"][0] == "Prompts: 3. Systems: 4. Pairs for each two systems: 1."
    for row in cast.lead.rows("documents.jsonl"):
        assert list(row) == ["id", "text", "reply_a", "reply_b", "model_a", "model_b", "topic"]
        for side in "ab":
            assert row[f"reply_{side}"] == f"{row[f'model_{side}'][-1]} on {row['topic'][1]}"
    cast.open_round()
    assert "System" not in str(cast.ana.post("rounds/1/next/", ahead=5))


def test_the_same_file_adds_nothing_and_a_new_system_only_its_own_pairs(cast):
    assert make_pairs(cast, replies())["created"] == 18
    before = cast.lead.rows("documents.jsonl")
    assert make_pairs(cast, replies()[::-1])["unchanged"] == 18
    more = make_pairs(cast, replies(systems="apqrs"))
    assert (more["created"], more["updated"], more["unchanged"]) == (12, 0, 18)
    assert cast.lead.rows("documents.jsonl")[:18] == before


def test_a_column_for_each_system_a_chat_for_a_prompt_and_several_files(cast):
    make_pairs(cast, [{"prompt": CHAT, "small": "", "large": "Because."}] * 2, replies=["small", "large"])
    (row,) = cast.lead.rows("documents.jsonl")
    assert row["messages"] == CHAT
    assert {row["model_a"]: row.get("reply_a"), row["model_b"]: row.get("reply_b")} == {
        "small": None,
        "large": "Because.",
    }
    files = {f"{name}.csv": f"question,model,output\nWhy?,{name},So" for name in ("one", "two", "three")}
    wizard = Wizard(cast.lead, "import/replies/", files)
    assert "3 new pairs" in wizard.response.text
    wizard.confirm()
    assert cast.project.documents.count() == 4


@pytest.mark.parametrize(
    ("rows", "options", "code"),
    [
        ([*replies(1), replies(1)[0] | {"reply": "Another"}], {}, "conflicting_rows"),
        ([*replies(1), replies(1)[0] | {"model": ""}], {}, "empty_system"),
        ([*replies(1), replies(1)[0] | {"prompt": " "}], {}, "empty_text"),
        (replies(3, "p"), {}, "no_pairs"),
        (replies(), {"system": ""}, "missing_column"),
        (replies(), {"context": ["id"]}, "not_context"),
        (replies(), {"pairs_per_prompt": 0}, "invalid"),
    ],
)
def test_a_file_that_cant_be_paired_is_refused(cast, rows, options, code):
    assert make_pairs(cast, rows, 400, **options)["errors"][0]["code"] == code
    assert not cast.project.documents.exists()


def test_a_project_without_the_question_is_told_so(make_cast):
    cast = make_cast()
    assert make_pairs(cast, replies(), 400)["errors"][0]["code"] == "no_preference"
    assert "No question compares replies" in cast.lead.page("import/replies/")
    assert "Make pairs" not in cast.lead.page("import/documents/")


def test_a_new_project_starts_from_a_file_of_replies(make_cast):
    wizard = Wizard(
        Person("lea"), "/new-project/from-replies/", json_lines(replies())[1], "chat models.jsonl"
    )
    assert "18 new pairs" in wizard.response.text
    assert "6 new pairs" in wizard.change(pairs="2", role_4="context")
    assert "Made 6 pairs" in wizard.confirm()
    project = Project.objects.get()
    assert (project.name, project.markdown, project.documents.count()) == ("chat models", True, 6)
    assert project.metadata_fields.get(is_context=True).name == "topic"


VOTES = """question_id,prompt,response_a,response_b,model_a,model_b,judge,winner
1,Why?,A rather long reply in prose.,No.,big,small,cy,model_a
1,Why?,A rather long reply in prose.,No.,big,small,di,tie (bothbad)
1,Why?,No.,Maybe.,small,mid,cy,model_b
"""


def test_a_new_project_starts_from_pairs_with_votes_whose_ids_are_the_prompts(make_cast):
    lead = Person("lea", "arena")
    wizard = Wizard(lead, "/new-project/from-labels/", VOTES, "arena.csv")
    assert "has other replies or systems in row 2" in str(wizard.response.context["preview"].problems)
    assert "with 2 new documents" in wizard.change(role_0="")
    wizard.confirm()
    (question,) = lead.get("revisions/1/")["questions"]
    assert (question["type"], question["fields"]) == ("preference", ["response_a", "response_b"])
    assert [row["winner"] for row in lead.rows("rounds/1/labels.jsonl")] == ["a", "tie", "b"]
    assert lead.get("rounds/1/ranking/")["systems"][-1]["name"] == "small"


def test_votes_on_a_stored_pair_in_the_other_order_are_refused(cast):
    cast.lead.upload("documents/import/", "id,text,reply_a,reply_b\n1,Why?,Yes,No")
    votes = "id,reply_a,reply_b,annotator,label\n1,No,Yes,cy,left"
    assert cast.lead.upload("rounds/import/", votes, expect=400)["errors"][0]["code"] == "other_replies"
    assert cast.lead.upload("rounds/import/", votes.replace("No,Yes", "Yes,No"))["labels"] == 1


def test_votes_without_replies_are_enough_for_a_ranking(make_cast):
    votes = "id,worker,winner,left,right\n1,cy,right,small,big\n1,di,tie,small,big\n2,cy,left,big,small"
    lead = Person("lea", "votes")
    wizard = Wizard(lead, "/new-project/from-labels/", votes, "votes.csv")
    assert "who wrote them in <bdi>left and right</bdi>" in wizard.response.text
    wizard.confirm()
    assert [system["wins"] for system in lead.get("rounds/1/ranking/")["systems"]] == [2, 0]


@pytest.mark.parametrize("route", ["documents", "rounds"])
def test_replies_and_systems_are_found_under_other_spellings_of_their_fields(cast, route):
    content = "id,text,Reply A,Reply B,MODEL_A,MODEL_B,annotator,label\n1,Why?,Yes,No,p,q,cy,left"
    cast.lead.upload(f"{route}/import/", content)
    wanted = {"reply_a": "Yes", "reply_b": "No", "model_a": "p", "model_b": "q"}
    assert wanted.items() <= cast.project.documents.get().metadata.items()


def test_a_system_in_another_case_is_the_same(cast):
    rows = replies(2, "pq")
    rows[2]["model"] = "SYSTEM P"
    assert "Systems: 2." in make_pairs(cast, rows)["notes"][0]
    votes = "id,text,model_a,model_b,annotator,label\n1,Why?,big,small,cy,a\n2,How?,Big,small,cy,a"
    cast.lead.upload("rounds/import/", votes)
    assert [system["wins"] for system in cast.lead.get("rounds/1/ranking/")["systems"]] == [2, 0]


def test_rows_without_a_prompt_can_be_left_out(cast):
    rows = [*replies(1, "pq"), {"prompt": "", "model": "System p", "reply": "What?"}]
    assert make_pairs(cast, rows, 400)["errors"][-1]["choice"]["option"] == "skip_empty"
    assert make_pairs(cast, rows, skip_empty=True)["created"] == 1


PAIR = "id,text,reply_a,reply_b,model_a,model_b\n1,Why?,Yes,No,p,q"


def test_replies_that_have_votes_stay_and_their_systems_can_be_corrected(cast):
    def replace(content, expect=None):
        return cast.lead.upload("documents/import/", content, options={"metadata": "replace"}, expect=expect)

    replace(PAIR.replace("No", "Perhaps")), replace(PAIR)
    cast.add_labels({"1": {"ana": "a"}})
    assert replace(PAIR.replace("No", "Never"), 400)["errors"][0]["code"] == "other_replies"
    replace(PAIR.replace(",q", ",r"))
    assert [(row["reply_b"], row["model_b"]) for row in cast.lead.rows("documents.jsonl")] == [("No", "r")]


def test_replies_under_imported_gold_stay_too(cast):
    cast.lead.upload("documents/import/", PAIR)
    cast.lead.upload("gold/import/", "id,label\n1,a")
    refusal = cast.lead.upload(
        "documents/import/", PAIR.replace("No", "Never"), options={"metadata": "replace"}, expect=400
    )
    assert refusal["errors"][0]["code"] == "other_replies"


def test_pairs_that_share_their_prompts_id_are_not_dropped(cast):
    both = f"{PAIR}\n1,Why?,Yes,Maybe,p,r"
    assert cast.lead.upload("documents/import/", both, expect=400)["errors"][0]["code"] == "other_replies"
    assert cast.lead.upload("documents/import/", both, options={"id": ""})["created"] == 2


def test_a_corrected_vote_keeps_its_side(cast):
    cast.lead.upload("documents/import/", PAIR)
    cast.lead.upload("rounds/import/", "id,annotator,better,swapped\n1,cy,a,true")
    cast.lead.upload("rounds/import/", "id,annotator,better\n1,cy,b", options={"labels": "replace"}, round=1)
    assert [(row["better"], row["swapped"]) for row in cast.lead.rows("rounds/1/labels.jsonl")] == [
        ("b", True)
    ]


def test_rounds_pool_across_a_correction_of_the_systems_fields(make_cast):
    cast = make_cast([PREFERENCE | {"systems": []}], "corrected")
    cast.lead.upload("documents/import/", PAIR)
    cast.add_labels({"1": {"ana": "a"}})
    cast.lead.post("revisions/", questions=[PREFERENCE], summary="Who wrote them")
    cast.add_labels({"1": {"ben": "a"}})
    assert [one["name"] for one in cast.lead.get("rounds/2/ranking/?with=1")["systems"]] == ["p", "q"]
