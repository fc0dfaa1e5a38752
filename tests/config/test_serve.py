import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.client import PATIENCE, eventually, json_lines
from tests.processes import EMBEDDED, Server, UsedServer


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="Reads processes from /proc.")
def test_serve_sets_itself_up_keeps_a_worker_and_leaves_nothing_running():
    def workers():
        return {pid for pid, command in server.group().items() if "--supervised" in command}

    with Server(**EMBEDDED) as server:
        leader = server.process
        assert re.fullmatch(rf"{server.url}/welcome/[\w-]+/", *server.links())
        key = (server.folder / "secret-key").read_text()
        assert (server.folder / "secret-key").stat().st_mode & 0o077 == 0

        (first,) = eventually(workers)
        os.kill(first, signal.SIGKILL)
        eventually(lambda: workers() - {first})

        second = subprocess.run(leader.args, env=server.environment, capture_output=True, text=True)
        assert "Choose another with --port" in second.stderr

        os.killpg(leader.pid, signal.SIGINT)
        assert leader.wait(PATIENCE) == 0
        eventually(lambda: not server.group())

        server.kill()
        server.start()
        leader = server.process
        assert (server.folder / "secret-key").read_text() == key
        leader.kill()
        eventually(lambda: not server.group())


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="Reads processes from /proc.")
def test_serve_ends_with_its_terminal_unless_it_runs_under_nohup(request):
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup themselves.
    request.addfinalizer(lambda: signal.signal(signal.SIGHUP, inherited))
    with UsedServer() as server:
        os.killpg(server.process.pid, signal.SIGHUP)
        assert server.process.wait(PATIENCE) == -signal.SIGHUP
        eventually(lambda: not server.group())

        server.program = ("nohup", *server.program)
        server.start()
        lead = server.lead
        lead.create_project()
        lead.post("documents/import/", json_lines([{"id": 1, "text": "Text"}]))
        before = server.group()

        os.killpg(server.process.pid, signal.SIGHUP)

        assert lead.post("documents/import/", json_lines([{"id": 2, "text": "Text"}]))["created"] == 1
        assert server.group() == before


@pytest.mark.slow
def test_servers_that_start_together_on_a_new_folder_take_turns_to_migrate(tmp_path):
    servers = [Server(**EMBEDDED, GOLDSMITH_DATA_DIR=str(tmp_path / "a folder")) for _ in range(2)]
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        assert all(server.answers() for server in pool.map(stack.enter_context, servers))
    assert not list(tmp_path.glob("*/before-upgrade-*"))


@pytest.mark.long
def test_the_web_process_starts_without_the_scientific_libraries():
    script = "import sys, config.wsgi, config.urls; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"matplotlib", "pandas", "pyarrow", "scipy", "sklearn"} & set(modules.split())
