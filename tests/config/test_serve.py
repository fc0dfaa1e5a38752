import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.live import PATIENCE, Server

EMBEDDED = {"DATABASE_URL": "", "REDIS_URL": ""}

needs_proc = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="Reads processes from /proc.")


def group(leader):
    """The command line of each live process in the leader's group, by process id."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, _, group_id = (folder / "stat").read_text().rpartition(") ")[2].split()[:3]
            if int(group_id) == leader and state != "Z":
                found[int(folder.name)] = (folder / "cmdline").read_text()
    return found


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@needs_proc
def test_serve_sets_itself_up_keeps_a_worker_and_leaves_nothing_running(tmp_path):
    def workers():
        return {pid for pid, command in group(leader.pid).items() if "--supervised" in command}

    with Server(GOLDSMITH_DATA_DIR=str(tmp_path), **EMBEDDED) as server:
        leader = server.processes[0]
        assert re.search(rf"{server.url}/welcome/[\w-]+/", server.log.read_text())
        key = (tmp_path / "secret-key").read_text()
        assert (tmp_path / "secret-key").stat().st_mode & 0o077 == 0

        (first,) = eventually(workers)
        os.kill(first, signal.SIGKILL)
        eventually(lambda: workers() - {first})

        second = subprocess.run(leader.args, env=server.environment, capture_output=True, text=True)
        assert "Choose another with --port" in second.stderr

        os.killpg(leader.pid, signal.SIGINT)
        assert leader.wait(PATIENCE) == 0
        eventually(lambda: not group(leader.pid))

        server.kill()
        server.start()
        leader = server.processes[0]
        assert (tmp_path / "secret-key").read_text() == key
        leader.kill()
        eventually(lambda: not group(leader.pid))


def test_the_web_process_starts_without_the_scientific_libraries():
    script = "import sys, config.wsgi, config.urls; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"matplotlib", "pandas", "scipy", "sklearn"} & set(modules.split())
