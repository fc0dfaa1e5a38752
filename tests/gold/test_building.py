from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256

import pytest
from django.db import connection
from django.utils import timezone

from tests.cast import ALL_TYPES, TONE, Cast
from tests.whole.crawl import readable

ANNA, OSLO = {"start": 14, "end": 18, "category": "person"}, {"start": 22, "end": 26, "category": "place"}
ONE = {"tone": "pos", "topics": ["food"], "stars": "low", "heat": 0, "names": [ANNA, OSLO]}
OTHER = {"tone": "neg", "topics": [], "stars": "high", "heat": 6, "names": []}


def votes(*values):
    return {f"w{n}": value for n, value in enumerate(values)}


def build(cast, expect=None, **recipe):
    return cast.lead.post("gold/", expect, **{"rounds": [1], "strategy": "majority"} | recipe)


def labels(cast, version):
    return {row["id"]: row["label"] for row in cast.lead.rows(f"gold/{version['number']}/items.jsonl")}


def revise(cast, **changes):
    cast.lead.post("revisions/", guideline="# New", questions=[TONE | changes], summary="Changed")


@pytest.mark.long
@pytest.mark.parametrize("key", ONE)
def test_every_type_goes_through_every_strategy_and_back_in(make_cast, key):
    cast = make_cast(ALL_TYPES)
    cast.add_labels({"d0": votes(ONE, ONE), "d1": votes(ONE, OTHER, ONE), "d2": votes(ONE, OTHER)})
    cast.expert.post("adjudications/", question=key, document="d2", value=OTHER[key])
    preview = cast.lead.get(f"gold/preview/?question={key}&rounds=1")["strategies"]
    assert [(p["size"], p["unresolved"], p["dropped"]) for p in preview[:3]] == [
        (3, 0, 0),
        (2, 1, 0),
        (1, 0, 2),
    ]
    assert "easy documents" in preview[2]["notes"][0]
    for prospect in preview:
        version = build(cast, question=key, strategy=prospect["strategy"])
        assert version["outcomes"] == prospect["outcomes"]
        assert version["balance"] == prospect["balance"]

    first = cast.lead.get("gold/1/")
    assert labels(cast, first) == {"d0": ONE[key], "d1": 2 if key == "heat" else ONE[key], "d2": OTHER[key]}
    for suffix in ("csv", "jsonl", "xlsx"):
        file = cast.lead.download(f"gold/1/items.{suffix}?votes=true")
        again = cast.lead.upload(f"gold/import/?question={key}", file, f"gold.{suffix}")
        assert again["fingerprint"] == first["fingerprint"]


def test_items_carry_their_source_and_votes(cast):
    cast.add_labels({"d0": votes("pos"), "d1": votes("neg", "pos", "pos")})
    build(cast)
    rows = cast.lead.rows("gold/1/items.jsonl?votes=true")
    assert [row["source"] for row in rows] == ["single", "majority"]
    assert rows[1]["votes"] == [{"value": "pos", "count": 2}, {"value": "neg", "count": 1}]
    assert cast.lead.get("gold/1/items/?votes=true&source=majority")["results"] == rows[1:]


def test_the_newest_revision_counts_and_within_it_each_annotators_latest(cast):
    cast.add_labels({"d0": {"ana": "pos", "ben": "pos", "cy": "pos"}, "d1": {"ana": "pos"}})
    revise(cast)
    cast.add_labels({"d0": {"ana": "pos", "ben": "neg"}})
    cast.add_labels({"d0": {"ana": "neg"}})
    cast.add_documents({"d2": "Never labelled"})
    version = build(cast, rounds=[1, 2, 3], strategy="discard")
    assert labels(cast, version) == {"d0": "neg", "d1": "pos"}
    older, unlabelled = version["notes"]
    assert "1 document were given before revision 2" in older
    assert "1 of the project's 3 documents" in unlabelled


def test_a_document_short_of_its_overlap_counts_once_the_round_closes(cast):
    cast.add_labels({"d0": votes("pos")})
    revise(cast)
    cast.open_round()
    cast.ana.post("rounds/2/labels/", document="d0", answers={"tone": "neg"})
    assert labels(cast, build(cast, rounds=[1, 2])) == {"d0": "pos"}
    cast.lead.post("rounds/2/close/")
    assert labels(cast, build(cast, rounds=[1, 2])) == {"d0": "neg"}


def test_a_retired_category_is_named_and_a_merged_one_is_mapped(cast):
    cast.add_labels({"d0": votes("neu", "neg"), "d1": votes("pos", "neg")})
    cast.expert.post("adjudications/", document="d1", value="neu")
    revise(cast, categories=["pos", "neg"])
    cast.add_labels({"d2": votes("pos")})
    assert "“neu”" in build(cast, 409, rounds=[1, 2])["detail"]
    assert labels(cast, build(cast)) == {"d1": "neu"}
    revise(cast, categories=["pos", {"key": "neg", "merges": ["neu"]}])
    merged = build(cast, rounds=[1, 2], revision=3)
    assert labels(cast, merged) == {"d0": "neg", "d1": "neg", "d2": "pos"}


def test_options_drop_and_hold_back_documents_and_say_so(cast):
    cast.add_labels(
        {
            "few": votes("pos", "pos"),
            "only": {"w0": "pos"},
            "close": votes("pos", "neg", "neg", "pos"),
            "gone": votes("pos", "pos", "pos"),
            "decided": votes("pos", "neg", "neu"),
        }
    )
    cast.expert.post("adjudications/", document="decided", value="pos")
    cast.project.documents.filter(key="gone").update(withdrawn_at=timezone.now())
    version = build(cast, leave_out=["w0"], min_labels=2, min_share=0.7)
    assert version["outcomes"] == {"too_few_labels": 2, "unresolved": 1, "withdrawn": 1, "expert": 1}
    assert (version["size"], version["unresolved"], version["dropped"]) == (1, 1, 3)


def test_a_decision_outlasts_the_only_annotator_being_left_out(cast):
    cast.add_labels({"decided": {"ana": "pos"}, "lost": {"ana": "pos"}, "kept": {"ben": "pos"}})
    cast.expert.post("adjudications/", document="decided", value="neg")
    version = build(cast, leave_out=["ana"])
    assert version["outcomes"] == {"single": 1, "expert": 1, "too_few_labels": 1}
    assert labels(cast, version) == {"decided": "neg", "kept": "pos"}


def test_the_fingerprint_is_as_documented(cast):
    version = cast.lead.upload("gold/import/", "id,text,label\nb,Süß,pos\na,Sour,neg\n")
    items = '["a","Sour","neg"]', '["b","Süß","pos"]'
    digests = sorted(sha256(item.encode()).digest() for item in items)
    assert version["fingerprint"] == sha256(b"".join(digests)).hexdigest()


def test_numbers_agree_within_the_tolerance(make_cast):
    cast = make_cast([{"key": "heat", "type": "numeric", "tolerance": 1}])
    cast.add_labels({"d0": votes(1, 2), "d1": votes(1, 3)})
    assert labels(cast, build(cast, strategy="discard")) == {"d0": 1.5}
    assert build(cast, strategy="discard", tolerance=2)["size"] == 2
    build(cast, 400, strategy="dawid_skene")


def test_a_version_says_if_dawid_skene_chose_among_the_labels(make_cast, monkeypatch):
    cast = make_cast([{"key": "q", "type": "single_label", "categories": [f"c{n}" for n in range(101)]}])
    cast.add_labels({f"d{n}": {"ana": f"c{n}", "ben": f"c{n}", "cy": f"c{n // 2}"} for n in range(30)})
    assert build(cast, strategy="dawid_skene")["notes"] == []
    monkeypatch.setattr("evaluation.stats.dawid_skene.FEW_CELLS", 0)
    version = build(cast, strategy="dawid_skene", min_labels=2)
    assert "only among the labels" in version["notes"][0]
    assert [row["label"] for row in cast.lead.rows("gold/2/items.jsonl")] == [f"c{n}" for n in range(30)]
    cast.lead.post("releases/", gold=2)
    assert "only among the labels" in readable(b"".join(cast.project.releases.get().content()))


def test_dawid_skene_reports_reliability_and_warns_of_few_labels(cast):
    cast.add_labels(
        {f"d{n}": {"ana": v, "ben": v, "cy": "pos"} for n, v in enumerate(["pos", "neg", "neu"] * 4)}
    )
    version = build(cast, strategy="dawid_skene")
    assert min(version["reliability"], key=lambda one: one["accuracy"])["annotator"] == "cy"
    assert "under 20 labels" in version["notes"][0]


def test_nothing_later_alters_a_version_and_the_difference_shows_what_changed(cast):
    cast.add_labels(
        {"same": votes("pos"), "moved": votes("pos"), "lost": votes("pos"), "won": votes("pos", "neg")}
    )
    first, before = build(cast), cast.lead.download("gold/1/items.jsonl?votes=true")
    for document, decision in {
        "moved": {"value": "neg"},
        "lost": {"discard": True},
        "won": {"value": "neg"},
    }.items():
        cast.expert.post("adjudications/", document=document, **decision)
    revise(cast, categories=["yes", "no"])
    assert build(cast)["fingerprint"] != first["fingerprint"]
    assert (cast.lead.get("gold/1/"), cast.lead.download("gold/1/items.jsonl?votes=true")) == (first, before)
    cast.lead.get("gold/2/changes/?against=2", expect=400)
    found = cast.lead.get("gold/2/changes/")
    assert [found[n] for n in ("changed", "added", "removed", "unchanged")] == [
        ["moved"],
        ["won"],
        ["lost"],
        1,
    ]


@pytest.mark.parametrize(
    "recipe",
    [
        {"rounds": []},
        {"rounds": [2]},
        {"strategy": "coin"},
        {"min_share": "nan"},
        {"tolerance": 1},
        {"leave_out": ["nobody"]},
        {"revision": 2},
        {"question": "other"},
    ],
)
def test_a_bad_recipe_is_refused_by_field(cast, recipe):
    cast.add_labels({"d0": votes("pos")})
    assert build(cast, 400, **recipe)["errors"][0]["field"] == next(iter(recipe))
    assert cast.lead.get("gold/")["results"] == []


def test_an_import_makes_missing_documents_or_changes_nothing(cast):
    refusal = cast.lead.upload("gold/import/", "id,text,label\n1,One,pos\n2,Two,maybe\n", expect=400)
    assert (refusal["errors"][0]["row"], cast.project.documents.count()) == (3, 0)
    file = "id,text,topic,secret,label\n007,One,Food,x,Pos\n7,Two,Rent,y,\n"
    version = cast.lead.upload("gold/import/", file, options={"context": ["topic"]})
    assert (version["size"], version["strategy"], cast.project.documents.count()) == (1, "imported", 2)
    cast.lead.post("gold/1/hand-out/")
    assert cast.modeller.rows("gold/1/items.jsonl") == [
        {"id": "007", "text": "One", "topic": "Food", "label": "pos"}
    ]


def test_spans_go_out_and_come_back_as_conll(make_cast):
    cast = make_cast(ALL_TYPES)
    cast.add_labels({"d0": votes(ONE), "d1": votes(OTHER)})
    version = build(cast, question="names")
    again = cast.lead.upload(
        "gold/import/", cast.lead.download("gold/1/items.conll"), "g.conll", question="names"
    )
    assert again["fingerprint"] == version["fingerprint"]
    cast.lead.get(f"gold/{build(cast, question='tone')['number']}/items.conll", expect=400)


def test_decisions_on_other_labels_are_said_not_to_count(cast):
    cast.add_labels({"d0": {"ana": "pos", "ben": "pos"}})
    cast.add_labels({"d0": {"cy": "neg"}, "d1": {"cy": "neg"}})
    for document in ("d0", "d1"):
        cast.expert.post("adjudications/", document=document, discard=True)
    version = build(cast)
    assert labels(cast, version) == {"d0": "pos"}
    assert "Experts decided 1 document on other labels" in version["notes"][-1]
    assert build(cast, rounds=[1, 2])["notes"] == []


def test_a_version_tells_of_later_decisions_only_on_its_rounds_and_of_undone_ones(cast):
    cast.add_labels({"d0": votes("pos", "neg")})
    cast.add_labels({"d1": votes("pos", "neg")})
    decision = cast.expert.post("adjudications/", document="d0", value="pos")
    build(cast)
    cast.expert.post("adjudications/", document="d1", value="pos")
    assert "decided since" not in cast.lead.page("gold/1/")
    cast.expert.delete(f"adjudications/{decision['id']}/")
    assert "1 document has been decided since, or had a decision undone" in cast.lead.page("gold/1/")


def test_a_withdrawn_document_is_left_out_only_of_the_questions_answered_on_it(make_cast):
    cast = make_cast([TONE | {"key": "stämning"}, TONE | {"key": "0", "optional": True}])
    cast.lead.upload("rounds/import/", "id,text,annotator,stämning,0\nd0,One,ana,pos,\nd1,Two,ana,pos,neg\n")
    for document, dropped in (("d0", [1, 0]), ("d1", [2, 1])):
        cast.lead.patch(f"document/?id={document}", withdrawn=True)
        assert [build(cast, question=key)["dropped"] for key in ("stämning", "0")] == dropped


def test_two_leads_who_build_one_recipe_at_once_get_one_version(server):
    cast = Cast()
    cast.add_labels({"d0": {"ana": "pos"}})
    leads = [cast.lead, cast.join("liz", "lead")]
    assert all(lead.client for lead in leads)

    def build_as(lead):
        with closing(connection):
            return lead.post("gold/", rounds=[1], strategy="majority")

    with ThreadPoolExecutor(4) as pool:
        built = list(pool.map(build_as, leads * 2))
    assert [version["number"] for version in built] == [1] * 4
    assert cast.project.gold_versions.count() == 1


@pytest.mark.long
def test_a_recipe_gives_a_new_version_once_anything_behind_it_has_changed(cast):
    cast.add_documents(2)
    cast.open_round(["ana"], 1)
    numbers = []

    def build_twice(**recipe):
        numbers.extend(build(cast, **recipe)["number"] for _ in range(2))

    for document, value in (("d0", "pos"), ("d1", "neg"), ("d1", "pos")):
        cast.ana.post("rounds/1/labels/", document=document, answers={"tone": value})
        build_twice()
    cast.expert.post("adjudications/", document="d0", value="pos")
    build_twice()
    build_twice(min_share=0.5)
    build_twice()
    assert numbers == [number for number in range(1, 7) for _ in range(2)]
