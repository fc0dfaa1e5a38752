import pytest
from django.core.management import call_command
from django.template import Context, Template
from playwright.sync_api import expect

from annotation.question_types import parse_question
from annotation.web.markdown import render_markdown
from tests.cast import ALL_TYPES, TONE, Cast

MISDEFINED = TONE | {"categories": [{"key": "pos", "description": "Glad"}, "neg", "neu"]}


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "[x](javascript:alert(1))",
        "<img src=x onerror=alert(1)>",
        "![x](//example.org/x)",
    ],
)
def test_markdown_runs_and_loads_nothing(text):
    html = render_markdown(text)
    assert not any(mark in html for mark in ("<script", "<img", 'href="javascript'))


def test_markdown_headings_fit_under_the_pages_own():
    assert render_markdown("# A\n### B", top_level=3) == '<h3 dir="auto">A</h3>\n<h4 dir="auto">B</h4>\n'


def test_marked_text_stays_text_and_counts_code_points():
    spans = [{"start": 2, "end": 7, "category": "person"}, {"start": 5, "end": 7, "category": "place"}]
    context = Context({"text": "🙂 <b>Al & Co", "question": parse_question(ALL_TYPES[4]), "value": spans})
    assert Template("{% marked text question value %}").render(context) == (
        '🙂 <mark class="colour-0" title="person">&lt;b&gt;</mark>'
        '<mark class="colour-1 overlap" title="person, place">Al</mark> &amp; Co'
    )


@pytest.mark.parametrize(
    "body", [b"{", b"[1]", b"\xff", b"[" * 100_000, b'{"username": "\\ud800", "role": "lead"}']
)
def test_a_body_that_makes_no_sense_is_refused(cast, body):
    response = cast.lead.client.post(cast.lead.route("members/"), body, content_type="application/json")
    assert (response.status_code, list(response.json())) == (400, ["detail", "errors"])


def test_an_unknown_route_answers_in_json(cast):
    assert "slash" in cast.lead.post("members", expect=404)["detail"]


def test_the_frameworks_refusals_are_in_our_words(cast, client):
    assert cast.lead.get("members/nobody/", expect=404)["detail"] == "There is nothing at this address."
    assert "Authorization: Bearer" in client.get(cast.lead.route("members/")).json()["detail"]


@pytest.mark.parametrize("path", [f"runs/{10**30}/", "members/a%00b/"])
def test_an_address_that_no_database_could_hold_names_nothing(cast, path):
    cast.lead.get(path, expect=404)
    cast.lead.page(path, expect=404)


def test_options_is_not_a_method_of_the_api(cast):
    cast.lead.call("options", "rounds/", expect=405)


def test_pages_forbid_inline_script(cast):
    policy = cast.lead.browser.get("/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy


@pytest.mark.long
def test_the_schema_is_valid_and_browsable(client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/projects/{slug}/rounds/{number}/labels/" in (tmp_path / "schema.yaml").read_text()
    assert client.get("/api/v1/docs/").status_code == 200


@pytest.mark.parametrize(
    ("method", "path", "body", "stray"),
    [
        ("post", "gold/", {"rounds": [1], "strategy": "majority", "min_label": 2}, "min_label"),
        ("post", "rounds/", {"annotators": ["ana"], "overlap": 1, "size": 1}, "size"),
        ("post", "rounds/", {"annotators": ["ana"], "overlap": 1, "sample": {"sizes": 1}}, "sizes"),
        ("post", "revisions/", {"guideline": "", "summary": "s", "questions": [MISDEFINED]}, "description"),
        ("patch", "rounds/1/", {"name": "Pilot", "overlap": 3}, "overlap"),
    ],
)
def test_a_field_that_would_have_no_effect_is_refused(cast, method, path, body, stray):
    cast.add_labels({"d0": {"ana": "pos"}})
    assert f"“{stray}”" in getattr(cast.lead, method)(path, expect=400, **body)["detail"]


def test_a_draft_can_be_put_back_as_it_was_got(cast):
    draft = cast.lead.get("draft/") | {"guideline": "Be fair."}
    assert cast.lead.put("draft/", **draft)["guideline"] == "Be fair."


@pytest.mark.parametrize(
    ("zone", "shown"),
    [
        ("Asia/Kolkata", "05:00 IST"),
        *((unknown, "23:30 UTC") for unknown in ("Mars/Olympus", "Europe", "../etc/passwd", "x" * 500)),
    ],
    ids=range(5),
)
def test_pages_give_times_in_the_readers_zone_and_the_api_in_utc(cast, zone, shown):
    cast.project.activities.update(created_at="2026-01-01T23:30Z")
    cast.lead.browser.cookies["time_zone"] = zone
    assert shown in cast.lead.page("activity/")
    assert "2026-01-01T23:30:00Z" in cast.lead.page(cast.lead.route("activity/"))


def test_the_browser_tells_its_zone(visit):
    page = visit(Cast().lead, "activity/", timezone_id="Asia/Tokyo")
    page.reload()
    expect(page.locator(".entries .hint").first).to_contain_text("JST")
