"""What `serve` turns into once the database is ready: the parent of the web processes and the worker.

It loads no Django, which keeps an idle installation small.
"""

import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from granian.constants import Interfaces
from granian.log import LogLevels
from granian.server import Server

from config import variables
from config.tuning import WEB_THREADS

GREETING = "GOLDSMITH_GREETING"
"""The variable in which `serve` passes it on. Its links are secret, and a command line is public."""
PARENT = "GOLDSMITH_PARENT"
SECONDS_BEFORE_RESTART = 1


def end_with_parent() -> None:
    """Makes this process exit when its parent is gone, even after a `kill -9`."""
    parent = int(os.environ[PARENT])  # It may be gone already, so the system can't say which it was.

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def load_application() -> Callable[..., object]:
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # No traceback, until Granian sets its own handler.
    application: Callable[..., object] = import_module("config.wsgi").application
    import_module("config.urls")  # Now, and not during the first request.
    return application


class Worker(threading.Thread):
    """Keeps one Celery worker running. Killing it is safe, since an interrupted job is repeated."""

    def __init__(self, after: threading.Thread) -> None:
        super().__init__(daemon=True)
        self.after, self.stopping = after, threading.Event()

    def run(self) -> None:
        # The worker inherits this, and leaves the terminal's signals to us.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGHUP])
        while self.after.is_alive() and not self.stopping.wait(0.05):
            pass  # The web server starts sooner without a worker starting beside it.
        while not self.stopping.is_set():
            command = [sys.executable, "-P", "-m", "config", "worker", "--supervised"]
            with subprocess.Popen(command) as process:
                while process.poll() is None and not self.stopping.wait(0.2):
                    pass
                process.kill()
            self.stopping.wait(SECONDS_BEFORE_RESTART)


def greet(greeting: str, host: str, port: int) -> None:
    """Once the web server listens, so that links are shown only when they work."""
    while True:
        with suppress(OSError), socket.create_connection((host, port)):
            break
        time.sleep(0.01)
    print(greeting, flush=True)


def supervise(host: str, port: int) -> None:
    os.environ[PARENT] = str(os.getpid())
    greeter = threading.Thread(target=greet, args=(os.environ.pop(GREETING), host, port), daemon=True)
    greeter.start()
    multiprocessing.set_start_method("spawn", force=True)  # Forking is unsafe beside the worker's thread.
    server = Server(
        "config.wsgi",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=variables.count("GOLDSMITH_WEB_PROCESSES", 1),
        blocking_threads=WEB_THREADS,
        websockets=False,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
    )
    # Granian takes a hang-up for an order to reload, which would undo `nohup`.
    on_hang_up = signal.getsignal(signal.SIGHUP)
    server.on_startup(lambda: signal.signal(signal.SIGHUP, on_hang_up))
    if not variables.redis_url():
        worker = Worker(after=greeter)
        server.on_startup(worker.start)
        server.on_shutdown(worker.stopping.set)
        server.on_shutdown(worker.join)
    server.serve(target_loader=load_application, wrap_loader=False)


if __name__ == "__main__":
    supervise(sys.argv[1], int(sys.argv[2]))
