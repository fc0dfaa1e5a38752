"""A search of the documents, and what its index costs. The texts are 80 simulated words, by Zipf's law.

Run with `make bench ARGS="--parts search"`. `--searched` sets the number of documents.
"""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

from tests.client import json_lines

LETTERS = "etaoinshrdlucmfwypvbgk"
DOCUMENTS_IN_A_FILE = 250_000
SEARCHES = {
    "quixotic": "A word in one document, of rare letters",
    "attention": "A word in one document, of common letters",
    "common": "A word in nearly all",
    "qx": "Two letters, which the index can't narrow",
}
AWAIT_INDEX = """
import time
from annotation.documents.queries import unindexed_batches
while unindexed_batches().exists(): time.sleep(0.5)
"""


def files(count):
    rng = random.Random(1)
    words = ["".join(rng.choices(LETTERS, range(22, 0, -1), k=rng.randint(2, 9))) for _ in range(20_000)]
    words[0], weights = "common", list(accumulate(1 / rank for rank in range(1, 20_001)))

    def row(n):
        text = " ".join(rng.choices(words, cum_weights=weights, k=80))
        return {"id": f"d{n}", "text": f"{text} quixotic attention" if n == count // 2 else text}

    for start in range(0, count, DOCUMENTS_IN_A_FILE):
        yield json_lines(map(row, range(start, min(start + DOCUMENTS_IN_A_FILE, count))))


def seconds(client, method, path, body=None):
    start = time.perf_counter()
    assert client.send(method, path, body)[0] == 200
    return time.perf_counter() - start


def searching(server, lead, count):
    browser, page = server.browser("lead"), f"/projects/{lead.project}/documents/"
    uploads, start = list(files(count)), time.perf_counter()
    for file in uploads:
        lead.post("documents/import/", file)
    yield "Import", f"{time.perf_counter() - start:.1f} s"
    start, waits = time.perf_counter(), [0]
    with ThreadPoolExecutor(1) as pool:
        indexing = pool.submit(server.run, "shell", "-c", AWAIT_INDEX)
        while not indexing.done():
            waits.append(seconds(lead, "PATCH", "", f'{{"name": "Study {len(waits)}"}}'))
            time.sleep(0.2)
        indexing.result()
    yield "Then until all are indexed", f"{time.perf_counter() - start:.0f} s"
    yield "Longest write meanwhile", f"{max(waits):.2f} s"
    for words, what in SEARCHES.items():
        medians = [
            statistics.median(seconds(client, "GET", f"{path}?q={words}") for _ in range(5)) * 1000
            for client, path in [(browser, page), (lead, "documents/")]
        ]
        yield what, "{:.0f} ms the page, {:.0f} ms the API".format(*medians)
