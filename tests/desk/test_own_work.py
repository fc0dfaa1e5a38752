import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.labels.models import Label
from tests.cast import TONE


@pytest.fixture
def started(cast):
    """Ana has labelled two of six documents, one in doubt, and skipped a third. Ben has labelled one."""
    cast.add_documents(6, lambda id: {"title": f"Title of {id}", "source": "a private archive"})
    cast.project.metadata_fields.filter(name="title").update(is_context=True)
    cast.open_round()
    cast.ana.post("rounds/1/labels/", document="d0", answers={"tone": "pos"}, seconds=50)
    cast.ana.post("rounds/1/labels/", document="d1", answers={"tone": "neg"}, seconds=70, unsure=True)
    cast.ana.post("rounds/1/labels/", document="d2", skip=True, comment="<b>Garbled</b>", seconds=5)
    cast.ben.post("rounds/1/labels/", document="d0", answers={"tone": "neu"}, comment="Ben's remark")
    return cast


def test_own_progress(started):
    work = started.ana.get("work/1/")
    assert work == {
        "round": 1,
        "name": "Round 1",
        "revision": 1,
        "state": "open",
        "present": True,
        "labels": 2,
        "remaining": 3,
        "skips": 1,
        "unsure": 1,
        "late": 0,
        "seconds": 120,
        "void": 0,
        "sent_back": 0,
        "gold_shared": False,
        "practice": False,
        "passed": None,
        "needs_practice": None,
    }
    assert started.ana.get("work/")["results"] == [work]
    home = started.ana.page("work/")
    assert "You have labelled 2 of 5 and skipped 1." in home
    assert "about 3 minutes" in home
    assert "Round 1</bdi> is open for you" in started.ana.page("/")
    assert "open for you" not in started.lead.page("/")


def test_a_cap_and_a_closed_round_limit_what_remains(started):
    started.lead.patch("rounds/1/", cap=3)
    assert started.ana.get("work/1/")["remaining"] == 1
    started.lead.post("rounds/1/close/")
    assert started.ana.get("work/1/")["remaining"] == 0
    assert "No round is open for you" in started.ana.page("work/")
    assert ">Change<" not in started.ana.page("work/1/labels/")


def test_own_labels_come_newest_first_with_context_and_nothing_else(started):
    labels = started.ana.get("work/1/labels/")["results"]
    assert [label["document"] for label in labels] == ["d2", "d1", "d0"]
    assert (labels[0]["text"][:6], labels[0]["context"]) == ("Text 2", {"title": "Title of d2"})
    assert [label["answers"] for label in started.ana.get("work/1/labels/?show=unsure")["results"]] == [
        {"tone": "neg"}
    ]
    started.ana.get("work/1/labels/?show=others", expect=400)

    own = Label.objects.get(annotator__name="ana", document__key="d0")
    for path in ("work/", "work/1/", "work/1/updates/", "work/1/labels/", f"work/1/labels/{own.pk}/"):
        page = started.ana.page(path)
        assert "remark" not in page
        assert "private archive" not in page
    assert "&lt;b&gt;Garbled" in started.ana.page("work/1/labels/?show=skipped")


def test_own_labels_are_found_by_their_text_or_comment(started):
    for words, ids in {"TEXT 1": ["d1"], "garbled": ["d2"], "remark": []}.items():
        assert [label["document"] for label in started.ana.get(f"work/1/labels/?q={words}")["results"]] == ids
    assert "None of these labels has" in started.ana.page("work/1/labels/?q=remark")


def test_only_a_rounds_annotators_have_a_desk_and_only_for_their_own_labels(started):
    started.ana.page(f"work/1/labels/{Label.objects.get(annotator__name='ben').pk}/", expect=404)
    started.expert.page("work/1/", expect=403)
    started.expert.get("work/1/labels/", expect=403)
    started.modeller.page("work/", expect=403)
    assert started.expert.get("work/")["results"] == []


def test_changes_cover_every_revision_since_the_one_last_used(started):
    for summary in ("First mend", "Second mend"):
        started.lead.post("revisions/", guideline=summary, questions=[TONE], summary=summary)
    started.open_round(["ana", "eve"])
    assert "The guideline has changed" not in started.ana.page("work/1/")
    assert "The guideline has changed" not in started.expert.page("work/2/")
    page = started.ana.page("work/2/")
    assert "You last labelled under revision 1" in page
    assert "First mend" in page
    started.ana.post("rounds/2/labels/", document="d0", answers={"tone": "pos"})
    assert "The guideline has changed" not in started.ana.page("work/2/")


@pytest.mark.long
@pytest.mark.parametrize("path", ["work/", "work/1/", "work/1/labels/", "feedback/"])
def test_queries_dont_grow_with_the_work(started, path):
    def queries_after_asking(*ids):
        for id in ids:
            thread = started.ana.post("threads/", text="Why?", round=1, document=id)
            started.lead.post(f"threads/{thread['id']}/replies/", text="Because.", clarifies=True)
            started.ana.post("rounds/1/labels/", document=id, answers={"tone": "pos"})
            started.open_round()
        started.ana.page(path)
        with CaptureQueriesContext(connection) as queries:
            started.ana.page(path)
        return len(queries)

    assert queries_after_asking("d3") == queries_after_asking("d4", "d5")


def test_the_desk_can_tell_an_outdated_csrf_token_from_a_refusal_by_its_code(cast):
    cast.add_documents(1)
    cast.open_round()
    refused = cast.expert.post("rounds/1/next/", expect=403)
    cast.ana.browser.handler.enforce_csrf_checks = True
    outdated = cast.ana.browser.post(cast.ana.route("rounds/1/next/")).json()
    assert [reply["errors"][0]["code"] for reply in (refused, outdated)] == ["forbidden", "permission_denied"]
