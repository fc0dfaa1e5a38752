"""The shapes of real studies: many models, many categories, a crowd, and long texts with many spans.

Run with `make bench ARGS="--parts shapes"`. All labels and predictions are simulated.
"""

import html
import random
import re
import time
from urllib.parse import urljoin, urlsplit

from tests.client import eventually, json_lines

LARGEST_SHOWN = 8


def seconds(function, *args):
    start = time.perf_counter()
    function(*args)
    return f"{time.perf_counter() - start:.2f} s"


class Study:
    """A project with one question, labels by three people on most documents, and their majority's gold."""

    def __init__(self, lead, slug, question, texts, answer, annotators=3):
        """`answer(n, skill)` gives an answer on document n, which is the true one with that chance."""
        self.lead, self.texts, self.answer = lead, texts, answer
        lead.project = slug
        lead.post("/api/v1/projects/", slug=slug, name=slug, questions=[{"key": "q", **question}])
        lead.post("documents/import/", json_lines({"id": n, "text": text} for n, text in enumerate(texts)))
        places = random.Random(0).sample(range(len(texts)), len(texts))
        rows = (
            {"id": n, "annotator": f"coder {(place + who * who) % annotators if annotators > 3 else who}"}
            | {"q": answer(n, 0.8)}
            for n, place in enumerate(places)
            for who in range(3 if n % 50 else 2)
        )
        lead.post("rounds/import/", json_lines(rows))
        lead.post("gold/", rounds=[1], strategy="majority")

    def upload(self, number):
        skill = 0.85 - number / 200
        rows = ({"id": n, "label": self.answer(n, skill)} for n in range(len(self.texts)))
        return self.lead.post("gold/1/runs/", json_lines(rows), model=f"model {number}")


def codebook(keys):
    return [{"key": key, "definition": f"When {key} applies. ".ljust(100, "x")} for key in keys]


def classified(lead, slug, *, documents, categories, annotators=3):
    keys, rng = [f"Category {n} ".ljust(40, "x") for n in range(categories)], random.Random(1)

    def answer(n, skill):
        return keys[n % categories] if rng.random() < skill else rng.choice(keys)

    question = {"type": "single_label", "categories": codebook(keys)}
    return Study(lead, slug, question, [f"Text {n}" for n in range(documents)], answer, annotators)


def many_models(lead, browser, scale):
    study = classified(lead, "models", documents=scale(10_000), categories=10)
    for number in range(1, 40):
        study.upload(number)
    lead.get("gold/1/leaderboard/")
    study.upload(0)
    yield "The ranking, after one more upload", seconds(lead.get, "gold/1/leaderboard/?tests=false")
    yield "Then all its tests", seconds(lead.get, "gold/1/leaderboard/")
    yield "In another metric, with no test made", seconds(lead.get, "gold/1/leaderboard/?metric=macro_recall")


def many_categories(lead, browser, scale):
    study = classified(lead, "categories", documents=scale(10_000), categories=scale(2_000))
    yield "Gold preview", seconds(lead.get, "gold/preview/?rounds=1")
    for number in range(19):
        study.upload(number)
    yield "An upload", seconds(study.upload, 19)
    yield "Leaderboard of 20", seconds(lead.get, "gold/1/leaderboard/")
    sizes = response_sizes(lead, browser)
    for path in sorted(sizes, key=sizes.get, reverse=True)[:LARGEST_SHOWN]:
        yield f"Of {len(sizes)} responses: {path}", f"{sizes[path] / 1000:.0f} KB"


def many_annotators(lead, browser, scale):
    study = classified(lead, "crowd", documents=scale(30_000), categories=5, annotators=scale(3_000))
    run, *_ = map(study.upload, range(3))
    yield "Human baseline, with 3 models", seconds(lead.get, "gold/1/human-baseline/")
    yield "Alt-test", seconds(lead.get, f"runs/{run['id']}/stand-in/")


def many_spans(lead, browser, scale):
    rng = random.Random(1)

    def answer(n, skill):
        ends = (100 * place + (5 if rng.random() < skill else 11) for place in range(scale(2_000)))
        return [{"start": end // 100 * 100, "end": end, "category": "name"} for end in ends]

    texts = [f"{n:03}" + ("Annie sings. " * 16_000)[3:200_000] for n in range(25)]
    run = Study(lead, "chapters", {"type": "spans", "categories": ["name"]}, texts, answer).upload(0)
    errors = f"/projects/chapters/runs/{run['id']}/errors/"
    yield "A run's errors", f"{seconds(browser.send, 'GET', errors)}, {_size(browser, errors) / 1000:.0f} KB"
    lead.get("disputes/")
    yield (
        "The disputes API",
        f"{seconds(lead.send, 'GET', 'disputes/')}, {_size(lead, 'disputes/') / 1000:.0f} KB",
    )


SHAPES = {
    "40 models": many_models,
    "2,000 categories": many_categories,
    "3,000 annotators": many_annotators,
    "2,000 spans": many_spans,
}


def _size(client, path):
    status, content = client.send("GET", path)
    assert status == 200, (path, status)
    return len(content)


def response_sizes(lead, browser):
    """The bytes of one page of each kind, and of each API route that needs no more than numbers."""
    run = lead.get("runs/")["results"][0]["id"]
    sizes = {}
    for route, methods in lead.get("/api/v1/schema/?format=json")["paths"].items():
        path = re.sub(r"(?<=runs/)\{\w+\}", str(run), route.replace("{slug}", lead.project))
        path = path.replace("{number}", "1")
        if "get" in methods and not re.search(r"[{.]", path):
            sizes[route.removeprefix("/api/v1/projects/{slug}/")] = len(lead.send("GET", path)[1])
    waiting, seen = [f"/projects/{lead.project}/"], set()
    for path in waiting:
        browser.send("GET", path)
        eventually(lambda: not lead.get("/api/v1/status/")["unfinished"])
        page = browser.send("GET", path)[1]
        sizes[path] = len(page)
        links = map(html.unescape, re.findall(r'(?:href|hx-get)="([^"#]+)', page.decode()))
        for link in [browser.response.getheader("Location", ""), *links]:
            address = urlsplit(link := urljoin(path, link)).path
            kind = re.sub(r"(?<!rounds/)\d+", "N", address)
            if address.startswith(waiting[0]) and "." not in address and kind not in seen:
                seen.add(kind)
                waiting.append(link)
    # This comes last, since the lead is blind to gold while they have documents to label.
    lead.post("members/", username="a0", role="annotator")
    lead.post("rounds/", annotators=["lead", "a0"], overlap=2, sample={"size": 10})
    desk = f"/projects/{lead.project}/work/2/"
    return sizes | {
        "rounds/2/next/": len(lead.start("rounds/2/next/")[1]),
        "work/2/": _size(lead, "work/2/"),
        desk: _size(browser, desk),
    }
