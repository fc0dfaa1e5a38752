"""The activity log stores events with fields, and words them when they are shown."""

import ast
from importlib import import_module
from pathlib import Path
from string import Formatter

import pytest
from django.core.management import call_command
from django.db import connection

from annotation.projects.events import Event
from annotation.projects.models import Activity
from tests.cast import Cast

migration = import_module("annotation.migrations.0010_fill_activity_events")


def record_calls():
    for app in ("annotation", "evaluation"):
        for path in (Path(__file__).parents[2] / app).glob("*/*.py"):
            source = path.read_text()
            if "Event." in source:
                yield from events_and_keywords(ast.parse(source))


def events_and_keywords(tree):
    """Each event that a `record` call names, itself or by a variable, with the call's keywords."""
    for function in ast.walk(tree):
        if not isinstance(function, ast.FunctionDef):
            continue
        nodes = list(ast.walk(function))
        values = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
        for call in nodes:
            if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(".record"):
                for node in ast.walk(values.get(ast.unparse(call.args[0]), call.args[0])):
                    if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "Event":
                        yield Event[node.attr], {keyword.arg for keyword in call.keywords} - {"document"}


def test_every_event_is_recorded_with_the_fields_that_its_sentence_needs():
    calls = list(record_calls())
    assert {event for event, _ in calls} == set(Event) - {Event.UNPARSED}
    for event, keywords in calls:
        assert keywords == {name for _, name, _, _ in Formatter().parse(event.value) if name}, event


@pytest.mark.parametrize(
    ("sentence", "kind", "fields"),
    [
        ("added a as b as lead", "MEMBER_ADDED", {"name": "a as b", "role": "lead"}),
        ("added a as lead to round 2", "PARTICIPANT_ADDED", {"name": "a as lead", "round": 2}),
        ("made the context lead", "ROLE_CHANGED", {"name": "the context", "role": "lead"}),
        ("made the context empty", "CONTEXT_CHANGED", {"names": []}),
        ("made the context “a, b”, “{c}”", "CONTEXT_CHANGED", {"names": ["a, b", "{c}"]}),
        ("imported 1 document", "DOCUMENTS_IMPORTED", {"count": 1}),
        ("imported 12,000 documents", "DOCUMENTS_IMPORTED", {"count": 12000}),
        ("tagged “a” in round 2” in round 1", "CAUSE_TAGGED", {"key": "a” in round 2", "round": 1}),
        (f"withdrew run 4 of “{'m' * 60}…”", "RUN_WITHDRAWN", {"run": 4, "model": "m" * 60 + "…"}),
        ("closed round None", "UNPARSED", {"text": "closed round None"}),
        ("did {something}\nelse", "UNPARSED", {"text": "did {something}\nelse"}),
    ],
)
def test_an_earlier_sentence_becomes_an_event_that_reads_the_same(sentence, kind, fields):
    assert migration.parse(sentence) == (kind, fields)
    assert Event[kind].sentence(fields) == sentence


def test_each_kind_of_earlier_sentence_is_recognised():
    examples = dict.fromkeys(migration.NUMBERS, 7) | {"role": "lead", "count": 3, "names": ["x"]}
    for kind in migration.SENTENCES:
        names = [name for _, name, _, _ in Formatter().parse(Event[kind].value) if name]
        fields = {name: examples.get(name, "x") for name in names}
        assert migration.parse(Event[kind].sentence(fields)) == (kind, fields)


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_migrating_back_and_forth_keeps_the_sentences_and_finds_their_documents():
    cast, long_id = Cast(), "x" * 70
    cast.add_labels({id: {"ana": "pos", "ben": "neg"} for id in ("a” in round 2", long_id)})
    for document in cast.project.documents.all():
        cast.lead.put("rounds/1/disagreements/cause/", document=document.key, cause="slip")
        made = cast.expert.post("adjudications/", document=document.key, value="pos")
        cast.expert.delete(f"adjudications/{made['id']}/")
        cast.expert.post("disputes/", document=document.key)
        cast.lead.submit(f"adjudication/{document.pk}/refer/", cancel=1)
        cast.lead.submit(document.get_absolute_url(), withdraw=1)

    def log():
        return [(entry.kind, entry.action, entry.document_id) for entry in Activity.objects.order_by("pk")]

    before = log()
    call_command("migrate", "annotation", "0008", verbosity=0)
    with connection.cursor() as cursor:
        cursor.execute("SELECT action FROM annotation_activity")
        assert ("tagged “a” in round 2” in round 1",) in cursor.fetchall()
    call_command("migrate", verbosity=0)
    assert log() == before
    assert sum(document is not None for _, _, document in before) == 10
