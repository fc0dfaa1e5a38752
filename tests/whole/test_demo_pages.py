"""The demo as `serve --demo` gives it, visited by a browser and by a fuzzer."""

import json
import subprocess
import sys
from collections import deque
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import resolve
from playwright.sync_api import expect

from tests.client import Client
from tests.processes import EMBEDDED, Server

pytestmark = pytest.mark.slow

SETTINGS = Path(__file__).with_name("schemathesis.toml")
LOOKS = {
    "dime-novels": {"color_scheme": "light", "viewport": {"width": 1280, "height": 800}},
    "guest-book": {"color_scheme": "dark", "viewport": {"width": 320, "height": 800}},
    "street-trees": {"color_scheme": "light", "viewport": {"width": 360, "height": 800}},
}


@pytest.fixture(scope="module")
def demo():
    with Server("--demo", **EMBEDDED, GOLDSMITH_API_RATE="1000000") as server:
        yield server


def pages_linked_from(page, origin, slug):
    """By route."""
    for link in page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)"):
        path = urlsplit(link).path
        elsewhere = path.startswith("/projects/") and not path.startswith(f"/projects/{slug}/")
        if link.startswith(origin) and not path.startswith("/api/") and "." not in path and not elsewhere:
            yield resolve(path).route, link


@pytest.mark.parametrize("slug", LOOKS)
def test_every_page_is_accessible_fits_the_screen_and_stays_on_the_server(chromium, demo, slug):
    page, faults, seen = chromium.new_page(**LOOKS[slug]), [], set()
    page.on("pageerror", lambda error: faults.append((page.url, error)))
    page.on("console", lambda message: message.type == "error" and faults.append((page.url, message.text)))
    page.on(
        "request", lambda request: request.url.startswith((demo.url, "data:")) or faults.append(request.url)
    )
    for sign_in in reversed(demo.links()):
        waiting = deque([sign_in])
        seen.discard("projects/<slug:slug>/")
        while waiting:
            page.goto(waiting.popleft())
            expect(page.locator(".card > progress:first-child")).to_have_count(0)
            page.evaluate("Promise.all([...document.images].map(image => image.decode()))")
            faults += [
                (page.url, rule["id"], rule["nodes"][0]["html"])
                for rule in Axe().run(page).response["violations"]
            ]
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                faults.append((page.url, "It scrolls sideways."))
            for route, link in pages_linked_from(page, demo.url, slug):
                if route not in seen:
                    seen.add(route)
                    waiting.append(link)
    page.close()
    assert faults == []
    assert len(seen) > 50


def with_one_encoding(schema):
    """Where a route takes JSON, the schema without its forms, unless these have other fields."""
    for operation in (one for path in schema["paths"].values() for one in path.values()):
        content = operation.get("requestBody", {}).get("content", {})
        for encoding in ("multipart/form-data", "application/x-www-form-urlencoded"):
            if encoding in content and content[encoding] == content.get("application/json"):
                del content[encoding]
    return schema


@pytest.mark.parametrize("phases", ["examples,coverage", "fuzzing"])
def test_the_fuzzer_finds_no_server_error_and_no_reply_that_the_schema_lacks(demo, phases, tmp_path):
    """Each field's boundary values go in one encoding, and the random ones in all."""
    token = demo.run("token", "demo-lead")
    lead = Client(demo.port, token, "dime-novels")
    schema, file = lead.get("/api/v1/schema/?format=json"), tmp_path / "schema.json"
    file.write_text(json.dumps(schema if phases == "fuzzing" else with_one_encoding(schema)))
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "--config-file", SETTINGS, "run", file),
        *("--phases", phases, "--url", demo.url, "--header", f"Authorization: Bearer {token}"),
    ]
    fuzzed = subprocess.run(command, cwd=demo.folder, capture_output=True, text=True, timeout=1200)
    assert fuzzed.returncode == 0, fuzzed.stdout
    assert "Traceback" not in demo.log.read_text()
    assert lead.send("GET", "members/")[0] == 200, "It has locked itself out."
