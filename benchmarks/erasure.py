"""Times erasures on a real server with SQLite, while an annotator saves labels. All labels are simulated.

Run with `python -m benchmarks.erasure [DOCUMENTS]`. Each document has three labels, and is in gold.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

from tests.client import json_lines
from tests.processes import EMBEDDED, Server

ERASURES = {
    "One document": ("documents", {"ids": ["d7"]}),
    "A thousand documents": ("documents", {"ids": [f"d{n}" for n in range(100, 1_100)]}),
    "A person, leaving their labels": ("person", {"name": "sim-a", "labels": "keep"}),
    "A person, with a third of all labels": ("person", {"name": "sim-b", "labels": "delete"}),
}


def furnish(lead, size):
    lead.create_project("ana")
    rows = (
        {"id": f"d{n}", "text": f"Text {n} " * 20, "annotator": f"sim-{who}", "q": "abc"[n % 3]}
        for n in range(size)
        for who in "abc"
    )
    lead.post("rounds/import/", json_lines(rows))
    lead.post("gold/", rounds=[1], strategy="majority")
    lead.post("rounds/", annotators=["ana"], overlap=1, sample={"source": "selection", "ids": ["d0"]})


def measure(lead, ana):
    for title, (kind, chosen) in ERASURES.items():
        start, saves = time.monotonic(), []
        confirm = lead.post(f"erasures/{kind}/preview/", **chosen)["confirm"]
        previewed = time.monotonic()
        with ThreadPoolExecutor(1) as thread:
            job = thread.submit(lead.post, f"erasures/{kind}/", confirm=confirm, **chosen)
            while not job.done():
                before = time.monotonic()
                ana.post("rounds/2/labels/", document="d0", answers={"q": "abc"[len(saves) % 3]})
                saves.append(time.monotonic() - before)
                time.sleep(0.1)
            job.result()
        print(
            f"{title:38} preview {previewed - start:5.2f} s, job {time.monotonic() - previewed:5.1f} s; "
            f"{len(saves)} saves, the slowest {max(saves):.2f} s"
        )


def main(size=100_000):
    with Server(**EMBEDDED) as server:
        lead, ana = server.clients("lea", "ana")
        furnish(lead, size)
        measure(lead, ana)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
