"""Every form acts once: those in the templates have a key, and those in the pages are each sent twice."""

import re
from copy import deepcopy
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from tests.cast import TONE
from tests.client import json_lines
from tests.whole.world import FORM, all_routes, forms_in, furnish, kind_of, walk

TEMPLATES = sorted((settings.ASSETS_DIR / "templates").rglob("*.html"))
POSTS = re.compile(r"""method=["']?post|hx-(post|put|patch|delete)""", re.IGNORECASE)
PREVIEWS = {"text_editor.html", "create.html"}
"""Templates in which something that is no form posts, for a preview that changes nothing."""

MUST_BE_REACHED = {
    "accounts:profile",
    "feedback:thread",
    "gold:build",
    "guidelines:publish",
    "lifecycle:create",
    "projects:members",
    "releases:list",
    "rounds:create",
    "runs:upload",
}


def test_every_form_that_posts_has_a_key():
    forms = [
        (path, form) for path in TEMPLATES for form in FORM.findall(path.read_text()) if POSTS.search(form)
    ]
    assert len(forms) > 25
    assert [path for path, form in forms if "{% csrf_token %}" not in form] == []


def test_nothing_else_posts():
    elsewhere = re.compile(r"<(?!form)\w+\b[^>]*\bhx-(post|put|patch|delete)")
    assert {path.name for path in TEMPLATES if elsewhere.search(path.read_text())} <= PREVIEWS
    exempt = [route for route, view in all_routes() if getattr(view, "csrf_exempt", False)]
    assert [route for route in exempt if not route.startswith("api/")] == ["unsubscribe/<slug:key>/"]


def send(browser, url, fields):
    """The response, and the statements that changed anything."""
    if "file" in fields:
        rows = json_lines({"id": f"id{n}", "label": "yes"} for n in range(8))[1]
        fields = fields | {"file": SimpleUploadedFile("rows.jsonl", rows)}
    with CaptureQueriesContext(connection) as queries:
        response = browser.post(url, fields)
    statements = [query["sql"] for query in queries if "idempotencykey" not in query["sql"]]
    return response, [sql for sql in statements if re.search(r"\b(INSERT|UPDATE \S+ SET|DELETE FROM)\b", sql)]


def page_kind(url):
    return "download" if url.startswith("/api/") else kind_of(url)[0]


@pytest.mark.slow
def test_every_form_that_is_sent_twice_acts_once_and_ends_in_the_same_place(cast):
    furnish(cast)
    browser, acted, wrong = cast.lead.browser, set(), []
    pages = [(response.request, content) for _, response, content in walk(browser, kind_of=page_kind)]
    cookies = deepcopy(browser.cookies)
    for request, content in pages:
        url = f"{request['PATH_INFO']}?{request['QUERY_STRING']}"
        for form in forms_in(url, content.decode(errors="replace")):
            assert "idempotency_key" in form.fields, form.action
            if form.action.startswith("/new-project/?"):
                form.fields["questions"] = f"[{json_lines([TONE])[1].decode()}]"
            for action, button in form.buttons[:2]:
                target = action or form.action
                name = resolve(urlsplit(target).path).view_name
                if (name, *form.fields, *button) in acted:
                    continue
                with transaction.atomic():
                    first, changes = send(browser, target, form.fields | button)
                    browser.cookies = deepcopy(cookies)
                    second, more_changes = send(browser, target, form.fields | button)
                    browser.cookies = deepcopy(cookies)
                    transaction.set_rollback(True)
                if changes and "Idempotent-Replayed" in second:
                    acted.add((name, *form.fields, *button))
                    if (first.get("Location"), first.content) != (second.get("Location"), second.content):
                        wrong.append((target, "ends elsewhere"))
                if more_changes or first.status_code >= 500:
                    wrong.append((target, first.status_code, more_changes[:1]))
    assert wrong == []
    assert MUST_BE_REACHED - {name for name, *_ in acted} == set()
