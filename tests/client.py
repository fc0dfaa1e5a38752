"""A client for real servers. Tests and benchmarks share it; it needs no Django."""

import json
import time
import uuid
from http.client import HTTPConnection

PATIENCE = 120  # Seconds. Generous, since it only ever delays a failure.


def eventually(condition, seconds=PATIENCE):
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "Waited in vain."
        time.sleep(max(0.03, waited / 100))
    return result


class Client:
    """Speaks to the API over one connection. A path without a leading slash lies under the project."""

    def __init__(self, port, token="", project="study"):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=10 * PATIENCE)
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.token, self.project, self.used_at = token, project, 0

    def at(self, server):
        return Client(server.port, self.token, self.project)

    def send(self, method, path, body=None, content_type="application/json"):
        path = path if path.startswith("/") else f"/api/v1/projects/{self.project}/{path}"
        if time.monotonic() - self.used_at > 1:  # The server may have hung up, or been restarted.
            self.connection.close()
        try:
            self.connection.request(method, path, body, self.headers | {"Content-Type": content_type})
            self.response = self.connection.getresponse()
            content = self.response.read()
        except Exception:
            self.connection.close()
            raise
        self.used_at = time.monotonic()
        return self.response.status, content

    def start(self, path, file=None, **fields):
        """Posts JSON or, with a `file` of (name, bytes), a form. Gives the status and the reply."""
        if file is None:
            return self.send("POST", path, json.dumps(fields))
        return self.send("POST", path, *multipart(fields, "file", file))

    def finish(self, status, content):
        """A reply's JSON or, if it is a job, the job's result."""
        assert status < 300, content
        reply = json.loads(content or "null")
        if status != 202:
            return reply
        job = eventually(lambda: (job := self.job(reply["id"]))["finished_at"] and job, 10 * PATIENCE)
        assert job["state"] == "done", job["errors"]
        return job["result"]

    def job(self, id):
        return self.get(f"/api/v1/jobs/{id}/")

    def get(self, path):
        return self.finish(*self.send("GET", path))

    def post(self, path, file=None, **fields):
        return self.finish(*self.start(path, file, **fields))

    def rows(self, path):
        status, content = self.send("GET", path)
        assert status == 200, content
        return [json.loads(line) for line in content.splitlines()]

    def create_project(self, *annotators):
        """With one question, `q`, whose categories are a, b and c."""
        question = {"key": "q", "type": "single_label", "categories": ["a", "b", "c"]}
        self.post(
            "/api/v1/projects/", slug=self.project, name="Study", guideline="# Rules", questions=[question]
        )
        for name in annotators:
            self.post("members/", username=name, role="annotator")


def multipart(fields, file_field, file):
    """A form's body and content type."""
    boundary = uuid.uuid4().hex
    parts = {f'name="{name}"': str(value).encode() for name, value in fields.items()}
    parts[f'name="{file_field}"; filename="{file[0]}"'] = file[1]
    body = b"".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {head}\r\n\r\n".encode() + content + b"\r\n"
        for head, content in parts.items()
    )
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"


def json_lines(rows):
    return "rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode()
