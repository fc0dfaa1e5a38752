"""Stand-ins for the network, under `requests`."""

import json
from io import BytesIO

import requests
from django.test import Client
from requests.adapters import BaseAdapter

from annotation.accounts.services import issue_token
from goldsmith_client import Goldsmith

URL = "http://testserver"


def token_of(person):
    return issue_token(person.account)[1]


def project_of(person):
    return Goldsmith(URL, token_of(person)).project(person.slug)


def response(status, body=b"", headers=None):
    made = requests.Response()
    made.status_code = status
    made.raw = (
        body
        if hasattr(body, "read")
        else BytesIO(body if isinstance(body, bytes) else json.dumps(body).encode())
    )
    made.headers.update(headers or {})
    return made


class Adapter(BaseAdapter):
    def __init__(self):
        super().__init__()
        self.sent = []

    def send(self, request, **settings):
        self.sent.append(request.copy())
        answer = self.answer(request)
        answer.request, answer.url = request, request.url
        return answer

    def close(self):
        pass


class DjangoAdapter(Adapter):
    """Hands requests to Django's test client. It loses the next `answers_to_lose` answers."""

    answers_to_lose = 0

    def __init__(self):
        super().__init__()
        self.client = Client()

    def answer(self, request):
        headers = {name: value for name, value in request.headers.items() if not name.startswith("Content-")}
        content_type = request.headers.get("Content-Type", "")
        answer = self.client.generic(
            request.method, request.path_url, request.body or b"", content_type, headers=headers
        )
        if self.answers_to_lose:
            self.answers_to_lose -= 1
            raise requests.ConnectionError
        return response(answer.status_code, answer.getvalue(), answer.headers)


class Script(Adapter):
    """Gives these responses, or raises these exceptions, one after the other."""

    def __init__(self, *answers):
        super().__init__()
        self.answers = list(answers)

    def answer(self, request):
        answer = self.answers.pop(0)
        if isinstance(answer, BaseException):
            raise answer
        return answer
