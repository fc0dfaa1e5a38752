"""Real servers on loopback, and a client for them. Tests and benchmarks share this; it needs no Django."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import mkdtemp

PATIENCE = 120  # Seconds. Generous, since it only ever delays a failure.
EMBEDDED = {"DATABASE_URL": "", "REDIS_URL": ""}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def find_chromium():
    names = [
        os.environ.get("CHROMIUM", ""),
        "chromium-headless-shell",
        "chromium",
        "chromium-browser",
        "google-chrome",
    ]
    return next(filter(None, map(shutil.which, names)), None)


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.05)
    return result


class Program:
    """A process group with a folder of its own. As a context manager, it leaves nothing behind."""

    def __init__(self):
        self.folder, self.port, self.process = Path(mkdtemp(prefix="goldsmith-")), free_port(), None
        self.log = self.folder / "log"

    def spawn(self, *command, **options):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, start_new_session=True, **options
            )
        eventually(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, self.log.read_text()

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def kill(self):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def group(self):
        """The command line of each live process in the group, by process id. Needs /proc."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                state, _, group = (folder / "stat").read_text().rpartition(") ")[2].split()[:3]
                if int(group) == self.process.pid and state != "Z":
                    found[int(folder.name)] = (folder / "cmdline").read_text()
        return found

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


class Goldsmith(Program):
    def __init__(self, *words, **environment):
        super().__init__()
        own = {"DJANGO_SETTINGS_MODULE": "config.settings", "GOLDSMITH_DATA_DIR": str(self.folder)}
        self.words, self.environment = words, os.environ | own | environment

    def run(self, *words):
        """Another command of the same installation. Gives the last word that it prints."""
        done = subprocess.run(
            [sys.executable, "-m", "config", *words], env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.split()[-1] if done.stdout.strip() else ""


class Worker(Goldsmith):
    def start(self):
        self.spawn(sys.executable, "-m", "config", "worker", env=self.environment)

    def answers(self):
        return True


class Server(Goldsmith):
    """`goldsmith serve`, which has a worker inside unless there is a Redis."""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        self.spawn(
            sys.executable,
            "-m",
            "config",
            "serve",
            "--port",
            str(self.port),
            *self.words,
            env=self.environment,
        )

    def answers(self):
        with suppress(OSError):
            return Client(self.port).send("GET", "/healthz")[0] == 200
        return False

    def clients(self, *usernames, project="study"):
        """A client for each of these accounts, made in one go."""
        script = (
            "from annotation.accounts.services import create_account, issue_token;"
            f"print(*(issue_token(create_account(name))[1] for name in {usernames}), sep=',')"
        )
        return [Client(self.port, token, project) for token in self.run("shell", "-c", script).split(",")]


class Redis(Program):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def start(self):
        self.spawn(
            "redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", cwd=self.folder
        )


class PostgreSQL(Program):
    @property
    def url(self):
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def start(self):
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self.programs, data = Path(initdb).resolve().parent, self.folder / "data"
        options = {"cwd": self.folder}
        if os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(self.folder, "postgres")
            options["user"] = "postgres"
        if not data.exists():
            setup = [initdb, "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync", data]
            subprocess.run(setup, check=True, capture_output=True, **options)
        listen = ["-h", "127.0.0.1", "-p", str(self.port), "-k", self.folder]
        self.spawn(self.programs / "postgres", "-D", data, *listen, **options)

    def answers(self):
        return (
            subprocess.run(
                [self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
            ).returncode
            == 0
        )

    def kill(self):
        if self.process:
            self.process.send_signal(signal.SIGQUIT)  # As good as a crash, and it reaches every backend.
            self.process.wait()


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
