"""A team of thousands: importing its labels, downloading them side by side, and opening a round for it.

Run with `make bench ARGS="--parts team"`. `--team` sets the number of annotators. Each has 10 simulated
labels, which are spread over 10,000 documents.
"""

import time

from tests.client import json_lines

DOCUMENTS, LABELS_EACH = 10_000, 10
ADD_MEMBERS = """
accounts = Account.objects.bulk_create([Account(username=f"worker-{{n}}") for n in range({})])
project = Project.objects.get()
Member.objects.bulk_create([Member(project=project, account=a, name=a.username) for a in accounts])
"""


def large_team(server, lead, people):
    lead.post("documents/import/", json_lines({"id": n, "text": f"Text {n}"} for n in range(DOCUMENTS)))
    count = people * LABELS_EACH
    file = json_lines(
        {"id": n * DOCUMENTS // count, "annotator": f"coder {n % people}", "q": "abc"[n % 7 % 3]}
        for n in range(count)
    )
    start = time.perf_counter()
    lead.post("rounds/import/", file)
    yield f"Import {count:,} labels", f"{time.perf_counter() - start:.2f} s"

    start = time.perf_counter()
    status, content = lead.send("GET", "rounds/1/labels.csv?layout=wide")
    assert status == 200
    yield "The wide CSV", f"{time.perf_counter() - start:.2f} s, {len(content) / 1e6:.0f} MB"

    server.run("shell", "-c", ADD_MEMBERS.format(people))
    start = time.perf_counter()
    lead.post("rounds/", annotators=[f"worker-{n}" for n in range(people)], overlap=3)
    yield "Open a round for all of them, by name", f"{time.perf_counter() - start:.2f} s"
