from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.live import assert_accessible
from tests.sign_on.people import register


def test_joining_signing_out_and_linking(server, visit, cast, provider_process, settings):
    settings.OIDC_PROVIDER, settings.PASSWORDS_ON = register(provider_process, server.url), False
    page = visit(None, urlsplit(cast.lead.post("invitations/", role="annotator")["url"]).path)
    # The provider's page would fetch a style sheet from another host.
    page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())

    def sign_on(link, subject):
        assert_accessible(page)
        page.get_by_role("link", name=link).click()
        page.get_by_placeholder("sub").fill(subject)
        page.get_by_role("button", name="Authorize").click()

    sign_on("Continue with Example Institute", "nia@example.org")
    expect(page.get_by_label("Username")).to_have_value("nia")
    page.reload()
    assert_accessible(page)
    page.get_by_role("button", name="Make the account and join").dblclick()
    expect(page.get_by_role("link", name="My work")).to_be_visible()

    page.goto("/account/")
    sign_on("Link another", "second@example.org")
    page.get_by_role("button", name="Link them").click()
    expect(page.get_by_role("button", name="Unlink")).to_have_count(2)

    page.locator(".masthead summary").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text("You are signed out here")).to_be_visible()
    page.wait_for_load_state()
    sign_on("Sign in with Example Institute", "second@example.org")
    expect(page.locator(".masthead summary")).to_have_text("nia")
