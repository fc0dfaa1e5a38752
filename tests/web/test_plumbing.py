import pytest
from django.core.management import call_command
from django.template import Context, Template

from annotation.question_types import parse_question
from annotation.web.markdown import render_markdown
from tests.cast import ALL_TYPES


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


def test_the_schema_is_valid_and_browsable(client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/projects/{slug}/rounds/{number}/labels/" in (tmp_path / "schema.yaml").read_text()
    assert client.get("/api/v1/docs/").status_code == 200
