from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.jobs.models import Batch
from annotation.labels.models import Label


def found(person, *pairs, **asked):
    query = urlencode([*asked.items(), *(part for f, v in pairs for part in (("field", f), ("value", v)))])
    return [document["id"] for document in person.get(f"documents/?{query}")["results"]]


def test_search_takes_the_text_literally_and_in_any_case(cast):
    cast.add_documents({"a": "100% <Colt>", "b": "Привет (мир)", "c": "cafe\u0301", "x_7": "plain"})
    for wanted, ids in {"%": "a", "COLT": "a", "привет (": "b", "CAFÉ": "c", "_": "x_7", ".*": ""}.items():
        assert found(cast.expert, q=wanted) == ids.split()
    for special in "*?[]^\\.{|":
        assert found(cast.expert, q=f"и{special}") == []
    page = cast.expert.page("documents/?q=colt")
    assert "&lt;<mark>Colt</mark>&gt;" in page
    assert "of 4 documents matches" in page


@pytest.mark.parametrize("name", ["0", "-1", "a.b", 'a"b', "a'b", "$", "a__in", "größe", "%s", "a\\b"])
def test_any_metadata_field_can_be_filtered_by(cast, name):
    values = {"d0": {name: "1", "k": "x"}, "d1": {name: "1", "k": "y"}, "d2": {name: "null"}, "d3": {}}
    cast.add_documents(4, values.get)
    assert found(cast.lead, (name, "1")) == ["d0", "d1"]
    assert found(cast.lead, (name, "1"), ("k", "y")) == ["d1"]
    assert found(cast.lead, (name, "null")) == ["d2"]
    assert found(cast.lead, (name, "")) == ["d3"]


def test_states(cast):
    cast.add_documents(5)
    cast.add_labels(
        {"d0": {"ana": "pos", "ben": "neg"}, "d1": {"ana": "pos", "ben": "pos"}, "d2": {"ana": {}}}
    )
    Label.objects.filter(document__key="d2").update(skipped=True)
    cast.lead.post("gold/", rounds=[1], strategy="discard")
    cast.expert.post("adjudications/", document="d0", value="pos")
    cast.lead.post("draft/examples/", document="d3", category="pos")
    cast.lead.patch("document/?id=d4", withdrawn=True)
    expected = {
        "unlabelled": "d2 d3 d4",
        "labelled": "d0 d1",
        "differing": "d0",
        "flagged": "d2",
        "adjudicated": "d0",
        "gold": "d1",
        "example": "d3",
        "withdrawn": "d4",
    }
    assert {state: " ".join(found(cast.expert, state=state)) for state in expected} == expected
    cast.open_round(["eve", "ana"])
    for state in ("differing", "flagged", "adjudicated", "gold"):
        assert found(cast.expert, state=state) == []
    assert ">In gold<" in cast.lead.page("documents/")
    assert ">In gold<" not in cast.expert.page("documents/")


def test_pages_lead_on_and_back(cast):
    cast.add_documents(5)
    pages = [cast.lead.get("documents/?page_size=2&q=text")]
    for way in ("next", "next", "previous", "previous"):
        pages.append(cast.lead.get(pages[-1][way].removeprefix("http://testserver")))
    assert ["".join(d["id"] for d in p["results"]) for p in pages] == ["d0d1", "d2d3", "d4", "d2d3", "d0d1"]
    assert (pages[0]["previous"], pages[2]["next"], pages[4]["previous"]) == (None, None, None)


def test_an_unfinished_import_and_other_projects_are_out_of_sight(make_cast):
    (foreign,) = make_cast(slug="other").add_documents(1)
    cast = make_cast()
    (staged,) = cast.add_documents(1)
    Batch.objects.filter(project=cast.project).update(published=False)
    assert found(cast.lead) == []
    assert "No documents yet" in cast.lead.page("documents/")
    for document in (foreign, staged):
        cast.lead.page(f"documents/{document.pk}/", 404)


@pytest.mark.parametrize(
    "query",
    ["q=%00", "state=odd", "field=nope&value=1", "field=a", f"after={10**30}", "before=x", "page_size=0"],
)
def test_a_broken_search_is_refused(cast, query):
    cast.lead.get(f"documents/?{query}", 400)
    cast.lead.page(f"documents/?{query}", 400)


def test_annotators_see_just_the_context_that_the_lead_chooses(cast):
    cast.add_documents(1, lambda _: {"premise": "P", "answer": "A"})
    cast.open_round()
    cast.lead.submit("documents/context/", fields=[cast.project.metadata_fields.get(name="premise").pk])
    assert cast.ana.post("rounds/1/next/")["next"]["context"] == {"premise": "P"}
    cast.lead.put("documents/context/", 400, names=["nope"])
    cast.expert.put("documents/context/", 403, names=[])
    cast.lead.put("documents/context/", names=["answer"])
    assert [field["is_context"] for field in cast.expert.get("documents/fields/")["results"]] == [False, True]
    for person in (cast.ana, cast.modeller):
        person.get("documents/", 403)
        person.get("document/?id=d0", 403)
        person.page("documents/", 403)


def test_the_number_of_queries_does_not_grow(cast):
    def queries(size):
        cast.add_labels({f"d{n}": {f"person {p}": "pos" for p in range(size)} for n in range(size)})
        cast.lead.post("gold/", rounds=[1], strategy="majority")
        first = cast.project.documents.get(key="d0").pk
        cast.lead.page("documents/")
        with CaptureQueriesContext(connection) as captured:
            cast.lead.page("documents/")
            cast.lead.page(f"documents/{first}/")
            cast.lead.get("documents/")
            cast.lead.get("document/?id=d0")
        return len(captured)

    assert queries(2) == queries(12)
