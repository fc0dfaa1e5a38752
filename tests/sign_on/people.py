import re
from html import unescape

import requests
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.test import Client

from annotation.accounts.models import Account
from annotation.sign_on.models import Identity
from config.sign_on import Provider


def register(process, site, **options):
    body = {"redirect_uris": [f"{site}/sign-on/callback/"]}
    client = requests.post(f"{process.url}/oauth2/clients", json=body).json()
    return Provider(process.url, client["client_id"], client["client_secret"], "Example Institute", **options)


def give_identity(account, subject):
    issuer = settings.OIDC_PROVIDER.issuer
    return Identity.objects.create(account=account, issuer=issuer, subject=subject, name=subject)


class Visitor:
    """A browser, whose owner has this subject and these claims at the provider."""

    def __init__(self, subject, browser=None, **claims):
        self.subject, self.browser = subject, browser or Client()
        requests.put(f"{settings.OIDC_PROVIDER.issuer}/users/{subject}", json=claims).raise_for_status()

    @property
    def account(self):
        return Account.objects.filter(pk=self.browser.session.get(SESSION_KEY)).first()

    def leave(self, page="/sign-in/"):
        """Follows the page's link to the provider, and gives the address there."""
        html = self.browser.get(page, follow=True).text
        link = re.search(r'href="(/sign-on/[^"]*|/account/identities/new/)"', html)[1]
        return self.browser.get(unescape(link))["Location"]

    def authorize(self, url, **fields):
        """The callback's address."""
        answer = requests.post(url, {"sub": self.subject, **fields}, allow_redirects=False)
        return answer.headers["Location"]

    def open(self, url):
        self.page = self.browser.get(url, follow=True)
        return self.page

    def sign_on(self, page="/sign-in/"):
        return self.open(self.authorize(self.leave(page)))

    def submit(self, **fields):
        self.page = self.browser.post(self.path, fields, follow=True)
        return self.page

    @property
    def path(self):
        return self.page.request["PATH_INFO"]
