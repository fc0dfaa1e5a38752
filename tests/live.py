"""A server on the test database, and Chromium to visit it. This plugin loads before Django's models do."""

import os
import threading
from contextlib import contextmanager
from urllib.parse import quote

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string
from playwright.sync_api import expect, sync_playwright

from tests.client import PATIENCE
from tests.processes import Server, find_chromium

NEVER_LOADS = {"content_type": "text/javascript", "body": "export default await new Promise(() => {});"}


def database_url():
    database = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"sqlite:///{database['NAME']}"
    credentials = f"{database['USER']}:{quote(database['PASSWORD'], safe='')}"
    return f"postgresql://{credentials}@{database['HOST']}:{database['PORT']}/{database['NAME']}"


@contextmanager
def worker_thread():
    """Runs the jobs that are queued meanwhile. None is left writing when the database is emptied."""
    claimable, run = (import_string(f"annotation.jobs.attempts.{name}") for name in ("claimable", "run"))
    stopping = threading.Event()

    def work():
        while not stopping.wait(0.02):
            for job in claimable().order_by("created_at"):
                run(job.pk)
        connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


@pytest.fixture
def server(request, transactional_db):
    """It sees what the test commits. It is threads of this process, unless the test is marked `process`."""
    if request.node.get_closest_marker("process"):
        with Server(DATABASE_URL=database_url(), SECRET_KEY=settings.SECRET_KEY) as process:
            yield process
    else:
        with worker_thread():
            yield request.getfixturevalue("live_server")


@pytest.fixture(scope="session")
def chromium():
    path = find_chromium()
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "Browser tests need Chromium: install it, or set CHROMIUM."
        )
    # Playwright keeps an event loop in this thread, which Django would take for asynchronous code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    expect.set_options(timeout=PATIENCE * 250)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(chromium, server):
    """`visit(person, path)` opens a page, signed in. A script error or a breach of the CSP fails the test."""
    contexts, errors = [], []

    def visit(person, path, **context_options):
        context = chromium.new_context(base_url=server.url, **context_options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE * 250)
        if person:
            session = person.browser.cookies[settings.SESSION_COOKIE_NAME]
            context.add_cookies([{"name": session.key, "value": session.value, "url": server.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.goto(person.url(path) if person else path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors


def assert_accessible(page):
    results = Axe().run(page)
    assert not results.violations_count, f"{page.url}\n{results.generate_report()}"


def assert_accessible_without_widgets(page):
    """As on a slow line, where the page shows before its widgets have loaded."""
    page.route("**/widgets/single_label*.js", lambda route: route.fulfill(**NEVER_LOADS))
    page.reload()
    assert_accessible(page)


def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in getattr(item, "fixturenames", ()):
            item.add_marker("browser")
            item.add_marker("slow")
            if os.environ.get("CI"):  # A busy machine paints at its own pace. The summary names each rerun.
                item.add_marker(pytest.mark.flaky(reruns=1))
