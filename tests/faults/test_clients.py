"""Clients that stall, break off or send too much, directly and behind Caddy."""

import json
import re
import select
import socket
import time
import uuid
from contextlib import ExitStack
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlencode

import pytest
from waitress import create_server, wasyncore

from config.tuning import WEB_THREADS
from config.web_server import Channel
from tests.client import PATIENCE, Client, json_lines
from tests.processes import Caddy, UsedServer

pytestmark = pytest.mark.slow

FORM = "application/x-www-form-urlencoded"
UPLOAD = "multipart/form-data; boundary=b"


@pytest.fixture(scope="module")
def server():
    with UsedServer(GOLDSMITH_PROXY="127.0.0.1") as server:
        server.lead.create_project("ana")
        texts = ({"id": n, "text": f"{n} {'word ' * 8_000}"} for n in range(300))  # More than sockets hold.
        server.lead.post("documents/import/", json_lines(texts))
        server.lead.post("rounds/", annotators=["ana"], overlap=1)
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def caddy(server):
    with Caddy(server) as caddy:
        yield caddy


@pytest.fixture(params=["server", "caddy"])
def front(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def begin(server, front):
    """Sends the start of one of the lead's requests, and gives the socket."""

    def send(method, path, body=b"", **headers):
        connection = stack.enter_context(socket.socket())
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**16)
        connection.settimeout(PATIENCE)
        connection.connect(("127.0.0.1", front.port))
        path = path if path.startswith("/") else f"/api/v1/projects/study/{path}"
        headers = {"Host": "127.0.0.1", **server.lead.headers, **headers}
        lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
        connection.sendall("\r\n".join([f"{method} {path} HTTP/1.1", *lines, "", ""]).encode() + body)
        return connection

    with ExitStack() as stack:
        yield send


def answer(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status, response.read()


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def test_stalled_uploads_sign_ins_and_downloads_hold_nobody_up(server, front, begin):
    downloads = []
    for _ in range(WEB_THREADS + 1):
        begin("POST", "documents/import/", b"--b\r\n", Content_Type=UPLOAD, Content_Length=10**6)
        begin(
            "POST", "/sign-in/", b"user", Content_Type=FORM, Content_Length=99, Cookie=f"csrftoken={'a' * 32}"
        )
        downloads.append(begin("GET", "documents.jsonl"))
    assert all(download.recv(1, socket.MSG_PEEK) for download in downloads)

    ana = server.ana.at(front)
    ana.connection.timeout = PATIENCE
    document = ana.post("rounds/1/next/")["next"]["id"]
    assert ana.start("rounds/1/labels/", document=document, answers={"q": "a"})[0] == 200
    assert len(answer(downloads[0])[1].splitlines()) == 300


@pytest.mark.parametrize(
    ("framing", "start"),
    [
        ({"Content_Length": 99}, b"description=Cut"),
        ({"Transfer_Encoding": "chunked"}, chunk(b"description=Cut")),
    ],
)
def test_a_body_that_is_cut_off_changes_nothing(server, begin, framing, start):
    connection = begin("PATCH", "", start, Content_Type=FORM, **framing)
    connection.shutdown(socket.SHUT_WR)
    while connection.recv(4096):
        pass
    assert server.lead.get("")["description"] != "Cut"


def test_a_chunked_body_is_read(server, begin):
    text = uuid.uuid4().hex
    body = chunk(b"description=") + chunk(text.encode()) + chunk(b"")
    assert answer(begin("PATCH", "", body, Content_Type=FORM, Transfer_Encoding="chunked"))[0] == 200
    assert server.lead.get("")["description"] == text


@pytest.mark.parametrize("asks", [{}, {"Expect": "100-continue"}])
def test_two_gigabytes_are_refused_as_soon_as_they_are_announced(begin, asks):
    connection = begin("POST", "documents/import/", Content_Type=UPLOAD, Content_Length=2 * 10**9, **asks)
    sent = 0
    while not select.select([connection], [] if asks else [connection], [], PATIENCE)[0]:  # As curl does.
        sent += connection.send(bytes(2**16))
        assert sent < 400 * 10**6
    status, body = answer(connection)
    assert (status, "larger than 500 MB" in json.loads(body)["detail"]) == (413, True)


@pytest.mark.parametrize("front", ["server"], indirect=True)
def test_a_page_says_so_to_a_client_that_reads_only_after_sending(begin):
    connection = begin("POST", "/import/", bytes(50 * 10**6), Content_Type=UPLOAD, Content_Length=2 * 10**9)
    status, page = answer(connection)
    assert status == 413
    assert re.search(rb"<h1>.*larger than 500 MB", page, re.DOTALL)


@pytest.mark.parametrize("front", ["server"], indirect=True)
def test_chunks_are_refused_as_soon_as_they_pass_the_limit(begin):
    connection = begin("POST", "documents/import/", Content_Type=UPLOAD, Transfer_Encoding="chunked")
    megabyte = chunk(bytes(10**6))
    for _ in range(502):
        connection.sendall(megabyte)
    assert answer(connection)[0] == 413


@pytest.mark.parametrize("front", ["server"], indirect=True)
def test_the_answer_to_head_has_no_body(begin):
    assert begin("HEAD", "/healthz", Connection="close").makefile("rb").read().endswith(b"\r\n\r\n")


def test_a_download_that_nobody_reads_is_closed_in_the_end():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        sockets = {}
        server = create_server(lambda *_: [], map=sockets, listen="127.0.0.1:0", threads=1)
        channel = Channel(server, ours, ("127.0.0.1", 0), server.adj, sockets)
        channel.write_soon(bytes(10**7))

        server.maintenance(time.time() + 1_000)
        wasyncore.poll2(0, sockets)

        assert (channel.connected, channel.total_outbufs_len) == (False, 0)
        server.task_dispatcher.shutdown()
        wasyncore.close_all(sockets)


def wrong_password(port, username, *, source, claims):
    """The status of a sign-in from this address, with a header that claims another."""
    connection = HTTPConnection("127.0.0.1", port, source_address=(source, 0))
    csrf = uuid.uuid4().hex
    headers = {"Content-Type": FORM, "Cookie": f"csrftoken={csrf}", "X-Forwarded-For": claims}
    form = {"username": username, "password": "wrong", "csrfmiddlewaretoken": csrf}
    connection.request("POST", "/sign-in/", urlencode(form), headers)
    return connection.getresponse().status


def test_wrong_passwords_lock_out_the_client_whatever_it_claims_and_nobody_else(front):
    name = uuid.uuid4().hex
    statuses = [
        wrong_password(front.port, name, source="127.0.0.2", claims=f"192.0.2.{n}") for n in range(10)
    ]
    assert statuses == [200] * 9 + [429]
    assert wrong_password(front.port, name, source="127.0.0.3", claims="127.0.0.2") == 200


def test_no_proxy_is_believed_unless_it_is_declared_but_https_works():
    script = "from axes.models import AccessAttempt; print(AccessAttempt.objects.get().ip_address)"
    with UsedServer(GOLDSMITH_URL="https://labels.example.org") as server:
        client, csrf = Client(server.port), uuid.uuid4().hex
        client.headers = {
            "Cookie": f"csrftoken={csrf}",
            "Origin": "https://labels.example.org",
            "X-CSRFToken": csrf,
            "X-Forwarded-For": "192.0.2.1",
            "X-Forwarded-Proto": "https",
        }
        assert client.send("POST", "/sign-in/", "username=lea&password=wrong", FORM)[0] == 200
        assert server.run("shell", "-c", script) == "127.0.0.1"
