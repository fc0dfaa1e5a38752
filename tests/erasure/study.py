"""A project that uses every feature, with telltale strings in a document and in three people's names."""

import io
import zipfile
import zlib
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

from django.apps import apps
from django.db import connection
from django.test import Client

from annotation.accounts.models import Account
from annotation.documents.index import fill_index
from annotation.files.ids import derived_id
from annotation.mail.models import Announcement, Mail, ResetRequest
from annotation.projects.models import Invitation
from tests.cast import ALL_TYPES, PREFERENCE, TONE, Person
from tests.client import json_lines
from tests.crowd.people import Visitor, open_link
from tests.model_server import FakeServer
from tests.wizard import Wizard

SECRET = "Xylocarp lives at Quokka Lane with her brother Jujube,\nand owes the bank ǂǁǀǂ a lot."
WITHOUT_ID = "Wombatine told me so"
TEXT_TELLTALES = ["xylocarp", "quokka", "jujube", "ǂǁǀ", "wombatine", derived_id(WITHOUT_ID)]
QUESTIONS = [TONE, ALL_TYPES[-1], PREFERENCE, {"key": "why", "type": "text", "optional": True}]
USERNAME, ADDRESS, INVITED_AS = "quixana", "q.vexley@example.org", "Dr Vexley"
IMPORTED, PROLIFIC_ID, SESSION_ID = "Zebulon Ö", "5fprolificzz", "sessionzz9"
IDS = [f"d{n}" for n in range(16)]


def answers(id, slip=False):
    n = IDS.index(id) if id in IDS else 0
    return {
        "tone": ["pos", "neg"][(n + slip) % 2],
        "names": [
            {"start": 0, "end": 4 + slip, "category": "person"},
            {"start": 9, "end": 14, "category": "place"},
        ],
        "better": "ab"[(n // 2 + slip) % 2],
        "why": "Xylocarp says so" if id == "d0" else f"As {USERNAME} said",
    }


def build(cast):
    """Rounds: 1 imported, 2 closed, 3 practice, 4 with suggestions, 5 a crowd's with checks, 6 random."""
    cast.operator = Person(Account.objects.create(username="oda", is_operator=True))
    cast.quixana = _join(cast)
    _documents(cast)
    _labels(cast)
    _gold_and_models(cast)
    _open_rounds(cast)
    _leftovers(cast)
    fill_index()
    return cast


def _join(cast):
    account = Account.objects.create(username=USERNAME, email=ADDRESS)
    cast.lead.post("invitations/", role="expert", note=ADDRESS)
    link = cast.lead.post("invitations/", role="lead", note=INVITED_AS)["url"]
    account.identities.create(issuer="https://sso.example.org", subject="vexley-7", name="Q. Vexley")
    person = Person(account)
    person.submit(urlsplit(link).path)
    person.post("invitations/", role="annotator", note="Kim")
    Client().post("/sign-in/", {"username": USERNAME.upper(), "password": "wrong"})
    cast.operator.post(f"/api/v1/accounts/{USERNAME}/password-link/")
    return person


def _documents(cast):
    def row(n, id):
        own = id in ("d0", "d9")
        replies = {"reply_a": "Ask Jujube" if own else f"Yes {n}", "reply_b": f"No {n}"}
        fields = {"model_a": "Ash", "model_b": "Birch", "place": str(n), "writer": "Quokka" if own else "Kim"}
        return {"id": id, "text": SECRET if own else f"Text {n} about Anna in Oslo.", **replies, **fields}

    rows = [row(n, id) for n, id in enumerate(IDS)]
    rows[1] = {name: value for name, value in rows[1].items() if name != "text"}
    rows[1]["messages"] = [
        {"role": "user", "content": "Who is Jujube?"},
        {"role": "assistant", "content": "No idea."},
    ]
    lead = cast.lead
    lead.upload("documents/import/", json_lines(rows[:1] + rows[2:])[1], "texts.jsonl")
    lead.upload("documents/import/", json_lines(rows[1:2])[1], "chat with Jujube.jsonl")
    lead.upload("documents/import/", f"text,reply_a,reply_b\n{WITHOUT_ID},Yes,No\n")
    lead.put("documents/passages/", position_field="place")
    for withdrawn in (True, False):
        lead.patch(f"document/?id={derived_id(WITHOUT_ID)}", withdrawn=withdrawn)
    guideline = f"Ask {INVITED_AS}. A hard case: “{SECRET}”"
    cast.quixana.post("revisions/", guideline=guideline, questions=QUESTIONS, summary=f"By {USERNAME}")


def _labels(cast):
    lead, quixana = cast.lead, cast.quixana
    rows = (
        {"id": id, "annotator": name, **answers(id, name == IMPORTED and n % 4 == 0)}
        for n, id in enumerate(IDS)
        for name in (IMPORTED, "kim", "jo")
    )
    lead.upload("rounds/import/", json_lines(rows)[1], f"{IMPORTED}.jsonl")
    cast.open_round([USERNAME, "ana"], sample={"source": "selection", "ids": IDS[:6]})
    for id in IDS[:6]:
        comment = {"d0": "Poor Xylocarp", "d2": f"Like this one: {SECRET}"}.get(id, f"Ask {USERNAME}")
        cast.ana.post("rounds/2/labels/", document=id, answers=answers(id), comment=comment)
        quixana.post(
            "rounds/2/labels/", document=id, answers=answers(id, id in IDS[:3]), comment="Vexley here"
        )
    for person, id, text in ((cast.ana, "d0", "Who is Xylocarp?"), (quixana, "d3", "Vexley asks")):
        thread = person.post("threads/", text=text, round=2, document=id)["id"]
        reply = "Xylocarp is a name" if id == "d0" else f"Yes, {USERNAME}"
        lead.post(f"threads/{thread}/replies/", text=reply, clarifies=True)
    clarification = cast.project.threads.get(document__key="d0").replies.get().pk
    lead.patch(f"clarifications/{clarification}/", text="Quokka is a place")
    cast.ana.page("work/2/")
    cast.expert.post("rounds/2/labels/send-back/", document="d0", annotator=USERNAME, comment="See Jujube")
    quixana.post("rounds/2/labels/keep/", document="d0", reply="Vexley on Quokka")
    lead.post("rounds/2/quality/dismissals/", annotator=USERNAME, kind="rushing", last_seen_at="2026-03-02")
    lead.post(f"rounds/2/annotators/{USERNAME}/void/", reason="Vexley was ill")
    lead.delete(f"rounds/2/annotators/{USERNAME}/void/")
    lead.post("rounds/2/close/")
    lead.put("rounds/2/disagreements/cause/", document="d0", question="tone", cause="slip")
    cast.expert.post("adjudications/", document="d0", question="tone", value="pos", reason="Xylocarp is glad")
    quixana.post("adjudications/", document="d4", question="tone", value="pos", reason=f"With {IMPORTED}")
    cast.expert.post("adjudications/", document="d8", question="tone", discard=True)
    cast.expert.post("disputes/", document="d1", question="tone", note="Jujube again")


def _gold_and_models(cast):
    lead = cast.lead
    lead.post("gold/", question="tone", rounds=[1, 2], strategy="dawid_skene")
    lead.post("gold/all/", rounds=[1, 2], strategy="majority", leave_out=[IMPORTED, USERNAME])
    lead.post("splits/", gold=2, kind="holdout", sealed=False)
    lead.post("draft/examples/", document="d9", question="tone", category="pos", text="Quokka Lane")
    lead.post("draft/publish/", summary="An example")
    lead.post("draft/examples/", document="d1", question="tone", category="neg")
    predictions = [{"id": id, "label": answers(id)["tone"]} for id in IDS]
    cast.quixana.post("gold/1/runs/", model=f"bert ({USERNAME})", predictions=predictions)
    cast.modeller.post("gold/2/runs/", model="bert", split=1, part="test", predictions=predictions)
    lead.post("runs/", model="learner", using={"learner": 1})

    def reply(asked):
        quoted = (
            [{"quote": "Xylocarp", "occurrence": 1, "category": "person"}]
            if "Xylocarp" in asked.message
            else []
        )
        return {"tone": "pos", "names": quoted, "better": "a"}

    with FakeServer(reply) as server:
        cast.operator.post("/api/v1/model-servers/", name="local", url=server.url, key="sk-key")
        using = {"server": "local", "model": "m", "instructions": f"{USERNAME} finds this hard: {SECRET}"}
        lead.post("runs/", model="llm", using=using)
    lead.post("releases/", gold=1)
    lead.post("releases/")


def _open_rounds(cast):
    cast.join("cy")
    cast.lead.post(
        "rounds/", annotators=["cy"], practice={"gold": [1]}, sample={"source": "selection", "ids": IDS[:3:2]}
    )
    run = cast.project.runs.get(model__contains=USERNAME)
    chosen = {"source": "selection", "filter": {"q": "xylocarp", "annotator": USERNAME}}
    cast.open_round(["ben"], 1, sample=chosen, suggestions={"run": run.pk})
    design = {"sample": {"source": "selection", "ids": IDS[10:]}, "checks": {"gold": [1], "share": 0.5}}
    link = open_link(cast, each=4, design=design, consent=f"Write to {ADDRESS}.")
    Visitor(link, PROLIFIC_ID, SESSION_ID=SESSION_ID).agree().label(3, lambda id: answers(id) | {"why": "So"})
    cast.open_round(["ana"], 1, sample={"size": 2})


def _leftovers(cast):
    lead, file = cast.lead, f'id,text,annotator,label\nx,"{SECRET}",{IMPORTED},{USERNAME}\n'
    for path in ("agreement/?question=tone", "disagreements/?question=names", "quality/"):
        lead.get(f"rounds/2/{path}")
    lead.get("rounds/1/agreement/?question=tone")
    lead.upload("rounds/import/", file, expect=400)
    lead.post("export/")
    invitation = Invitation(project=cast.project, author=lead.member, role="expert", email=ADDRESS)
    invitation.issue(timedelta(days=1))
    Mail.objects.create(kind=Mail.Kind.INVITATION, invitation=invitation, error=f"{ADDRESS} is unknown")
    cast.quixana.account.mails.create(kind=Mail.Kind.ADDRESS_CHANGED, address="vexley@example.net")
    ResetRequest.objects.create(name=ADDRESS)
    Announcement.objects.create(round=cast.project.rounds.last(), lead=cast.quixana.member)
    Wizard(lead, "import/labels/", file)
    Wizard(lead, "/new-project/from-labels/", file)
    lead.client.post(
        lead.route("threads/"),
        {"text": f"For {USERNAME}: {SECRET}"},
        content_type="application/json",
        headers={"Idempotency-Key": "one"},
    )


def unpacked(value):
    """A stored value as lower-case text, with what is zipped or compressed in it."""
    if not isinstance(value, bytes | memoryview):
        return str(value).lower()
    content = bytes(value)
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        return " ".join(name + unpacked(archive.read(name)) for name in archive.namelist())
    with suppress(zlib.error):
        content = zlib.decompress(content, wbits=47)
    return content.decode(errors="replace").lower()


def all_models():
    tables = set(connection.introspection.table_names())
    return [model for model in apps.get_models(include_auto_created=True) if model._meta.db_table in tables]


def columns_with(telltales):
    """Every column of every table in which one of the strings stands."""
    return {
        f"{model.__name__}.{field.name}"
        for model in all_models()
        for row in model._base_manager.values_list()
        for field, value in zip(model._meta.concrete_fields, row, strict=True)
        if any(telltale.lower() in unpacked(value) for telltale in telltales)
    }
