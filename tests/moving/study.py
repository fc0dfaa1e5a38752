"""A small simulated project that uses every table, and ways to move it and to take its file apart."""

import io
import json
import zipfile
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile

from evaluation.language_models.models import ModelServer
from tests.cast import ALL_TYPES, PREFERENCE, TONE, Person
from tests.client import json_lines
from tests.crowd.people import Visitor, open_link
from tests.language_models.setting import USING, tone
from tests.model_server import FakeServer
from tests.practice.conftest import work
from tests.relations.study import ANNA, LINKS, ROME, link

KEPT_FILES = sorted(Path(__file__).parents[1].glob("installation/released/projects/*.zip"))
IDS = [f"{n:03}" for n in range(36)]
TONES = TONE["categories"]
WHY = {"key": "why", "type": "text", "optional": True, "ask_if": {"question": "tone", "any_of": ["neg"]}}
QUESTIONS = [*ALL_TYPES, LINKS, PREFERENCE, WHY]


def answers(id, slip=0):
    """`slip` makes an annotator differ on every `slip`th document."""
    n = int(id) + bool(slip and int(id) % slip == 0)
    return {
        "tone": TONES[n % 3],
        "topics": ["price", "staff"][: n % 3],
        "stars": ["low", "mid", "high"][n % 3],
        "heat": n % 7 + n % 2 / 2,
        "names": [ANNA, ROME][: 1 + n % 2],
        "links": [link(ANNA, "visits", ROME)][: n % 2],
        "better": ["a", "b", "tie"][n % 3],
    } | ({"why": "It is \\u0000 rude 🙂"} if n % 3 == 1 else {})


def document(id):
    n = int(id)
    systems = {"model_a": f"m{n % 3}", "model_b": f"m{(n + 1) % 3}", "reply_a": "Yes.", "reply_b": "No."}
    return {"id": id, "text": f"Text {n}: Anna lives in Rome", "book": f"b{n % 2}", **systems}


def furnish_everything(cast, meanwhile=lambda: None):
    """`meanwhile` is what other projects do, between the steps."""
    lead = cast.lead

    def upload(path, rows):
        meanwhile()
        return lead.upload(path, json_lines(rows)[1], "rows.jsonl")

    def predictions(question, slip, ids=IDS):
        return [{"id": id, "label": answers(id, slip)[question]} for id in ids]

    upload("documents/import/", map(document, IDS[:20]))
    upload("documents/import/", map(document, IDS[20:]))
    chat = {
        "messages": [{"role": "user", "content": "Text 90?"}, {"role": "assistant", "content": "Anna, yes"}]
    }
    upload("documents/import/", [document("090") | chat | {"text": None}])
    lead.put("documents/passages/", file_field="book")
    team = {"ana": 0, "cy": 4, "di": 5}
    rows = (
        {"id": id, "annotator": who, **answers(id, slip)} for id in IDS[:24] for who, slip in team.items()
    )
    upload("rounds/import/", rows)
    lead.put("rounds/1/disagreements/cause/", question="tone", document="004", cause="slip")
    cast.expert.post("adjudications/", question="tone", document="004", value="neu", reason="Rule 2")
    cast.expert.post("disputes/", question="tone", document="001", note="Look again")
    lead.post("gold/", question="tone", rounds=[1], strategy="dawid_skene")
    for question in ("heat", "names", "links"):
        lead.post(
            "gold/", question=question, rounds=[1], strategy="expert" if question == "names" else "majority"
        )
    lead.post("splits/", gold=1, kind="holdout", test=0.25, dev=0, sealed=True, test_budget=2)
    cast.modeller.download("gold/1/items.jsonl?split=1&part=train")

    everything = [*IDS, "090"]
    scored = [
        row | {"scores": {key: 0.6 if key == row["label"] else 0.2 for key in TONES}}
        for row in predictions("tone", 4, IDS)
    ]
    cast.modeller.post("gold/1/runs/", model="sure", predictions=scored[:24])
    lead.post("gold/1/runs/", model="groups", kind="clusters", predictions=predictions("tone", 3, IDS[:24]))
    lead.post("gold/2/runs/", model="warm", predictions=predictions("heat", 3, IDS[:24]))
    lead.post("gold/3/runs/", model="tagger", predictions=predictions("names", 3, IDS[:24]))
    lead.post("runs/", model="learner", using={"learner": 1, "split": 1})
    with FakeServer(tone) as server:
        ModelServer.objects.create(name="local", url=server.url)
        lead.post("runs/", model="llm", question="tone", using=USING, sample={"size": 4})

    upload("documents/import/", [document("099")])  # It is deleted below, and stays in a run and in a frame.
    run = lead.post(
        "runs/", model="all", question="tone", predictions=predictions("tone", 5, [*everything, "099"])
    )
    run = run["runs"][0]["id"]
    cast.open_round(sample={"source": "all", "size": 6, "by_run": run, "seed": 3}, suggestions={"run": run})
    lead.delete(f"imports/{cast.project.documents.get(key='099').batch_id}/")
    work(cast.ana, 2, answers)
    meanwhile()
    first, *_ = work(cast.ben, 2, lambda id: answers(id, 2))
    cast.expert.post("rounds/2/labels/send-back/", document=first, annotator="ben", comment="See rule 2")
    cast.ben.post("rounds/2/labels/", document=first, answers=answers(first))
    thread = cast.ana.post("threads/", text="And irony?", round=2, document=first)
    lead.post(f"threads/{thread['id']}/replies/", text="Negative.", clarifies=True)
    cast.ben.page("work/2/")  # He reads the clarification.
    lead.post(
        "rounds/2/quality/dismissals/", annotator="ana", kind="rushing", last_seen_at="2026-03-02T09:00Z"
    )
    lead.post("rounds/2/annotators/ben/void/", reason="Too fast")
    meanwhile()
    lead.post("gold/", question="tone", rounds=[1, 2], strategy="majority")
    lead.delete("rounds/2/annotators/ben/void/")
    lead.post("rounds/2/close/")
    lead.post("releases/", gold=5, split=1)

    lead.post("rounds/", annotators=["ben"], practice={"gold": [1]}, sample={"size": 2})
    work(cast.ben, 3, answers)
    fresh = {"source": "selection", "ids": IDS[24:]}
    cast.open_round(sample=fresh, checks={"gold": [1], "share": 0.3})
    work(cast.ben, 4, answers, limit=4)
    Visitor(open_link(cast, design={"sample": fresh}), "p1").agree().label(1, answers)
    cast.open_round(sample=fresh)
    lead.delete("rounds/6/")
    lead.post("draft/examples/", question="tone", document=IDS[-1], category="pos")
    lead.post("invitations/", role="annotator", note="Flo")


def export(lead):
    return lead.download(lead.post("export/")["url"])


def bring_in(person, content, expect=None, **fields):
    """The person as the lead of the new project, or else the refusal's first problem."""
    data = {"file": SimpleUploadedFile("study.goldsmith.zip", content), **fields}
    answer = person.call("post", "/api/v1/project-imports/", expect, data=data)
    return answer["errors"][0] if expect else Person(person.account, answer["slug"])


class Parts:
    """A file taken apart: its `manifest`, and by model's name its `tables`, with rows as dicts."""

    def __init__(self, content):
        archive = zipfile.ZipFile(io.BytesIO(content))
        self.manifest = json.loads(archive.read("project.json"))
        self.tables = {
            name: [
                dict(zip(table["fields"], json.loads(line), strict=True))
                for line in archive.read(f"{name}.jsonl").splitlines()
            ]
            for name, table in self.manifest["tables"].items()
        }

    def __getitem__(self, model):
        return next(rows for name, rows in self.tables.items() if name.endswith(f".{model}"))

    def zipped(self, **summaries):
        tables = {name: rows for name, rows in self.tables.items() if rows}
        listed = {name: {"fields": list(rows[0]), "rows": len(rows)} for name, rows in tables.items()}
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("project.json", json.dumps(self.manifest | {"tables": listed | summaries}))
            for name, rows in tables.items():
                archive.writestr(f"{name}.jsonl", "".join(json.dumps([*row.values()]) + "\n" for row in rows))
        return content.getvalue()
