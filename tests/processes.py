"""Real servers on loopback. Tests and benchmarks share them; they need no Django."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import uuid
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from tests.client import Client, eventually

EMBEDDED = {"DATABASE_URL": "", "REDIS_URL": ""}
DATABASE = "goldsmith.sqlite3"
BACKEND = "django.contrib.auth.backends.ModelBackend"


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
    program = (sys.executable, "-m", "config")

    def __init__(self, *words, **environment):
        super().__init__()
        own = {"DJANGO_SETTINGS_MODULE": "config.settings", "GOLDSMITH_DATA_DIR": str(self.folder)}
        self.words, self.environment = words, os.environ | own | environment

    def run(self, *words):
        """Another command of the same installation. Gives the last word that it prints."""
        done = subprocess.run(
            [*self.program, *words], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.split()[-1] if done.stdout.strip() else ""


class Worker(Goldsmith):
    def start(self):
        self.spawn(*self.program, "worker", env=self.environment)

    def answers(self):
        return True


class Server(Goldsmith):
    """`goldsmith serve`, which has a worker inside unless there is a Redis."""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        command = [*self.program, "serve", "--port", str(self.port), *self.words]
        self.spawn(*command, env=self.environment, cwd=self.folder)

    def answers(self):
        with suppress(OSError):
            client = Client(self.port)
            client.connection.timeout = 5  # The port listens even while no web process can start.
            return client.send("GET", "/healthz")[0] == 200
        return False

    def links(self):
        """Those that it printed at its last start."""
        greeting = eventually(lambda: self.log.read_text().rpartition("Ctrl-C stops it.")[2].strip())
        return re.findall(r"http\S+", greeting)

    def browser(self, username, project="study"):
        """A client with a session in place of a token."""
        script = (
            "from django.test import Client; client = Client();"
            f"client.force_login(Account.objects.get(username={username!r}), {BACKEND!r});"
            "print(client.session.session_key)"
        )
        client, csrf = Client(self.port, project=project), uuid.uuid4().hex
        cookies = f"sessionid={self.run('shell', '-c', script)}; csrftoken={csrf}"
        client.headers = {"Cookie": cookies, "X-CSRFToken": csrf}
        return client

    def clients(self, *usernames, project="study"):
        """A client for each of these accounts, made in one go."""
        script = (
            "from annotation.accounts.services import create_account, issue_token;"
            f"print(*(issue_token(create_account(name))[1] for name in {usernames}), sep=',')"
        )
        return [Client(self.port, token, project) for token in self.run("shell", "-c", script).split(",")]


@cache
def _first_start():
    """The bytes of a migrated database, and the tokens of its two accounts."""
    server = Server(**EMBEDDED)
    with ExitStack() as stack:
        stack.push(server)
        server.run("migrate")
        tokens = [client.token for client in server.clients("lea", "ana")]
        return (server.folder / DATABASE).read_bytes(), tokens


class UsedServer(Server):
    """On a copy of a SQLite database with the accounts of `lead` and `ana`, since migrating takes seconds."""

    def __init__(self, *words, **environment):
        super().__init__(*words, **EMBEDDED | environment)
        content, tokens = _first_start()
        Path(self.environment["GOLDSMITH_DATA_DIR"], DATABASE).write_bytes(content)
        self.lead, self.ana = (Client(self.port, token) for token in tokens)


class Redis(Program):
    def __init__(self, *arguments):
        super().__init__()
        self.arguments = arguments

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def start(self):
        listen = ["--bind", "127.0.0.1", "--port", str(self.port)]
        self.spawn("redis-server", *listen, "--save", "", *self.arguments, cwd=self.folder)


class OidcProvider(Program):
    """oidc-provider-mock. It wants a registered client and a nonce, and signs on any subject."""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        strict = ["--require-registration", "true", "--require-nonce", "true"]
        script = Path(__file__).with_name("oidc_provider.py")
        self.spawn(sys.executable, "-P", script, "--port", str(self.port), *strict)


class Caddy(Program):
    """The reverse proxy of docs/deployment.md, without TLS. `handle` says which requests it passes on."""

    def __init__(self, server, handle="handle"):
        super().__init__()
        self.server, self.handle = server, handle

    def start(self):
        (self.folder / "Caddyfile").write_text(
            f"{{\n admin off\n auto_https off\n}}\n"
            f":{self.port} {{\n bind 127.0.0.1\n"
            f" {self.handle} {{\n reverse_proxy 127.0.0.1:{self.server.port}\n }}\n}}\n"
        )
        self.spawn("caddy", "run", cwd=self.folder, env={"PATH": os.environ["PATH"], "HOME": self.folder})


class PgBouncer(Program):
    """In transaction mode. It wipes the session after each transaction, so relying on one always fails."""

    def __init__(self, postgres):
        super().__init__()
        self.postgres = postgres

    @property
    def url(self):
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def start(self):
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 4\nserver_reset_query_always = 1\n"
        )
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        self.spawn(program, "pgbouncer.ini", cwd=self.folder, **not_as_root(self.folder))


def not_as_root(folder):
    """Options for starting a program that refuses to run as root. It gets the folder."""
    if os.geteuid() != 0:
        return {}
    shutil.chown(folder, "postgres")
    return {"user": "postgres"}


class PostgreSQL(Program):
    def __init__(self, *arguments):
        super().__init__()
        self.arguments = arguments

    @property
    def url(self):
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def start(self):
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self.programs, data = Path(initdb).resolve().parent, self.folder / "data"
        options = {"cwd": self.folder, **not_as_root(self.folder)}
        if not data.exists():
            setup = [initdb, "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync", data]
            subprocess.run(setup, check=True, capture_output=True, **options)
        listen = ["-h", "127.0.0.1", "-p", str(self.port), "-k", self.folder]
        self.spawn(self.programs / "postgres", "-D", data, *listen, *self.arguments, **options)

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
