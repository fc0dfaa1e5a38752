from evaluation.agreement.models import CauseTag
from tests.cast import ALL_TYPES


def ids(listing):
    return [row["id"] for row in listing["results"]]


def test_the_worst_come_first_with_all_answers_and_comments(cast):
    round = cast.add_labels(
        {
            "agreed": {"ana": "pos", "ben": "pos", "cy": "pos"},
            "mild": {"ana": "pos", "ben": "pos", "cy": "neg"},
            "worst": {"ana": "pos", "ben": "neg", "cy": "neu"},
        }
    )
    round.labels.filter(document__key="worst", annotator__name="cy").update(
        comment="<b>Irony?</b>", unsure=True
    )
    listing = cast.expert.get("rounds/1/disagreements/")
    assert ids(listing) == ["worst", "mild"]
    cy = {"annotator": "cy", "value": "neu", "skipped": False, "unsure": True, "comment": "<b>Irony?</b>"}
    assert listing["results"][0]["labels"][2] == cy
    assert cast.expert.get("rounds/1/disagreements/") == listing
    assert ids(cast.expert.get("rounds/1/disagreements/?confusion=1-2")) == ["worst"]
    page = cast.expert.page("rounds/1/disagreements/")
    assert page.index("Text worst") < page.index("&lt;b&gt;Irony?") < page.index("Text mild")
    assert "Text agreed" not in page


def test_the_list_is_paged(cast, add_table):
    add_table([[0, 3]])
    first = cast.lead.get("rounds/1/disagreements/?page_size=2")
    last = cast.lead.get(first["next"].removeprefix("http://testserver"))
    assert (first["count"], len(ids(first)), ids(last), last["next"]) == (3, 2, ["d2"], None)
    cast.lead.get("rounds/1/disagreements/?page=2", 400)


def test_a_lead_tags_retags_and_untags_the_cause(cast, add_table):
    add_table([[0, 2]])
    cast.lead.put("rounds/1/disagreements/cause/", document="d0", cause="slip")
    cast.lead.put("rounds/1/disagreements/cause/", document="d0", cause="unclear")
    assert ids(cast.lead.get("rounds/1/disagreements/?cause=unclear")) == ["d0"]
    assert ids(cast.lead.get("rounds/1/disagreements/?cause=untagged")) == ["d1"]
    assert cast.lead.rows("rounds/1/disagreements.jsonl")[0]["cause"] == "unclear"
    cast.lead.put("rounds/1/disagreements/cause/", document="d0", cause=None)
    assert not CauseTag.objects.exists()


def test_the_page_tags_the_cause_and_returns_to_the_same_view(cast, add_table):
    add_table([[0, 2]])
    document = cast.project.documents.get(key="d0")
    path = f"rounds/1/disagreements/{document.pk}/cause/?cause=untagged"
    page = cast.lead.submit(path, cause="ambiguous")
    assert (CauseTag.objects.get().cause, "Text d0" in page, "Text d1" in page) == ("ambiguous", False, True)
    assert "Text d0" in cast.lead.submit(path, cause="")


def test_a_tag_needs_a_lead_a_known_cause_and_a_document_of_the_round(cast, add_table):
    add_table([[0, 1]])
    cast.add_documents({"other": "Not in the round."})
    cast.expert.put("rounds/1/disagreements/cause/", 403, document="d0", cause="slip")
    cast.lead.put("rounds/1/disagreements/cause/", 400, document="d0", cause="fate")
    cast.lead.put("rounds/1/disagreements/cause/", 400, document="other", cause="slip")
    assert not CauseTag.objects.exists()


def test_only_the_spans_in_dispute_are_marked(make_cast):
    cast = make_cast(ALL_TYPES[-1:])
    cast.add_documents({"d0": "🙂 Anna left Oslo"})
    anna, oslo = {"start": 2, "end": 6, "category": "person"}, {"start": 12, "end": 16, "category": "place"}
    cast.add_labels({"d0": {"ana": [anna, oslo], "ben": [anna]}})
    page = cast.lead.page("rounds/1/disagreements/")
    assert '🙂 Anna left <mark class="colour-1" title="place">Oslo</mark>' in page
    assert "All agree on 1 more" in page
