"""Gold for all the questions of a codebook."""

import random
from collections import Counter
from io import BytesIO
from zipfile import ZipFile

import pytest
from pyarrow import parquet

from evaluation.splits.seal import handed_out
from tests.cast import CODEBOOK, TONE

NO = {"relevant": "no"}
CRIME = {"relevant": "yes", "topic": "crime"}
FLOOD = {"relevant": "yes", "topic": "flood", "severity": "high"}
FIRE = {"relevant": "yes", "topic": "fire", "severity": "high"}
LABELS = {
    "agreed": {"A": FLOOD | {"why": "=Water"}, "B": FLOOD, "C": FLOOD},
    "outvoted": {"A": FLOOD, "B": NO, "C": NO},
    "two-asked": {"A": CRIME, "B": CRIME, "C": NO},
    "tied-topic": {"A": FLOOD, "B": FIRE, "C": NO},
    "tied": {"A": FLOOD, "B": NO},
    "irrelevant": {"A": NO, "B": NO, "C": NO},
}
TAGS = {"key": "tags", "type": "multi_label", "categories": ["a", "b"]}


@pytest.fixture
def study(make_cast):
    cast = make_cast(CODEBOOK)
    cast.add_labels(LABELS)
    return cast


def build(cast, **recipe):
    built = cast.lead.post("gold/all/", **{"rounds": [1], "strategy": "majority"} | recipe)
    return {version["question"]: version for version in built["versions"]}


def labels(cast, version):
    return {row["id"]: row["label"] for row in cast.lead.rows(f"gold/{version['number']}/items.jsonl")}


def test_a_follow_up_has_gold_only_where_its_parents_gold_asks_it(study):
    built = build(study)
    counts = {
        key: (one["size"], one["unresolved"], one["not_asked"], one["dropped"]) for key, one in built.items()
    }
    assert counts == {"relevant": (5, 1, 0, 0), "topic": (2, 2, 2, 0), "severity": (1, 2, 3, 0)}
    assert labels(study, built["topic"]) == {"agreed": "flood", "two-asked": "crime"}
    assert labels(study, built["severity"]) == {"agreed": "high"}
    assert "built gold versions 1 to 3" in study.lead.page("activity/")


def test_a_follow_up_built_alone_is_the_same(study):
    alone = study.lead.post("gold/", question="severity", rounds=[1], strategy="majority")
    assert build(study)["severity"] == alone


def test_a_decision_that_asks_what_nobody_answered_leaves_it_unresolved(study):
    study.expert.post("adjudications/", question="relevant", document="irrelevant", value="yes")
    study.expert.post("adjudications/", question="relevant", document="tied", value="yes")
    built = build(study)
    assert built["topic"]["outcomes"] == {"unanimous": 2, "single": 1, "unresolved": 2, "not_asked": 1}
    assert labels(study, built["severity"]) == {"agreed": "high", "tied": "high"}


def revise(cast, questions=CODEBOOK):
    cast.lead.post("revisions/", guideline="# Clearer", questions=questions, summary="Clearer")


def test_a_follow_ups_votes_go_when_a_newer_revisions_labels_replace_its_parents(make_cast):
    cast = make_cast(CODEBOOK)
    cast.add_labels({"again": {"A": FLOOD, "B": FLOOD}, "once": {"A": FIRE, "B": FIRE}})
    revise(cast)
    cast.add_labels({"again": {"A": NO, "B": NO}})
    cast.expert.post("adjudications/", document="again", question="relevant", value="yes")
    built = build(cast, rounds=[1, 2])
    assert (labels(cast, built["topic"]), built["topic"]["unresolved"]) == ({"once": "fire"}, 1)
    assert [row["id"] for row in cast.expert.get("disputes/?question=topic")["results"]] == ["again"]
    assert cast.lead.page("gold/new/").count("given before revision 2") == 1


@pytest.mark.parametrize("revised", [False, True])
def test_later_labels_on_another_question_leave_a_follow_ups_votes(make_cast, revised):
    cast = make_cast([*CODEBOOK, TAGS])
    cast.add_labels({"d": {"A": FLOOD, "B": FLOOD}})
    if revised:
        revise(cast, [*CODEBOOK, TAGS])
    cast.add_labels({"d": {"A": {"tags": ["a"]}, "B": {"tags": ["a"]}}})
    gold = [labels(cast, version) for version in build(cast, rounds=[1, 2]).values()]
    assert gold == [{"d": "yes"}, {"d": "flood"}, {"d": "high"}, {"d": ["a"]}]


def test_a_question_that_became_a_follow_up_has_gold_only_where_it_is_now_asked(make_cast):
    cast = make_cast([CODEBOOK[0], CODEBOOK[1] | {"ask_if": None}])
    no = NO | {"topic": "crime"}
    cast.add_labels(
        {"yes": {"A": CRIME, "B": CRIME}, "no": {"A": no, "B": no}, "tied": {"A": CRIME, "B": no}}
    )
    revise(cast, CODEBOOK[:2])
    cast.add_labels({"new": {"A": NO, "B": NO}})
    topic = build(cast, rounds=[1, 2])["topic"]
    assert (labels(cast, topic), topic["not_asked"], topic["unresolved"]) == ({"yes": "crime"}, 2, 1)


def test_a_follow_up_is_dropped_for_its_parents_reason(study):
    assert build(study, strategy="discard")["topic"]["outcomes"] == {
        "unanimous": 1,
        "disputed": 4,
        "not_asked": 1,
    }


def test_building_again_renews_only_what_has_changed(study):
    first = build(study)
    assert build(study) == first
    study.expert.post("adjudications/", question="topic", document="tied-topic", value="fire")
    assert [version["number"] for version in build(study).values()] == [1, 4, 5]


def test_a_strategy_or_a_tolerance_applies_where_it_suits(make_cast):
    follow_up = TAGS | {"key": "more", "ask_if": {"question": "relevant", "any_of": ["yes"]}}
    cast = make_cast([CODEBOOK[0], TAGS, follow_up, {"key": "score", "type": "numeric", "min": 0, "max": 9}])
    answers = {"relevant": "yes", "tags": ["a"], "more": []}
    cast.add_labels({"d": {"A": answers | {"score": 1}, "B": answers | {"score": 2}}})
    built = build(cast, strategy="dawid_skene", tolerance=1)
    assert [one["strategy"] for one in built.values()] == [
        "dawid_skene",
        "majority",
        "dawid_skene",
        "majority",
    ]
    assert all("the vote is plain" in built[key]["notes"][0] for key in ("tags", "more"))
    assert built["score"]["outcomes"] == {"unanimous": 1}
    assert cast.lead.post("gold/", **built["more"]["recipe"]) == built["more"]
    cast.lead.post("gold/", question="tags", rounds=[1], strategy="dawid_skene", expect=400)


def test_a_question_without_labels_gets_no_version(make_cast):
    cast = make_cast([CODEBOOK[0], TAGS | {"optional": True}])
    cast.add_labels({"d": {"A": NO}})
    built = cast.lead.post("gold/all/", rounds=[1], strategy="majority")
    assert ([one["question"] for one in built["versions"]], built["without_labels"]) == (
        ["relevant"],
        ["tags"],
    )


def test_free_text_has_no_gold(make_cast):
    cast = make_cast([CODEBOOK[-1]])
    cast.add_labels({"d": {"A": "Because"}})
    assert "no labels" in cast.lead.post("gold/all/", rounds=[1], strategy="majority", expect=400)["detail"]
    assert "no gold" in cast.lead.post("gold/", rounds=[1], strategy="majority", expect=400)["detail"]
    cast.lead.post("gold/all/", rounds=[2], strategy="majority", expect=400)


def test_none_is_built_if_one_fails(study, monkeypatch):
    monkeypatch.setattr(
        "evaluation.scoring.consensus.votes.MOST_PROBABILITIES", 14
    )  # Enough for two categories.
    study.lead.post("gold/all/", rounds=[1], strategy="dawid_skene", expect=413)
    assert not study.project.gold_versions.model.with_staged.exists()


@pytest.mark.long
@pytest.mark.parametrize("strategy", ["majority", "expert", "discard", "dawid_skene"])
def test_every_document_has_one_outcome_that_fits_its_parents(make_cast, strategy):
    cast, rng = make_cast(CODEBOOK), random.Random(1)
    choices = [NO, CRIME, FLOOD, FLOOD, FIRE | {"severity": "low"}]
    cast.add_labels({f"d{n}": {who: rng.choice(choices) for who in "ABCD"[: 1 + n % 4]} for n in range(80)})
    built = build(cast, strategy=strategy, leave_out=["A"])
    relevant, topic, severity = (labels(cast, version) for version in built.values())
    assert {sum(version["outcomes"].values()) for version in built.values()} == {80}
    assert {relevant[id] for id in topic} == {"yes"}
    assert {topic[id] for id in severity} == {"flood", "fire"}
    assert built["topic"]["not_asked"] == list(relevant.values()).count("no")


def table(person, query=""):
    return {row["id"]: row for row in person.rows(f"gold/table.jsonl?{query}")}


def test_the_table_tells_not_asked_from_unresolved(study):
    study.lead.get("gold/table.csv", expect=400)
    build(study)
    assert {id: (row["topic"], row["topic_status"]) for id, row in table(study.lead).items()} == {
        "agreed": ("flood", "gold"),
        "outvoted": (None, "not_asked"),
        "two-asked": ("crime", "gold"),
        "tied-topic": (None, "unresolved"),
        "tied": (None, "unresolved"),
        "irrelevant": (None, "not_asked"),
    }
    assert list(table(study.lead, "versions=3")["tied"]) == ["id", "text", "severity", "severity_status"]
    study.lead.get("gold/table.csv?versions=9", expect=400)


def test_the_table_has_the_free_texts_that_the_gold_asks_for(make_cast):
    cast = make_cast([*CODEBOOK[:-1], CODEBOOK[-1] | {"ask_if": {"question": "topic", "any_of": ["flood"]}}])
    water, rain = FLOOD | {"why": "Water"}, FLOOD | {"why": "Rain"}
    cast.add_labels(
        {
            "agreed": {"A": water, "B": rain, "C": water},
            "outvoted": {"A": water, "B": NO, "C": NO},
            "tied": {"A": water, "B": NO},
        }
    )

    def texts():
        return {id: row["why"] for id, row in table(cast.lead).items()}

    build(cast)
    assert texts() == {"agreed": "Rain\n\nWater", "outvoted": None, "tied": "Water"}
    assert "why" in parquet.read_table(BytesIO(cast.lead.download("gold/table.parquet"))).column_names
    assert "why" not in table(cast.modeller)["agreed"]
    build(cast, leave_out=["b"])
    assert texts()["agreed"] == "Water"


def test_the_table_follows_a_parent_that_was_built_anew(study):
    build(study)
    study.expert.post("adjudications/", question="relevant", document="agreed", value="no")
    study.lead.post("gold/", question="relevant", rounds=[1], strategy="majority")
    row = table(study.lead)["agreed"]
    assert (row["relevant"], row["topic"], row["severity_status"]) == ("no", None, "not_asked")
    assert "Older than its parent" in study.lead.page("gold/")
    study.lead.get("gold/table.csv?versions=1&versions=4", expect=400)


def test_the_table_has_indicators_distinct_names_and_fixed_types(make_cast):
    cast = make_cast([TAGS, {"key": "score", "type": "numeric", "min": 0, "max": 9}])
    cast.add_documents(1, lambda id: {"Score": "x", "part": "y"})
    cast.add_labels({"d0": {"A": {"tags": ["b"], "score": 1}}})
    build(cast)
    read = parquet.read_table(BytesIO(cast.lead.download("gold/table.parquet")))
    (row,) = read.to_pylist()
    assert (row["tags__a"], row["tags__b"], row["metadata_Score"], row["metadata_part"]) == (0, 1, "x", "y")
    assert str(read.schema.field("score").type) == "double"
    assert not {"x", "y"} & set(table(cast.modeller)["d0"].values())


@pytest.fixture
def sealed(make_cast):
    cast = make_cast(CODEBOOK)
    answers = [NO, CRIME, FLOOD | {"why": "=Water"}, NO]
    cast.add_labels({f"d{n}": dict.fromkeys("AB", answers[n % 4]) for n in range(40)})
    build(cast)
    assert {row["topic_status"] for row in table(cast.modeller).values()} == {"withheld"}
    assert cast.lead.post("splits/", kind="holdout", sealed=True)["versions"] == [1, 2, 3]
    return cast


def test_one_split_mirrors_every_question(sealed):
    test = [row["topic"] for row in table(sealed.lead, "split=1").values() if row["part"] == "test"]
    assert Counter(test) == {None: 4, "crime": 2, "flood": 2}


def test_a_modeller_cannot_tell_where_a_sealed_follow_up_was_asked(sealed):
    test = table(sealed.modeller, "split=1&part=test")
    assert {(row["relevant"], row["topic"], row["topic_status"]) for row in test.values()} == {
        (None, None, "withheld")
    }
    for items in (
        sealed.modeller.rows("gold/2/items.jsonl?split=1&part=test"),
        sealed.modeller.get("gold/3/items/?split=1&part=test")["results"],
    ):
        assert [(item["id"], item["label"]) for item in items] == [(id, None) for id in test]
    assert not handed_out(sealed.project).exists()
    assert len(sealed.modeller.rows("gold/2/items.jsonl?split=1&part=train")) == 16
    assert handed_out(sealed.project).count() == 32


def test_the_pages_build_all_questions_in_one_step(study):
    assert "2 documents still need an expert" in study.lead.page("gold/new/")
    assert "The usual choice" in study.lead.page("gold/new/?question=topic")
    assert "3 questions have gold" in study.lead.submit("gold/new/", rounds=[1], strategy="majority")
    assert "3 earlier versions" in study.lead.submit("gold/new/", rounds=[1], strategy="expert")
    assert "All questions" in study.lead.page("splits/new/")


def test_one_release_has_all_questions_and_no_sealed_label(sealed):
    sealed.project.rounds.update(order="reading", showed_neighbours=True)
    release = sealed.lead.post("releases/", split=1)
    assert "were given in reading order. In round 1, annotators could read" in release["methods"]
    assert (release["versions"], release["withheld"]) == ([1, 2, 3], 8)
    assert "3 questions about 40 documents" in release["methods"]
    assert "Of the 70 gold answers, 70 were unanimous." in release["methods"]
    with ZipFile(BytesIO(sealed.lead.download(release["url"]))) as archive:
        card = archive.read("README.md").decode()
        test, labels = (
            parquet.read_table(archive.open(f"parquet/{name}.parquet")).to_pylist()
            for name in ("test", "round_1")
        )
    assert {(row["relevant"], row["severity_status"]) for row in test} == {(None, "withheld")}
    assert Counter(row["why"] for row in labels) == {None: 48, "=Water": 16}
    assert not {row["id"] for row in test} & {row["id"] for row in labels}
    for words in ("nature › flood", "Asked only if “relevant” is “yes”", "| topic | 1 | 20 | 40 | 40 |"):
        assert words in card
    assert "The gold of 3 questions" in sealed.lead.page("releases/")
    assert sealed.lead.post("releases/", gold=2, split=1)["withheld"] == 8


def test_a_release_refuses_a_follow_up_that_contradicts_its_parent(study):
    build(study)
    study.lead.post("releases/")
    study.lead.post("gold/", question="relevant", rounds=[1], strategy="expert")
    assert "Version 2 (topic)" in study.lead.post("releases/", expect=409)["detail"]


def test_a_follow_ups_imported_gold_must_fit_its_parents(make_cast):
    cast = make_cast(CODEBOOK)

    def topics(rows, expect=None):
        return cast.lead.upload("gold/import/", f"id,label\n{rows}", question="topic", expect=expect)

    cast.add_documents(3)
    assert "that gold first" in topics("d0,fire", 400)["detail"]
    cast.lead.upload("gold/import/", "id,label\nd0,yes\nd1,no\nd2,yes\n", question="relevant")
    assert topics("d0,fire\nd1,fire", 400)["errors"][0]["code"] == "not_asked"
    assert topics("d0,fire")["size"] == 1
    statuses = [row["topic_status"] for row in cast.lead.rows("gold/table.jsonl")]
    assert statuses[1:] == ["not_asked", "unanswered"]


def test_the_table_keeps_the_free_texts_of_rounds_before_a_new_question(make_cast):
    questions = [CODEBOOK[0], CODEBOOK[-1]]
    cast = make_cast(questions)
    cast.add_labels({"a": {"A": {"relevant": "yes", "why": "First"}}})
    cast.lead.post("revisions/", guideline="# Rules", questions=[*questions, TONE], summary="Tone")
    cast.add_labels({"b": {"A": {"relevant": "no", "why": "Second", "tone": "pos"}}})
    cast.lead.post("gold/all/", rounds=[1, 2], strategy="majority")
    assert [row["why"] for row in cast.lead.rows("gold/table.jsonl")] == ["First", "Second"]
