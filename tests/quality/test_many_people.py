import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from annotation.projects.models import Member
from annotation.rounds.models import Participant
from tests.cast import Cast
from tests.live import assert_accessible
from tests.quality.large_team import PAGES, add_members, furnish_large_team


@pytest.mark.long
def test_pages_stay_small_and_need_no_more_queries_for_3000_annotators(make_cast):
    counts = []
    for people in (210, 3_000):
        cast = make_cast(slug=f"team-{people}")
        furnish_large_team(cast, people, labels_each=1)
        counts.append({})
        for path in PAGES:
            cast.lead.page(path)
            connection.queries_log.clear()
            with CaptureQueriesContext(connection) as queries:
                assert len(cast.lead.page(path).encode()) < 200_000, path
            counts[-1][path] = len(queries)
    assert counts[0] == counts[1]


def names(page):
    return set(re.findall(r"<bdi>([^<]*)</bdi>", page.partition("<main")[2]))


def test_people_are_found_in_any_case_and_a_change_keeps_the_search(cast):
    emile = cast.join("Émile+1").member
    cast.add_documents(2)
    cast.open_round(["ana", "Émile+1"])
    cast.lead.post("invitations/", role="annotator", note="Émile+2")
    assert names(cast.lead.page("members/?q=éMILE%2B")) == {"Émile+1", "Émile+2"}
    assert names(cast.lead.page("rounds/1/?q=éMILE%2B")) == {"Émile+1"}
    assert "No annotator of this round has that name" in cast.lead.page("rounds/1/?q=.%00(")
    assert names(cast.lead.submit("rounds/1/leave/", name="ana", view="q=ana")) == {"ana"}
    assert names(cast.lead.submit(f"members/{emile.pk}/remove/", view="q=ben")) == {"ben"}


def test_a_short_list_has_no_search(cast):
    cast.add_documents(2)
    cast.open_round()
    for path in ("members/", "rounds/1/", "rounds/new/"):
        assert 'type="search"' not in cast.lead.page(path)


def test_one_of_many_imported_names_is_typed(cast):
    round = cast.add_labels({"d": {"ana": "pos"}})
    coders = Member.objects.bulk_create(Member(project=cast.project, name=f"coder{n}") for n in range(201))
    Participant.objects.bulk_create(Participant(round=round, member=coder) for coder in coders)
    assert (
        "<option value" not in cast.lead.page("members/").partition('name="member"')[2].partition("</form")[0]
    )
    assert "have that name" in cast.lead.submit(
        "members/", username="otto", role="annotator", member="nobody"
    )
    cast.lead.submit("members/", username="otto", role="annotator", member="coder7")
    assert cast.outsider.member.name == "coder7"


def test_a_lead_chooses_among_many_members(visit):
    cast = Cast()
    cast.add_documents(3)
    workers = [member.name for member in add_members(cast, 230)]
    page = visit(cast.lead, "rounds/new/")
    chosen, find = page.locator("#people-chosen"), page.get_by_label("Find members")
    expect(chosen).to_have_text("232 chosen")
    assert_accessible(page)
    page.get_by_role("button", name="Choose nobody").click()
    page.get_by_label("ana", exact=True).check()
    page.get_by_role("button", name="Next").click()
    page.get_by_label(workers[30]).check()
    find.fill("worker-0010")
    page.get_by_role("button", name="Choose all 10").click()
    expect(chosen).to_have_text("12 chosen")
    page.get_by_label(workers[109]).uncheck()
    expect(chosen).to_have_text("11 chosen")
    page.reload()
    expect(chosen).to_have_text("11 chosen")
    find.fill("nobody at all")
    find.press("Enter")
    expect(page.get_by_text("No member who can label has that name")).to_be_visible()
    page.get_by_role("button", name="Open the round").click()

    page.wait_for_url("**/rounds/1/")
    page.get_by_label("Find a member").fill(workers[229])
    expect(page.get_by_label("Another annotator").locator("option")).to_have_count(1)
    page.get_by_role("button", name="Add to the round").click()
    expect(page.get_by_role("link", name=workers[229])).to_be_visible()
    assert cast.lead.get("rounds/1/")["annotators"] == ["ana", workers[30], *workers[100:109], workers[229]]
