import ctypes
import gc
import os
import platform
import sys

WEB_THREADS = 12
M_ARENA_MAX = -8
"""An option of glibc's `mallopt`."""
WAITING_THREADS = 8
"""How many jobs that wait on a server one worker runs at a time."""
SPARE_THREADS = 4
"""A worker has these beyond its usual threads. `annotation/jobs/turns.py` says which jobs get them."""


def tune_process() -> None:
    """Sets the process's threads, memory and imports. Call it before numpy is loaded."""
    # Our matrices are small, and threads that wait for more of them spin on cores that the web server needs.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # By default Python looks for cycles every 700 objects, and an import makes millions that have none.
    gc.set_threshold(50_000, 20)
    # With a heap for each thread, what one job has freed would be of no use to the next.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    # REST framework looks for these fields, which we don't use, and so would load psycopg beside SQLite.
    sys.modules["django.contrib.postgres"] = None  # type: ignore[assignment]
