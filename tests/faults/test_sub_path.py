"""Goldsmith under a sub-path of a host that it shares, in Chromium behind Caddy."""

import re
from collections import deque
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.contrib.auth.hashers import PBKDF2PasswordHasher, make_password
from django.urls import resolve
from playwright.sync_api import expect

from annotation.jobs.models import Job
from annotation.labels.models import Label
from tests.client import PATIENCE, Client, eventually
from tests.live import database_url
from tests.processes import Caddy, Server
from tests.whole.world import furnish

pytestmark = pytest.mark.slow

PREFIX = "/Lab/goldsmith"
PASSWORD = "a long enough phrase"
ADDRESSES = """() => ["href", "src", "action", "formaction", "hx-get", "hx-post", "data-url"].flatMap(name =>
    [...document.querySelectorAll(`[${name}]`)].map(one => new URL(one.getAttribute(name), location).href))"""


@pytest.fixture
def open_site(chromium, transactional_db):
    """Serves the test's database. A request that leaves the prefix, or an error in a page, fails the test."""
    faults = []

    def open_site(handle):
        server = Server(DATABASE_URL=database_url(), SECRET_KEY=settings.SECRET_KEY)
        caddy = stack.enter_context(Caddy(server, f"{handle} {PREFIX}/*"))
        origin = f"http://127.0.0.1:{caddy.port}"
        server.environment["GOLDSMITH_URL"] = url = origin + PREFIX
        stack.enter_context(server)  # It waits for /healthz, as Compose does.
        context = stack.enter_context(chromium.new_context())
        context.set_default_timeout(PATIENCE * 250)
        context.on(
            "request", lambda sent: sent.url.startswith((f"{url}/", "data:")) or faults.append(sent.url)
        )
        context.on("response", lambda got: got.status < 400 or faults.append((got.status, got.url)))
        context.on("weberror", lambda error: faults.append(error.error))
        return SimpleNamespace(server=server, caddy=caddy, origin=origin, url=url, page=context.new_page())

    with ExitStack() as stack:
        yield open_site
    assert faults == []


def sign_in(site, person, path):
    person.account.password = make_password(PASSWORD, hasher=PBKDF2PasswordHasher())  # The server's.
    person.account.save()
    site.page.goto(site.url + path)
    site.page.get_by_label("Username").fill(person.account.username)
    site.page.locator("[type=password]").fill(PASSWORD)
    site.page.get_by_role("button", name="Sign in", exact=True).click()
    expect(site.page).to_have_url(site.url + path)


def test_no_page_leads_out_of_the_prefix(open_site, cast):
    furnish(cast)  # At the root of a host, as if it had been restored from such a backup.
    site = open_site("handle")
    page, seen = site.page, set()
    sign_in(site, cast.lead, "/projects/study/")
    release = Job.objects.get(task__endswith="make_release")
    waiting = deque([f"{site.url}/jobs/{release.pk}/", f"{site.url}/"])
    while waiting:
        page.goto(waiting.popleft())
        expect(page.locator(".card > progress:first-child")).to_have_count(0)
        on_this_host = [url for url in page.evaluate(ADDRESSES) if url.startswith(site.origin)]
        assert [url for url in on_this_host if not url.startswith(f"{site.url}/")] == [], page.url
        assert not re.search(f"{site.origin}(?!{PREFIX}/(?!{PREFIX[1:]}))", page.content()), page.url
        for link in page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)"):
            path = urlsplit(link).path.removeprefix(PREFIX)
            is_page = link in on_this_host and not path.startswith("/api/") and "." not in path
            if is_page and (route := resolve(path).route) not in seen:
                seen.add(route)
                waiting.append(link)
    assert len(seen) > 40

    page.goto(f"{site.url}/api/v1/docs/")
    expect(page.get_by_role("link", name="Releases")).to_be_visible()
    schema = page.request.get(f"{site.url}/api/v1/schema/?format=json").json()
    assert schema["servers"] == [{"url": PREFIX}]
    assert schema["paths"]["/api/v1/projects/"]["get"]["operationId"] == "projects_list"
    zip_path = page.request.get(f"{site.url}/api/v1/jobs/{release.pk}/").json()["result"]["url"]
    assert page.request.get(site.origin + zip_path).body().startswith(b"PK")


def test_work_goes_on_behind_a_proxy_that_strips_the_prefix(open_site, cast):
    cast.add_documents(3)
    cast.open_round()
    site = open_site("handle_path")
    page, context = site.page, site.page.context
    others = {name: name[0] * 32 for name in ("sessionid", "csrftoken", "messages")}
    context.add_cookies(
        [{"name": name, "value": value, "url": site.origin} for name, value in others.items()]
    )

    sign_in(site, cast.ana, "/projects/study/work/1/")
    expect(page.locator("#text")).to_be_visible()
    page.route("**/api/**", lambda route: route.abort())
    page.locator("#answers").get_by_text("pos").click()
    expect(page.get_by_text("Offline · 1 unsaved")).to_be_visible()
    assert page.evaluate("prefix => Object.keys(localStorage).every(key => key.startsWith(prefix))", PREFIX)
    page = context.new_page()
    page.goto(f"{site.url}/")
    page.locator("summary", has_text="ana").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page).to_have_url(f"{site.url}/sign-in/")
    assert Label.objects.get().annotator.name == "ana"
    assert page.evaluate("localStorage.length") == 0
    cookies = context.cookies()
    assert {one["name"]: one["value"] for one in cookies if one["path"] != f"{PREFIX}/"} == others
    assert all(one["name"].endswith("_Lab_goldsmith") for one in cookies if one["path"] != "/")

    lead = Client(site.caddy.port, site.server.run("token", cast.lead.account.username))
    api = f"{PREFIX}/api/v1/projects/study"
    assert lead.get(f"{api}/documents/?page_size=1")["next"].startswith(f"{site.origin}{api}/documents/?")
    assert lead.post(f"{api}/invitations/", role="annotator")["url"].count(f"{site.url}/") == 1
    assert f"{PREFIX}/api/v1/docs/".encode() in lead.send("GET", f"{api}/nothing/")[1]
    assert lead.start(f"{api}/rounds/", annotators=["ana"], overlap=1)[0] == 202
    job_id = lead.get(lead.response.headers["Location"])["id"]
    assert eventually(lambda: Job.objects.get(pk=job_id).next_url) == "/projects/study/rounds/2/"

    page.goto(site.server.run("password_link", "ana"))
    expect(page.get_by_label("New password, again")).to_be_visible()
