"""Retries, jobs, pages and the token, against scripted answers."""

import pickle
import time
from email.utils import formatdate
from io import BytesIO

import pytest
import requests

from goldsmith_client import (
    Conflict,
    Goldsmith,
    Invalid,
    JobCancelled,
    Refusal,
    ServerError,
    Unreachable,
)
from tests.python_client.adapters import Script, response

BASE, TOKEN = "https://example.org/goldsmith", "secret-token"


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    for name in ("GOLDSMITH_URL", "GOLDSMITH_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return pauses


def scripted(*answers, url=BASE, token=TOKEN, **settings):
    session, script = requests.Session(), Script(*answers)
    session.mount("https://", script)
    return Goldsmith(url, token, session=session, **settings), script.sent


def refused(status, code="invalid", headers=None, **problem):
    return response(
        status, {"detail": "No.", "errors": [{"message": "No.", "code": code, **problem}]}, headers
    )


def job(state, http=200, **fields):
    empty = {"progress": 0.5, "message": "Reading", "result": None, "status": None, "errors": []}
    return response(http, {"id": "j1", "title": "Importing", "state": state} | empty | fields)


class BrokenBody(BytesIO):
    def read(self, size=-1):
        if content := super().read(size):
            return content
        raise requests.exceptions.ChunkedEncodingError


def test_a_write_is_sent_again_whole_with_its_key_and_the_next_has_another(pauses):
    troubles = requests.ConnectionError(), requests.ReadTimeout(), response(502, b"<html>"), refused(429)
    client, sent = scripted(*troubles, response(201, {"n": 1}), response(201, {"n": 2}))
    assert client.api.upload("x/", BytesIO(b"id,text\n1,Hi\n")) == {"n": 1}
    client.api.post("x/")
    assert len({(request.body, request.headers["Idempotency-Key"]) for request in sent[:5]}) == 1
    assert b"id,text\n1,Hi\n" in sent[4].body
    assert sent[5].headers["Idempotency-Key"] != sent[0].headers["Idempotency-Key"]
    assert len(pauses) == 4
    assert pauses == sorted(pauses)


def test_retry_after_is_honoured_unless_it_is_very_long(pauses, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_000_000)
    waits = ["17", formatdate(1_000_040, usegmt=True), "soon", "86400"]
    client, _ = scripted(*(refused(429, "throttled", {"Retry-After": wait}) for wait in waits))
    with pytest.raises(Refusal) as raised:
        client.account()
    assert (raised.value.status, pauses[:2], len(pauses)) == (429, [17, 40], 3)


@pytest.mark.parametrize(
    ("answer", "error", "attempts"),
    [
        (requests.ConnectionError, Unreachable, 3),
        (lambda: response(503, b"Down"), ServerError, 3),
        (requests.exceptions.SSLError, Unreachable, 1),
        (lambda: refused(400), Invalid, 1),
        (lambda: refused(409), Conflict, 1),
        (lambda: refused(500, headers={"Idempotent-Replayed": "true"}), ServerError, 1),
        (lambda: response(404, b"<html>"), Unreachable, 1),
        (lambda: response(200, b"<html>Sign in"), Unreachable, 1),
        (lambda: response(307, headers={"Location": "https://elsewhere.example/"}), Unreachable, 1),
    ],
)
def test_only_what_may_pass_is_retried(answer, error, attempts):
    client, sent = scripted(answer(), answer(), answer(), retries=2)
    with pytest.raises(error) as raised:
        client.api.post("x/")
    assert len(sent) == attempts
    assert TOKEN not in f"{raised.value} {raised.value!r}"


def test_a_refusal_survives_the_way_from_another_process():
    client, _ = scripted(refused(400, "unknown_category", row=3))
    with pytest.raises(Invalid) as raised:
        client.api.post("x/")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.rows, copy.codes, str(copy)) == ([3], {"unknown_category"}, "Row 3: No. [unknown_category]")


def test_a_table_that_breaks_off_is_fetched_anew():
    rows = '{"id": "1", "text": "a\u2028b"}\n{"id": "2", "text": "c"}\n'.encode()
    client, _ = scripted(response(200, BrokenBody(rows[:40])), response(200, rows))
    assert client.api.table("x")["text"].tolist() == ["a\u2028b", "c"]


def test_a_download_replaces_a_file_only_when_it_is_whole(tmp_path):
    (path := tmp_path / "x.zip").write_bytes(b"old")
    broken = [response(200, BrokenBody(b"ne")) for _ in range(3)]
    client, _ = scripted(*broken, response(200, b"new"), retries=1)
    with pytest.raises(Unreachable):
        client.api.download("x.zip", tmp_path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
    assert client.api.download("x.zip", tmp_path) == path
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new"]


def test_pages_are_followed_on_our_own_server_whatever_the_link_names():
    first = {"results": [{"n": 1}], "next": "http://elsewhere.example/y/?page=2&rounds=1&rounds=2"}
    client, sent = scripted(response(200, first), response(200, {"results": [{"n": 2}], "next": None}))
    assert list(client.api.pages("x/", rounds=[1, 2])) == [{"n": 1}, {"n": 2}]
    assert sent[1].url == f"{BASE}/api/v1/x/?page=2&rounds=1&rounds=2"


@pytest.mark.parametrize("progress", [None, True])
def test_a_job_is_awaited_with_a_bar_only_where_one_is_wanted(capsys, progress):
    answers = job("queued", 202), job("running"), response(502), job("done", result={"created": 2})
    client, sent = scripted(*answers, progress=progress)
    assert client.api.post("x/") == {"created": 2}
    assert sent[-1].url == f"{BASE}/api/v1/jobs/j1/"
    assert ("Importing  50%" in capsys.readouterr().err) == bool(progress)


@pytest.mark.parametrize(
    ("state", "status", "code", "error"),
    [
        ("failed", 400, "unknown_category", Invalid),
        ("failed", 500, "crashed", ServerError),
        ("cancelled", 409, "cancelled", JobCancelled),
    ],
)
def test_a_slow_job_fails_as_a_quick_one_does(state, status, code, error):
    ending = job(state, status=status, errors=[{"message": "No.", "code": code}])
    client, _ = scripted(job("running", 202), ending, refused(status, code), retries=0)
    for _ in range(2):
        with pytest.raises(error):
            client.api.post("x/")


def test_ctrl_c_says_how_to_resume():
    done = [job("done", result={"created": 2}) for _ in range(2)]
    client, _ = scripted(job("running", 202), KeyboardInterrupt(), job("running"), job("running"), *done)
    with pytest.raises(KeyboardInterrupt) as raised:
        client.api.post("x/")
    assert ".job('j1').wait()" in raised.value.__notes__[0]
    assert client.job("j1").wait().created == 2


@pytest.mark.parametrize("url", [BASE, f"{BASE}/", f"{BASE}/api/v1/", None])
def test_the_address_and_token_come_from_the_environment(monkeypatch, tmp_path, url):
    (tmp_path / "netrc").write_text("machine example.org login someone password other")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("GOLDSMITH_URL", BASE)
    monkeypatch.setenv("GOLDSMITH_TOKEN", f"{TOKEN}\n")
    client, sent = scripted(response(200, {"slug": "s"}), url=url, token=None)
    project = client.project("s")
    assert (sent[0].url, sent[0].headers["Authorization"]) == (
        f"{BASE}/api/v1/projects/s/",
        f"Bearer {TOKEN}",
    )
    assert TOKEN not in repr([client, vars(client), vars(project), vars(client.api.transport)])
    with pytest.raises(ValueError, match="GOLDSMITH_TOKEN is for"):
        Goldsmith("https://elsewhere.example")


@pytest.mark.parametrize(
    ("url", "token"),
    [
        (None, TOKEN),
        (BASE, None),
        (TOKEN, BASE),
        (f"https://me:{TOKEN}@example.org", "t"),
        (BASE, f"{TOKEN}\nx"),
    ],
)
def test_a_wrong_address_or_token_is_refused_without_being_quoted(url, token):
    with pytest.raises(ValueError, match=r"address|token") as raised:
        Goldsmith(url, token)
    assert TOKEN not in str(raised.value)


def test_a_name_cannot_lead_to_another_route():
    client, sent = scripted(response(200, {"slug": "s"}), response(200, {"number": 1}), response(204))
    round = client.project("s").round(1)
    with pytest.raises(ValueError, match="address"):
        round.remove_annotator("..")
    round.unvoid("a/b?c")
    assert sent[-1].url.endswith("/rounds/1/annotators/a%2Fb%3Fc/void/")
