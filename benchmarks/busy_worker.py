"""A small report while others run imports, leaderboards and a model's job: a part of `benchmarks.server`."""

import json
import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

from tests.client import Client, json_lines
from tests.model_server import FakeServer

IMPORTS, MODELS, METRICS = 3, 20, ("accuracy", "macro_f1", "weighted_f1")
CATEGORIES = [f"c{n}" for n in range(50)]
SMALL_DOCUMENTS, REPORTS = 200, 21


def new_project(lead, slug, documents):
    """The lead's client for it."""
    client = Client(lead.connection.port, lead.token, slug)
    question = {"key": "q", "type": "single_label", "categories": CATEGORIES}
    client.post("/api/v1/projects/", slug=slug, name=slug, guideline="# Rules", questions=[question])
    client.post("documents/import/", json_lines({"id": n, "text": f"Text {n}"} for n in range(documents)))
    return client


def answer(n, rng):
    return CATEGORIES[n % len(CATEGORIES)] if rng.random() < 0.7 else rng.choice(CATEGORIES)


def labels(documents, annotators):
    rng = random.Random(0)
    return json_lines(
        {"id": n, "annotator": f"coder {who}", "q": answer(n, rng)}
        for n in range(documents)
        for who in range(annotators)
    )


def small_reports(lead, number):
    """A function that computes the agreement of another small round each time, and gives the seconds."""
    client, rounds = new_project(lead, "small", SMALL_DOCUMENTS), count(1)
    for _ in range(number):
        client.post("rounds/import/", labels(SMALL_DOCUMENTS, 3))
    client.headers["Prefer"] = "wait=120"

    def report():
        start = time.perf_counter()
        client.get(f"rounds/{next(rounds)}/agreement/")
        return time.perf_counter() - start

    return report


def importing(lead, slug, size):
    client, file = new_project(lead, slug, size), labels(size, 10)
    return client, lambda: [client.start("rounds/import/", file)]


def ranking(lead, size):
    """Each time, another model is uploaded and the leaderboard is opened under each metric."""
    client, seeds = new_project(lead, "models", size), count()
    client.post("gold/import/", json_lines({"id": n, "q": CATEGORIES[n % 50]} for n in range(size)))

    def upload():
        rng = random.Random(seed := next(seeds))
        file = json_lines({"id": n, "label": answer(n, rng)} for n in range(size))
        client.post("gold/1/runs/", file, model=f"model {seed}")

    def start():
        upload()
        return [client.send("GET", f"gold/1/leaderboard/?metric={metric}") for metric in METRICS]

    for _ in range(MODELS - 1):
        upload()
    return client, start


def asking(lead, size, server):
    client, models = new_project(lead, "asked", size), (f"m{n}" for n in count())
    client.post("/api/v1/model-servers/", name="local", url=server.url)
    return client, lambda: [
        client.start("runs/", model="m", using={"server": "local", "model": next(models)})
    ]


@contextmanager
def load(lead, size):
    """Keeps five projects busy. Each starts its jobs anew as soon as they have ended."""
    stop = threading.Event()

    def keep_busy(client, start):
        while not stop.is_set():
            for status, reply in start():
                assert status < 300, reply
                while status == 202 and not stop.wait(0.4):  # As often as a progress bar asks.
                    if (job := client.job(json.loads(reply)["id"]))["finished_at"]:
                        assert job["state"] == "done", job["errors"]
                        break

    with FakeServer(lambda asked: time.sleep(0.1) or {"q": "c0"}, keep=False) as server:
        projects = [importing(lead, f"import-{n}", size) for n in range(IMPORTS)]
        projects += [ranking(lead, size), asking(lead, size, server)]
        with ThreadPoolExecutor(len(projects)) as pool:
            busy = [pool.submit(keep_busy, *project) for project in projects]
            try:
                yield
            finally:
                stop.set()
        for project in busy:
            project.result()


def small_report(server, lead, size):
    report = small_reports(lead, 1 + 2 * REPORTS)
    report()  # The worker loads its libraries.

    def measure():
        """Each begins at a random moment of the worker's polling."""
        return [time.sleep(random.uniform(0.5, 1.5)) or report() for _ in range(REPORTS)]

    idle = statistics.median(measure())
    yield f"Agreement on {SMALL_DOCUMENTS} documents, idle, median", f"{idle:.2f} s"
    with load(lead, size):
        time.sleep(3)
        times = measure()
        for name, seconds in [("median", statistics.median(times)), ("longest", max(times))]:
            yield f"Beside five busy projects, {name}", f"{seconds:.2f} s, {seconds / idle:.1f} times that"
