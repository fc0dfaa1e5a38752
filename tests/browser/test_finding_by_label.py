from urllib.parse import quote

import pytest

from annotation.labels.models import Label
from tests.browser.test_document_list import found
from tests.cast import ALL_TYPES, CODEBOOK

FLOOD = {"relevant": "yes", "topic": "flood", "severity": "high"}
FIRE = {"relevant": "yes", "topic": "fire", "severity": "high"}
CRIME, NO = {"relevant": "yes", "topic": "crime"}, {"relevant": "no"}


@pytest.fixture
def cast(make_cast):
    cast = make_cast(CODEBOOK)
    cast.add_documents(6, lambda id: {"year": "1890" if id < "d2" else "1891"})
    cast.add_labels(
        {
            "d0": {"ana": FLOOD | {"why": "The Rhône rose"}, "ben": FLOOD | {"why": "Water"}},
            "d1": {"ana": FLOOD, "ben": FIRE},
            "d2": {"ana": CRIME, "ben": NO},
            "d3": {"ben": FIRE},
            "d4": {"ana": {}},
        }
    )
    Label.objects.filter(document__key="d4").update(skipped=True, comment="Can’t read it")
    Label.objects.filter(document__key="d1", annotator__name="ben").update(comment="Smoke")
    return cast


def ids(person, query):
    return " ".join(row["id"] for row in person.get(f"documents/?{query}")["results"])


FINDS = {
    "question=topic&category=fire": "d1 d3",
    "question=topic&category=nature": "d0 d1 d3",
    "question=severity": "d0 d1 d3",
    "question=why&answer=RHONE": "d0",
    "annotator=ana": "d0 d1 d2",
    "annotator=ana&question=topic&category=fire": "",
    "annotator=ana&show=unlabelled": "d3 d4 d5",
    "show=disputed": "d1 d2",
    "show=disputed&question=topic": "d1",
    "show=disputed&question=relevant&category=no": "d2",
    "show=commented": "d1 d4",
    "show=commented&show=disputed": "d1",
    "show=commented&annotator=ana": "d4",
    "comment=can't": "d4",
    "comment=smoke&annotator=ana": "",
    "round=1": "d0 d1 d2 d3",
    "question=topic&category=nature&field=year&value=1891&q=oslo&annotator=ben&round=1": "d3",
}


def test_filters_combine_in_the_list_the_page_and_the_download(cast):
    assert {query: ids(cast.expert, query) for query in FINDS} == FINDS
    for query, expected in FINDS.items():
        assert [row["id"] for row in cast.expert.rows(f"documents.jsonl?{query}")] == expected.split(), query
        assert cast.expert.page(f"documents/?{query}").count('<li class="stack tight">') == len(
            expected.split()
        )
    page = cast.lead.page("documents/?question=topic&category=fire")
    assert "documents.csv?question=topic&amp;category=fire" in page
    assert "“topic”: nature › fire" in page
    assert 'name="answer"' in cast.lead.page("documents/?controls&question=why")
    for query in ("category=fire", "question=why&show=disputed", "question=why&category=fire"):
        cast.lead.get(f"documents/?{query}", 400)


def test_only_labels_that_count_are_found(cast):
    Label.objects.filter(document__key="d3").update(current=False)
    assert ids(cast.lead, "question=topic&category=fire") == "d1"


@pytest.mark.long
def test_no_filter_tells_of_a_document_that_one_has_yet_to_label(cast):
    cast.open_round(["eve", "ana"], sample={"source": "selection", "ids": ["d1", "d4"]})
    for query, expected in FINDS.items():
        seen = [id for id in expected.split() if id not in ("d1", "d4")]
        assert ids(cast.expert, query).split() == seen, query
        assert cast.expert.get(f"documents/?{query}")["count"] == len(seen)
        assert [row["id"] for row in cast.expert.rows(f"documents.jsonl?{query}")] == seen
    response = cast.expert.client.get(cast.expert.route("documents.csv?annotator=ana"))
    assert "found-partial" in response.headers["Content-Disposition"]


def test_every_type_is_searched_by_its_answers(make_cast):
    cast = make_cast(ALL_TYPES)
    anna = {"start": 0, "end": 4, "category": "person"}
    first = {"tone": "pos", "topics": ["food", "price"], "stars": "low", "heat": 0, "names": [anna]}
    second = {"tone": "neg", "topics": [], "stars": "mid", "heat": 7.5, "names": []}
    cast.add_labels({"a": {"ana": first}, "b": {"ana": second}})
    for question, category in {"tone": "pos", "topics": "price", "stars": "low", "names": "person"}.items():
        assert found(cast.lead, question=question, category=category) == ["a"]
    assert found(cast.lead, question="heat", at_most=0) == ["a"]
    assert found(cast.lead, question="heat", at_least=7.5, at_most=8) == ["b"]


def test_a_category_takes_in_those_that_were_merged_into_it(make_cast):
    cast = make_cast()
    cast.add_labels({"a": {"ana": "neu"}, "b": {"ana": "pos"}, "c": {"ana": "neg"}})
    categories = ["pos", {"key": "neg", "merges": ["neu"]}]
    question = {"key": "tone", "type": "single_label", "categories": categories}
    cast.lead.post("revisions/", guideline="# New", questions=[question], summary="Merged")
    assert (found(cast.lead, category="neg"), found(cast.lead, category="neu")) == (["a", "c"], ["a"])


def test_a_documents_page_has_a_row_for_each_question(cast):
    def page(id):
        return cast.lead.page(f"documents/{cast.project.documents.get(key=id).pk}/")

    assert '<q dir="auto">The Rhône rose</q>' in page("d0")
    assert "<bdi>nature › flood</bdi>" in page("d0")
    assert (page("d0").count(">Disputed<"), page("d2").count(">Disputed<")) == (0, 1)
    assert (page("d0").count(">Not asked<"), page("d2").count(">Not asked<")) == (0, 2)
    for strategy, has_earlier in (("majority", False), ("discard", True)):
        cast.lead.post("gold/all/", rounds=[1], strategy=strategy)
        assert ("Earlier versions" in page("d0")) == has_earlier


def select(cast, expect=None, **sample):
    design = {"annotators": ["ana"], "overlap": 1, "sample": {"source": "selection", **sample}}
    return cast.lead.post("rounds/", expect, **design)


def documents_of(cast, number):
    places = cast.project.rounds.get(number=number).places.order_by("position")
    return list(dict.fromkeys(places.values_list("document__key", flat=True)))


def test_a_list_of_ids_becomes_a_round_in_its_order(cast):
    cast.lead.patch("document/?id=d0", withdrawn=True)
    made = select(cast, ids=["d5", "d0", "d2", "d5"])
    assert (documents_of(cast, 2), made["sample"]["source"]) == (["d5", "d2"], "selection")
    assert not cast.project.rounds.get(number=2).for_disagreement
    assert "“x”, “D1”" in select(cast, 400, ids=["x", "d1", "D1"])["detail"]


def test_a_search_becomes_a_round_that_records_it(cast):
    by_label, by_year = {"question": "topic", "category": "fire"}, {"field": ["year"], "value": [1890]}
    assert select(cast, filter=by_label)["sample"]["filter"] == by_label
    assert select(cast, filter=by_year, size=1)["documents"] == 1
    cast.open_round(sample={"source": "round", "round": 2})
    assert documents_of(cast, 2) == ["d1", "d3"]
    assert [round.for_disagreement for round in cast.project.rounds.all()] == [False, True, False, True]
    assert "nature › fire" in cast.lead.page("rounds/2/")


def test_a_rounds_filter_is_hidden_from_those_who_label_its_documents(cast):
    select(cast, filter={"question": "topic", "category": "fire"})
    assert "fire" not in str(cast.ana.get("rounds/"))
    assert "fire" in str(cast.expert.get("rounds/2/"))
    cast.open_round(["eve", "lea"], sample={"source": "selection", "ids": ["d1"]})
    assert "fire" not in str(cast.expert.get("rounds/")) + cast.expert.page("rounds/2/")
    select(cast, 403, filter={"show": "disputed"})


def test_a_selection_that_cannot_be_meant_is_refused(cast):
    filters = [{}, {"q": ""}, {"odd": "1"}, {"q": ["a", "b"]}, {"q": {}}, {"show": "odd"}, {"q": "nowhere"}]
    for sample in ({}, {"ids": []}, {"ids": ["d1"], "filter": {"q": "a"}}, {"ids": ["d1"], "source": "all"}):
        select(cast, 400, **sample)
    for filter in filters:
        select(cast, 400, filter=filter)


def test_the_pages_open_a_round_on_a_search_or_on_pasted_ids(cast):
    query = "question=topic&category=nature"
    link = f"rounds/new/?filter={quote(query, safe='')}"
    assert link in cast.lead.page(f"documents/?{query}")
    assert "Change the search" in cast.lead.page(link)
    form = {"name": "R", "source": "selection", "seed": 0, "annotators": ["ana"], "overlap": 1}
    form["overlap_percent"] = 100
    cast.lead.submit("rounds/new/", filter=query, **form)
    cast.lead.submit("rounds/new/", ids="d4\r\n d2 \r\n\r\n", size=1, **form)
    cast.lead.submit("rounds/new/", ids="d5, d0", **form)
    assert [documents_of(cast, n) for n in (2, 3, 4)] == [["d0", "d1", "d3"], ["d4", "d2"], ["d5", "d0"]]
    assert "No document has the id “d9”" in cast.lead.submit("rounds/new/", ids="d1\nd9", **form)
