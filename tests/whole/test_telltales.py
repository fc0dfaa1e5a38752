"""Two worlds that differ only in what is hidden from someone must look the same to them, everywhere.

That catches more than a search for the planted words would: counts, figures, charts and the order of lists.
"""

from abc import ABC
from datetime import UTC, datetime, timedelta
from itertools import count, cycle

import pytest
from django.core.management.color import no_style
from django.db import connection, transaction
from django.utils import timezone

from annotation.crowd.models import CrowdLink
from annotation.documents.models import Document
from annotation.labels.models import Label
from evaluation.gold.models import GoldItem
from evaluation.splits.models import Assignment
from tests.cast import ALL_TYPES, PREFERENCE, TONE, Person
from tests.whole.crawl import crawl, unreached

pytestmark = pytest.mark.slow

TELLTALE = "Telltale"
QUESTIONS = [TONE, ALL_TYPES[-1], PREFERENCE]
REPLIES = {"reply_a": "Yes.", "reply_b": "No.", "model_a": "Ash", "model_b": "Birch"}
CODERS = ("ana", "ben", "cy")
IDS = [f"d{n}" for n in range(24)]
ANNA, OSLO = {"start": 0, "end": 4, "category": "person"}, {"start": 8, "end": 12, "category": "place"}
OPEN = [("pos", "pos", "pos"), ("neg", "neg", "neu"), ("neu", "neu", "neu"), ("pos", "pos", "neg")]
HIDDEN = (
    [("neg", "neg", "neg"), ("neg", "neg", "neg"), ("neg", "neg", "neg"), ("neu", "neu", "neu")],
    [("neu", "neu", "pos"), ("neu", "neu", "neg"), ("neu", "neu", "pos"), ("neg", "neg", "pos")],
)
"""Each world's votes on the hidden documents. Their gold is never `pos`, and swaps the other two."""
VALUES = {
    "question": ["tone", "names", "better"],
    "field": ["shelf"],
    "value": ["0"],
    "q": ["Anna"],
    "comment": [f"{TELLTALE} 0"],
    "round": [1, 4],
    "rounds": [1, 2],
    "id": IDS[:2] + IDS[-1:],
    "document": IDS[:2],
    "annotator": ["ana"],
    "category": ["neg"],
    "kind": ["drifting"],
    "a": ["ana"],
    "b": ["ben"],
    "system": ["Ash"],
    "opponent": ["Birch"],
    "against": [1, 2],
    "gold": [1, 2],
    "model": ["first"],
    "split": [1, 2],
    "part": ["train", "dev", "test"],
    "run": [1],
    "row": [1],
    "column": [0],
}


@pytest.fixture(autouse=True)
def slow_clock(monkeypatch):
    """A microsecond passes at each look, so that nothing in a page depends on how long a crawl takes."""
    start, ticks = datetime(2026, 1, 5, 9, tzinfo=UTC), count()

    class Clock(ABC):  # noqa: B024
        @staticmethod
        def now(tz):
            return start + timedelta(microseconds=next(ticks))

    Clock.register(datetime)  # The module also tests values against this name.
    monkeypatch.setattr(timezone, "datetime", Clock)


def answers(tone):
    better = {"pos": "tie", "neg": "a", "neu": "b"}[tone]
    return {"tone": tone, "better": better, "names": {"pos": [], "neg": [ANNA], "neu": [ANNA, OSLO]}[tone]}


def votes(ids, patterns):
    return {
        id: {name: answers(tone) for name, tone in zip(CODERS, tones, strict=True)}
        for id, tones in zip(ids, cycle(patterns))
    }


def start(make_cast):
    cast = make_cast(QUESTIONS)
    cast.add_documents(
        {id: f"Anna in Oslo, text {id}." for id in IDS}, lambda id: {"shelf": str(len(id) % 2), **REPLIES}
    )
    cast.lead.put("documents/context/", fields=["shelf"])
    return cast


def upload(person, gold, model, ids, value, **scope):
    scores = {"scores": {"pos": 0.6, "neg": 0.2, "neu": 0.2}} if value == "pos" else {}
    predictions = [{"id": id, "label": value, **scores} for id in ids]
    person.post(f"gold/{gold}/runs/", model=model, predictions=predictions, **scope)


def things_of(cast, person):
    """What the addresses are about."""
    project = cast.project

    def pks(rows):
        return list(rows.order_by("pk").values_list("pk", flat=True))

    documents = pks(project.documents.filter(key__in=VALUES["id"]))
    threads = pks(project.threads)
    return {
        "slug": [project.slug],
        "name": ["ana"],
        "document": documents,
        "documents": documents,
        "threads": threads,
        "feedback": threads,
        "runs": pks(project.runs),
        "adjudications": [1, 2, 3],
        "label": pks(Label.objects)[:2],
        "splits": [1, 2],
        **dict.fromkeys(["rounds", "work"], range(1, project.rounds.count() + 1)),
        "gold": range(1, project.gold_versions.count() + 1),
        "jobs": list(person.account.jobs.order_by("created_at").values_list("pk", flat=True)),
    }


def in_both_worlds(look):
    """What `look(world)` gives for each of the two. Their rows get the same primary keys."""
    for world in (0, 1):
        with transaction.atomic(), connection.cursor() as cursor:
            sequences = connection.introspection.sequence_list()
            for statement in connection.ops.sequence_reset_by_name_sql(no_style(), sequences):
                cursor.execute(statement)
            yield look(world)
            transaction.set_rollback(True)


def leaks(first, second):
    """Each address that fails, holds a planted word or tells the worlds apart, with a glimpse of how."""
    found = {}
    for url in sorted(first.keys() | second.keys()):
        (status, one), (other_status, other) = (seen.get(url, (None, "")) for seen in (first, second))
        if (status, one) != (other_status, other) or status >= 500 or TELLTALE in one:
            differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
            at = next(differing, one.find(TELLTALE))
            around = slice(max(0, at - 80), at + 40)
            found[url] = f"{status} {one[around]!r} against {other_status} {other[around]!r}"
    return found


def assert_alike(first, second):
    found = leaks(first, second)
    assert not found, "\n".join(f"{url}: {glimpse}" for url, glimpse in found.items())
    assert sum(status == 200 for status, _ in first.values()) > 100
    assert not unreached(first)


def blind_world(make_cast, world, name):
    """Round 4 is open, and `name` has yet to label its documents. Round 3 has none of them."""
    cast, hidden, word = start(make_cast), IDS[:8], f"{TELLTALE} {world}"
    person, lead = Person(name), cast.lead
    for _ in range(2):
        round = cast.add_labels(votes(hidden, HIDDEN[world]) | votes(IDS[8:16], OPEN))
        round.labels.filter(document__key__in=hidden).update(comment=word)
    cast.add_labels(votes(IDS[16:], OPEN))
    cast.expert.post("adjudications/", question="tone", document=IDS[9], value="neg", reason="In the open.")

    judged = hidden[world]
    for value in ("neu", "neg"):
        made = cast.expert.post("adjudications/", question="tone", document=judged, value=value, reason=word)
    cast.expert.delete(f"adjudications/{made['id']}/")
    cast.expert.post("disputes/", question="tone", document=judged, note=word)
    lead.put("rounds/2/disagreements/cause/", question="tone", document=judged, cause="slip")
    for question, strategy in (("tone", "discard"), ("tone", "majority"), ("names", "majority")):
        lead.post("gold/", question=question, rounds=[2, 3], strategy=strategy)
    lead.post("splits/", gold=2, kind="kfold", k=2)
    for model, value in (("first", "pos"), ("second", ("neg", "neu")[world])):
        upload(lead, 2, model, IDS, value)
    lead.post("releases/", gold=2)
    for path in ("rounds/1/agreement/?question=tone", "agreement/?question=tone"):
        person.get(path)  # Its job keeps the result.
    lead.get("gold/preview/?question=tone&rounds=1")

    round = cast.open_round([name, "ana", "ben"], 3, sample={"source": "round", "round": 1})
    link = CrowdLink.objects.create(round=round, secret="same-in-both", most_participants=9)
    link.people.create(member=cast.ana.member, consent=link.consents.create(number=1, text="Agree?"))
    for id in IDS[8:16]:
        person.post("rounds/4/labels/", document=id, answers=answers("pos"))
    for id, given in (votes(hidden, HIDDEN[world]) | votes(IDS[8:16], OPEN)).items():
        for coder, other in ((cast.ana, "ana"), (cast.ben, "cy")):
            coder.post(
                "rounds/4/labels/", document=id, answers=given[other], comment=word if id in hidden else ""
            )
    asked = person.post("threads/", text="Is irony negative?", round=4, document=IDS[8])
    lead.post(f"threads/{asked['id']}/replies/", text="It is.", clarifies=True)
    # A lead reads the question, but mustn't learn which document it is about.
    cast.ana.post(
        "threads/",
        text="Is this one negative?" if person.account == lead.account else word,
        round=4,
        document=judged,
    )
    return cast, person


@pytest.mark.parametrize("name", ["eve", "lea"])
def test_who_annotates_learns_nothing_of_the_documents_that_they_have_yet_to_label(make_cast, name):
    """The lead reaches every handler that the expert does, so only the lead tries all their parameters."""

    def look(world):
        cast, person = blind_world(make_cast, world, name)
        details = {"question": "tone", "a": "ana", "b": "ben", "field": "shelf", "against": 1, "run": 1}
        bases = [{"question": "tone"}, {"question": "names"}, details, {"question": "tone", "run": 1}]
        seen = crawl(person, things_of(cast, person), VALUES, bases, varied=name == "lea")
        again = {"annotators": ["ana", "ben"], "overlap": 2, "sample": {"source": "disputed", "round": 1}}
        about = {"question": "tone", "document": IDS[0]}
        for path, body in (
            ("rounds/preview/", again),
            ("adjudications/", about | {"value": "neg"}),
            ("disputes/", about),
            ("gold/", {"question": "tone", "rounds": [1], "strategy": "discard"}),
        ):
            response = person.client.post(person.route(path), body, content_type="application/json")
            seen[f"POST {path}"] = (response.status_code, response.text)
        assert person.get("rounds/3/agreement/?question=tone")["documents"] == 8
        cast.lead.post("rounds/4/close/")
        assert f"{TELLTALE} {world}" in person.page("rounds/1/labels/")
        return seen

    assert_alike(*in_both_worlds(look))


def sealed_world(make_cast, world):
    """The labels of the test part change after it is drawn, since a draw goes by them."""
    cast, word = start(make_cast), f"{TELLTALE} {world}"
    lead = cast.lead
    cast.add_labels(votes(IDS, OPEN))
    lead.post("gold/", question="tone", rounds=[1], strategy="majority")
    lead.post("splits/", gold=1, kind="holdout", dev=0.25, test=0.25, sealed=True, test_budget=9)
    lead.post("splits/", gold=1, kind="kfold", k=2)
    parts = {
        part: list(
            Assignment.objects.filter(part=part).order_by("document").values_list("document__key", flat=True)
        )
        for part in ("dev", "test")
    }
    hidden = votes(parts["test"], HIDDEN[world])
    for id, given in hidden.items():
        labels = Label.objects.filter(document__key=id)
        for coder in CODERS:
            labels.filter(annotator__name=coder).update(answers=given[coder], comment=word)
        cast_votes = [(label.annotator_id, label.answers["tone"]) for label in labels]
        source = ("unanimous", "majority")[world]
        GoldItem.objects.filter(document__key=id).update(
            value=given["ana"]["tone"], labels=cast_votes, source=source
        )
    cast.add_labels(votes(IDS, OPEN) | hidden)
    judged = parts["test"][world]
    cast.expert.post(
        "adjudications/", question="tone", document=judged, value=HIDDEN[world][0][0], reason=word
    )
    for question in ("tone", "names", "better"):
        lead.post("gold/", question=question, rounds=[2], strategy="majority")

    # A test run's scores are meant to be given. These runs score alike in both worlds.
    for model in ("first", "second"):
        for part, ids in parts.items():
            upload(cast.modeller, 1, model, ids, "pos", split=1, part=part)
    upload(cast.modeller, 2, "first", parts["test"], "pos", split=1, part="test")
    copy = [{"id": id, "label": given["ana"]["tone"]} for id, given in hidden.items()]
    lead.post("runs/", model="copy", question="tone", predictions=copy)
    cast.modeller.post("runs/", model="learner", using={"learner": 1, "split": None})
    lead.post("releases/", gold=2)
    return cast, parts["test"]


def test_a_modeller_learns_nothing_of_a_sealed_test_part(make_cast):
    def look(world):
        cast, tests = sealed_world(make_cast, world)
        person, first = cast.modeller, Document.objects.get(key=tests[0])
        things = things_of(cast, person) | {"document": [first.pk], "documents": [first.pk]}
        models = {"a": ["first"], "b": ["second"], "id": [first.key], "document": [first.key]}
        scopes = [{"split": 1, "part": "test"}, {"split": 1, "part": "dev"}, {"split": 2}, {}]
        seen = crawl(
            person, things, VALUES | models, [scope | {"a": "first", "b": "second"} for scope in scopes]
        )
        assert all(row["label"] for row in person.rows("gold/1/items.jsonl?split=1&part=train"))
        (planted,) = (row for row in cast.lead.rows("gold/1/items.jsonl") if row["id"] == first.key)
        assert planted["label"] == HIDDEN[world][0][0]
        return seen

    assert_alike(*in_both_worlds(look))
