import pytest
from django.core.management import CommandError, call_command
from django.urls import resolve

from annotation.crowd.models import CrowdMember
from tests.crowd.people import Visitor, open_link
from tests.whole.test_access import ROUTES, SECRET, address, attempt, methods
from tests.whole.test_hostile_text import hostile
from tests.whole.world import furnish, walk

OUTSIDE_PROJECTS = {"/", "/sign-in/", "/sign-on/callback/", "/sign-out/", "/take-part/"}


@pytest.mark.long
def test_a_participant_reaches_nothing_of_others_by_any_route(cast):
    """Every address here is about a round, a label or a question that isn't theirs."""
    furnish(cast, word=lambda name: f"{SECRET} {name}")
    link = open_link(cast)
    visitor, reached = Visitor(link, "p1").agree(), {}
    cookies = visitor.browser.cookies.output(attrs=[], header="")
    for route in ROUTES:
        url = address(route, cast.project, "study")
        for method in methods(route):
            visitor.browser.cookies.load(cookies)  # One of the routes signs out.
            response = attempt(visitor.browser, method, url)
            if url in OUTSIDE_PROJECTS or response.get("Location") == "/take-part/":
                continue
            if response.status_code not in (400, 403, 404, 405) or f"{SECRET} " in response.body.replace(
                f"{SECRET} Study", ""
            ):
                reached[method, url] = response.status_code
            if response.status_code in (400, 405):  # Only the desk's own routes get so far.
                assert resolve(url).view_name in (
                    "api:threads",
                    "api:next",
                    "api:own-labels",
                    "api:thread-read",
                    "api:labels",
                ), url
    assert reached == {}


def test_no_page_of_a_participant_links_to_one_that_is_shut(cast):
    cast.add_documents(4)
    cast.lead.post(
        "revisions/", guideline="Newer", questions=cast.project.revisions.latest().questions_json, summary="x"
    )
    link = open_link(cast)
    other, visitor = Visitor(link, "p0").agree(), Visitor(link, "p1").agree()
    for person, text in (other, "Private question"), (visitor, "My question"):
        person.label(most=1)
        asked = person.browser.post("/api/v1/projects/study/threads/", {"text": text, "round": 1}).json()
        cast.lead.post(f"threads/{asked['id']}/replies/", text=f"Reply to {text}")

    pages = list(walk(visitor.browser, "/projects/study/work/1/"))

    assert {response.status_code for _, response, _ in pages} == {200}
    everything = b"".join(content for *_, content in pages)
    assert b"Reply to My question" in everything
    assert b"Private" not in everything
    assert visitor.browser.post(f"/api/v1/projects/study/threads/{asked['id']}/read/").status_code == 204


def test_users_text_stays_text_on_the_way(cast):
    cast.add_documents(4)
    visitor = Visitor(open_link(cast, consent=hostile("c"), completion_code=hostile("d")), hostile("id"))
    pages = [visitor.browser.get(visitor.url).text, visitor.agree().page]
    visitor.label()
    pages += [visitor.go_on(), cast.lead.page("rounds/1/crowd/"), cast.lead.page("rounds/1/crowd/settings/")]
    assert all("&lt;x-evil" in page and "<x-evil" not in page for page in pages)


def test_nobody_can_make_more_of_a_participants_account(cast):
    cast.add_documents(4)
    Visitor(open_link(cast), "p1").agree()
    name = CrowdMember.objects.get().member.name
    cast.lead.account.is_operator = True
    cast.lead.account.save()

    cast.lead.patch(f"members/{name}/", 409, role="lead")
    cast.lead.post("members/", 400, username=name, role="annotator")
    cast.lead.post("rounds/", 400, annotators=[name], overlap=1)
    cast.lead.post(f"/api/v1/accounts/{name}/password-link/", 404)
    with pytest.raises(CommandError):
        call_command("token", name)
    for path in ("members/", "rounds/new/", "/accounts/"):
        assert name not in cast.lead.page(path)
