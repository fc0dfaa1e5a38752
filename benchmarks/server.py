"""Drives a real server over HTTP, with durability on, and doccano beside it if it is given.

Run with `make bench`, or `python -m benchmarks.server --help` for a part of it. It needs Linux, and
PostgreSQL and Redis installed; it starts throwaway instances of all.
"""

import argparse
import html
import random
import re
import statistics
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from benchmarks.busy_worker import small_report
from benchmarks.doccano import Doccano
from benchmarks.search import searching
from benchmarks.shapes import SHAPES
from benchmarks.team import large_team
from tests.client import eventually, json_lines
from tests.processes import EMBEDDED, PostgreSQL, Redis, Server, Worker

TEXT = "The stranger rode in at dusk, and nobody spoke. " * 4
TURNS, CROWD, EXPORTED = 7, 8, 10_000
SLOWEST_PAGES = 8


def show(setting, what, figure):
    print(f"{setting:<28} {what:<48} {figure}", flush=True)


def timed(function, *args, **options):
    start = time.perf_counter()
    function(*args, **options)
    return time.perf_counter() - start


def documents(count, **more):
    return json_lines({"id": f"d{n}", "text": f"{TEXT}{n}", **more} for n in range(count))


def labels(count, *, annotators, overlap):
    rng = random.Random(1)
    return json_lines(
        {
            "id": f"d{n}",
            "annotator": f"coder {who}",
            "q": "abc"[n % 3] if rng.random() < 0.8 else rng.choice("abc"),
        }
        for n in range(count // overlap)
        for who in rng.sample(range(annotators), overlap)
    )


def labeller(client, answers=None):
    """A function that saves a label and gets the next document, and returns whether there is one."""
    queue, answers = client.post("rounds/1/next/"), answers or {"q": "a"}

    def cycle():
        if queue["next"]:
            queue.update(client.post("rounds/1/labels/", document=queue["next"]["id"], answers=answers))
        return queue["next"]

    return cycle


def show_labelling(crowds):
    """Each setting's annotators take turns with the others', so that all meet the same noise."""
    alone, together = defaultdict(list), defaultdict(list)
    for _ in range(TURNS):
        for setting, cycles in crowds.items():
            alone[setting] += repeated(cycles[0], 0.3)
            with ThreadPoolExecutor(len(cycles)) as pool:
                start = time.perf_counter()
                saves = sum(map(len, pool.map(lambda cycle: repeated(cycle, 1), cycles)))
                together[setting].append(saves / (time.perf_counter() - start))
    for setting, times in alone.items():
        show(setting, "Save a label and get the next, median", f"{statistics.median(times) * 1000:.1f} ms")
        show(setting, f"{CROWD} annotators at once", f"{statistics.median(together[setting]):.0f} labels/s")


def repeated(cycle, seconds):
    """The time of each of as many cycles as fit, and of three at least."""
    times = []
    while sum(times) < seconds or len(times) < 3:
        times.append(timed(cycle))
    return times


@contextmanager
def installation(database, annotators):
    """Gives the web server, the program that has the worker, the lead and the annotators."""
    with ExitStack() as stack:
        environment = EMBEDDED
        if database == "postgresql":
            postgres, redis = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
            environment = {
                "DATABASE_URL": postgres.url,
                "REDIS_URL": redis.url,
                "GOLDSMITH_WEB_PROCESSES": "2",
            }
        server = worker = stack.enter_context(Server(**environment))
        if database == "postgresql":
            worker = stack.enter_context(Worker(**environment))
        names = [f"a{n}" for n in range(annotators)]
        lead, *others = server.clients("lead", *names)
        lead.create_project(*names)
        eventually(lambda: lead.get("/api/v1/status/")["workers"])
        yield server, worker, lead, dict(zip(names, others, strict=True))


def megabytes(pids, measure):
    return (
        sum(
            int(re.search(rf"{measure}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) for pid in pids
        )
        / 1024
    )


def goldsmith(stack, database, size):
    setting = f"{database}, {size:,}"
    _, _, lead, annotators = stack.enter_context(installation(database, CROWD))
    show(setting, "Import the documents", f"{timed(lead.post, 'documents/import/', documents(size)):.2f} s")
    seconds = timed(lead.post, "rounds/", annotators=[*annotators], overlap=1)
    show(setting, "Open a round on all of them", f"{seconds:.2f} s")
    lead.post("rounds/import/", labels(EXPORTED, annotators=CROWD, overlap=1))
    seconds = statistics.median(timed(lead.send, "GET", "rounds/2/labels.jsonl") for _ in range(3))
    show(setting, f"Export {EXPORTED:,} labels", f"{seconds:.2f} s")
    return {setting: [labeller(client) for client in annotators.values()]}


def peer(stack, environment, size):
    setting = f"doccano, {size:,}"
    doccano = stack.enter_context(Doccano(environment))
    labelled = doccano.new_project()
    doccano.upload(labelled, documents(EXPORTED, label=["a"]))
    show(setting, f"Export {EXPORTED:,} labels", f"{timed(doccano.export, labelled):.2f} s")
    project = doccano.new_project()
    show(setting, "Import the documents", f"{timed(doccano.upload, project, documents(size)):.2f} s")
    return {setting: [doccano.labeller(project, n * size // CROWD) for n in range(CROWD)]}


def labelling(database, sizes, doccano):
    with ExitStack() as stack:
        crowds = {}
        for size in sizes:
            crowds |= goldsmith(stack, database, size)
            if doccano and database == "sqlite" and size <= 100_000:
                crowds |= peer(stack, doccano, size)
        show_labelling(crowds)


def codebook(questions, categories):
    """Questions in chains of three, each with a tree of defined categories, and answers that ask them all."""
    definition = "Choose this where the text says so outright, and not where it only hints at it. " * 2
    tree = [{"key": f"group {n}", "definition": definition} for n in range(4)]
    tree += [
        {"key": f"c{n}", "parent": f"group {n % 4}", "definition": definition} for n in range(categories)
    ]
    book = [{"key": f"q{n}", "type": "single_label", "categories": tree} for n in range(questions)]
    for n, question in enumerate(book):
        if n % 3:
            question["ask_if"] = {"question": f"q{n - 1}", "any_of": ["group 0"]}
    return book, {question["key"]: "c0" for question in book}


def saving_codebooks(database):
    """The projects take turns, so that all meet the same noise."""
    with installation(database, 1) as (_, _, lead, annotators):
        cycles, times = {}, defaultdict(list)
        for shape in [(1, 8), (40, 8), (40, 200)]:
            questions, answers = codebook(*shape)
            lead.project = annotators["a0"].project = "book-{}-{}".format(*shape)
            lead.post("/api/v1/projects/", slug=lead.project, name="Book", questions=questions)
            lead.post("members/", username="a0", role="annotator")
            lead.post("documents/import/", documents(5_000))
            lead.post("rounds/", annotators=["a0"], overlap=1)
            cycles[shape] = lead.project, labeller(annotators["a0"], answers)
        for _ in range(TURNS):
            for shape, (project, cycle) in cycles.items():
                annotators["a0"].project = project
                times[shape] += repeated(cycle, 0.3)
    one = statistics.median(times[1, 8])
    for shape, median in zip(times, map(statistics.median, times.values()), strict=True):
        what = "Save and next: {} questions of {} categories".format(*shape)
        show(f"{database}, 5,000", what, f"{median * 1000:.1f} ms, {median / one:.2f} times the first")


def million_labels(database):
    setting = f"{database}, 1,000,000 labels"
    with installation(database, 1) as (server, worker, lead, annotators):
        lead.post("documents/import/", documents(200_000))
        lead.post("rounds/", annotators=[*annotators], overlap=1, sample={"size": 10_000})
        file = labels(10**6, annotators=50, overlap=5)
        cycle, waits, stop = labeller(annotators["a0"]), [], threading.Event()
        with ThreadPoolExecutor(1) as pool:
            saving = pool.submit(
                lambda: [waits.append(timed(cycle)) for _ in iter(lambda: stop.wait(0.1), True)]
            )
            try:
                show(setting, "Import", f"{timed(lead.post, 'rounds/import/', file):.1f} s")
            finally:
                stop.set()
            saving.result()
        show(setting, "Longest save meanwhile", f"{max(waits):.2f} s")
        show(setting, "Agreement report", f"{timed(lead.get, 'rounds/2/agreement/'):.1f} s")
        show(setting, "Majority gold", f"{timed(lead.post, 'gold/', rounds=[2], strategy='majority'):.1f} s")
        show_pages(setting, server, lead)
        workers = [pid for pid, command in worker.group().items() if "\0worker\0" in command]
        show(
            setting, "Worker's peak memory, with the pages' reports", f"{megabytes(workers, 'VmHWM'):.0f} MB"
        )


def show_pages(setting, server, lead):
    """Follows links to one page of each kind, and lets the reports that it asks for be computed."""
    browser, waiting = server.browser("lead"), [f"/projects/{lead.project}/"]
    browser.send("GET", "/")
    seen, times = set(waiting), []
    for path in waiting:
        first = timed(browser.send, "GET", path)
        eventually(lambda: not lead.get("/api/v1/status/")["unfinished"], 600)
        times.append((statistics.median(timed(browser.send, "GET", path) for _ in range(3)), first, path))
        status, page = browser.send("GET", path)
        assert status < 400, path
        redirection = browser.response.getheader("Location", "")
        for link in [redirection, *map(html.unescape, re.findall(r'href="([^"#]+)', page.decode()))]:
            address = urlsplit(link := urljoin(path, link)).path
            kind = re.sub(r"(?<!rounds/)\d+", "N", address)
            if address.startswith(waiting[0]) and "." not in address and kind not in seen:
                seen.add(kind)
                waiting.append(link)
    show(
        setting,
        f"The median of {len(times)} pages",
        f"{statistics.median(t[0] for t in times) * 1000:.0f} ms",
    )
    for median, first, path in sorted(times, key=lambda t: t[0] + t[1], reverse=True)[:SLOWEST_PAGES]:
        show(
            setting, path.removeprefix(waiting[0]), f"{median * 1000:.0f} ms; at first {first * 1000:.0f} ms"
        )


def shapes(database, shrink):
    with installation(database, 1) as (server, _, lead, _):
        browser, lead.headers["Prefer"] = server.browser("lead"), "wait=120"
        for shape, measure in SHAPES.items():
            for what, figure in measure(lead, browser, lambda size: max(size // shrink, 5)):
                show(f"{database}, {shape}", what, figure)


def hundred_annotators():
    with installation("postgresql", 100) as (_, _, lead, annotators):
        lead.post("documents/import/", documents(2_000))
        lead.post("rounds/", annotators=[*annotators], overlap=3)
        with ThreadPoolExecutor(len(annotators)) as pool:
            seconds = timed(
                lambda: list(pool.map(lambda client: list(iter(labeller(client), None)), annotators.values()))
            )
        counts = Counter(Counter(row["id"] for row in lead.rows("rounds/1/labels.jsonl")).values())
        show("postgresql, 100 annotators", "Documents by their number of labels (3 wanted)", dict(counts))
        show("postgresql, 100 annotators", "Without an error", f"{6_000 / seconds:.0f} labels/s")


def at_size(database, measure, size):
    with installation(database, 0) as (server, _, lead, _):
        for what, figure in measure(server, lead, size):
            show(f"{database}, {size:,}", what, figure)


def idle():
    with installation("sqlite", 0) as (server, *_):
        show("sqlite, idle", "Memory of all processes (RSS)", f"{megabytes(server.group(), 'VmRSS'):.0f} MB")
        seconds = statistics.median(server.kill() or timed(server.start) for _ in range(3))
        show("sqlite, idle", "A restart answers after, median", f"{seconds:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["labelling", "codebook", "labels", "shapes", "team", "search", "busy", "crowd", "idle"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--databases", nargs="+", choices=["sqlite", "postgresql"], default=["sqlite", "postgresql"]
    )
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--shrink", type=int, default=1, help="Divides the sizes of the shapes.")
    parser.add_argument("--team", type=int, default=3_000, help="How many annotators the team has.")
    parser.add_argument("--searched", type=int, default=100_000, help="How many documents are searched.")
    parser.add_argument("--busy", type=int, default=20_000, help="How many documents a busy project has.")
    parser.add_argument("--doccano", type=Path, help="A virtual environment in which doccano is installed.")
    options = parser.parse_args()
    if "labelling" in options.parts:
        for database in options.databases:
            labelling(database, options.sizes, options.doccano)
    if "codebook" in options.parts:
        for database in options.databases:
            saving_codebooks(database)
    if "labels" in options.parts:
        for database in options.databases:
            million_labels(database)
    if "shapes" in options.parts:
        shapes(options.databases[0], options.shrink)
    if "crowd" in options.parts and "postgresql" in options.databases:
        hundred_annotators()
    for part, measure, size in [
        ("team", large_team, options.team),
        ("search", searching, options.searched),
        ("busy", small_report, options.busy),
    ]:
        for database in options.databases if part in options.parts else ():
            at_size(database, measure, size)
    if "idle" in options.parts:
        idle()


if __name__ == "__main__":
    main()
