"""Waiting for a job, with a progress bar."""

import sys
import time
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import Any

from tqdm import tqdm

from goldsmith_client.errors import refusal

FIRST_PAUSE, LONGEST_PAUSE = 0.2, 2.0
BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"


def wait_for(job: Mapping[str, Any], fetch: Callable[[], Mapping[str, Any]], *, progress: bool | None) -> Any:
    """The job's result, once `fetch` says that it has ended. A failed job raises its refusal."""
    pause = FIRST_PAUSE
    try:
        with _bar(job["title"], progress) as bar:
            while job["state"] in ("queued", "running"):
                bar.n = job["progress"] or 0
                bar.set_postfix_str("Waiting for a worker" if job["state"] == "queued" else job["message"])
                time.sleep(pause)
                pause = min(1.5 * pause, LONGEST_PAUSE)
                job = fetch()
            if job["state"] == "done":
                bar.n = 1
                return job["result"]
    except BaseException as error:
        error.add_note(
            f"The job may still be running on the server. Goldsmith(…).job({job['id']!r}).wait() gives its "
            "result, and .cancel() stops it."
        )
        raise
    raise refusal(job["status"] or 500, job["errors"])


def _bar(title: str, progress: bool | None) -> "tqdm[Any]":
    in_notebook = "ipykernel" in sys.modules and _has_kernel()
    if progress is None:
        progress = in_notebook or bool(sys.stderr and sys.stderr.isatty())
    kind: Any = tqdm
    if progress and in_notebook and find_spec("ipywidgets"):  # Without them, `tqdm.auto` warns.
        from tqdm.auto import tqdm as kind
    bar: tqdm[Any] = kind(desc=title, total=1, bar_format=BAR, leave=False, disable=not progress)
    return bar


def _has_kernel() -> bool:
    return hasattr(sys.modules["IPython"].get_ipython(), "kernel")
