"""A moved project says all that it said before, under other keys and another secret key."""

import io
import re
import zipfile
from base64 import b64decode
from itertools import count

import numpy as np
import pytest
from django.db import transaction

from annotation.crowd.models import CrowdLink
from annotation.documents.index import fill_index
from annotation.jobs.tasks import inline_jobs
from annotation.projects.models import Invitation
from annotation.rounds.frames import load_frame
from evaluation.agreement import loading
from evaluation.language_models.models import ModelServer, Prompt
from evaluation.moving.columns import tables
from tests.cast import Cast, Person
from tests.moving.figures import KEY, differences, figures, set_keys
from tests.moving.study import QUESTIONS, Parts, answers, bring_in, export, furnish_everything
from tests.practice.conftest import work

ESTIMATES = [
    "corpus/?question=tone&rounds=2",
    "rounds/1/labels.jsonl?history=true&comments=true",
    "rounds/2/labels.jsonl?history=true&comments=true",
    "gold/preview/?question=tone&rounds=1",
    "gold/5/items.jsonl?votes=true",
    "documents/?q=rome",
]


@pytest.fixture(scope="module")
def furnished(django_db_setup, django_db_blocker):
    """Its keys have wide gaps, as other projects leave them."""
    starts = count(1)
    with django_db_blocker.unblock(), transaction.atomic(), inline_jobs():
        set_keys(100)
        cast = Cast(QUESTIONS)
        furnish_everything(cast, lambda: set_keys(100 + next(starts) / 100))
        cast.file = export(cast.lead)
        set_keys(200)
        cast.outsider.client  # noqa: B018  Its token must outlast each test.
        yield cast
        transaction.set_rollback(True)


@pytest.fixture
def study(furnished, db):
    return furnished


@pytest.fixture
def moved(study, settings):
    settings.SECRET_KEY = "That of another installation"
    return bring_in(study.lead, study.file, slug="there", as_exporter=True)


@pytest.fixture
def rows_in_any_order(monkeypatch):
    """As PostgreSQL may give them. Each query gets another order."""
    rng, line_chunks = np.random.default_rng(0), loading.line_chunks

    def shuffled(*arguments):
        for texts in line_chunks(*arguments):
            columns = [text.split("\n") for text in texts]
            order = rng.permutation(len(columns[0]))
            yield ["\n".join(column[row] for row in order) for column in columns]

    monkeypatch.setattr(loading, "line_chunks", shuffled)
    monkeypatch.setattr("evaluation.corpus.loading.line_chunks", shuffled)


@pytest.mark.long
def test_the_study_has_rows_in_every_table(study):
    assert [name for name, rows in Parts(study.file).tables.items() if not rows] == []


@pytest.mark.slow
def test_every_route_gives_the_same_figures_and_intervals(study, moved, rows_in_any_order):
    before, after = (figures(lead, ESTIMATES) for lead in (study.lead, moved))
    assert differences(before, after) == {}
    assert sum(status == 200 for status, _ in after.values()) > 200
    assert {after[address][0] for address in ESTIMATES} == {200}


@pytest.mark.long
def test_the_main_figures_are_the_same(study, moved, rows_in_any_order):
    fill_index()
    more = [
        "rounds/1/agreement/?question=tone",
        "gold/1/leaderboard/",
        "adjudications/?question=tone",
        "runs/",
    ]
    before, after = (figures(lead, more=ESTIMATES + more, every_route=False) for lead in (study.lead, moved))
    assert differences(before, after) == {}
    assert {status for status, _ in after.values()} == {200}


def test_no_key_of_the_other_installation_is_left_anywhere(study, moved):
    parts = Parts(export(moved))
    found = set(map(int, KEY.findall(str(parts.tables))))
    for row in parts["payload"] + parts["training"]:
        found.update(np.frombuffer(b64decode(row["documents"]), "<i8").tolist())
    found.update(load_frame(moved.member.project.rounds.get(number=2))[0].tolist())
    own = {
        pk for table in tables() for pk in table.rows_of(moved.member.project).values_list("pk", flat=True)
    }
    assert len(found & own) > 300
    assert {key for key in found - own if key >= 0} == set()


def test_decisions_still_count_and_gold_can_be_built_again(study, moved):
    version = moved.get("gold/1/")
    assert moved.post("gold/", **version["recipe"])["fingerprint"] == version["fingerprint"]
    assert [one["state"] for one in moved.get("adjudications/?question=tone")["results"]] == ["current"]


def test_a_new_release_has_the_same_labels_under_the_same_pseudonyms(study, moved):
    first = moved.download("releases/1.zip")
    assert first == study.lead.download("releases/1.zip")
    moved.post("releases/", gold=5, split=1)
    old, new = (zipfile.ZipFile(io.BytesIO(content)) for content in (first, moved.download("releases/2.zip")))
    names = [name for name in old.namelist() if re.search("annotations|data/", name)]
    assert len(names) > 2
    assert {name: new.read(name) for name in names} == {name: old.read(name) for name in names}


def test_an_open_round_goes_on_with_its_checks_in_the_same_places(study, moved):
    ben = Person("benjamin", "there")
    moved.post("members/", username="benjamin", role="annotator", member="ben")
    here, there = (list(work(person, 4, answers)) for person in (study.ben, ben))
    assert there == here
    assert any(id < "024" for id in there)


@pytest.mark.long
def test_it_can_be_moved_on(study, moved):
    again = bring_in(study.outsider, export(moved))
    assert again.slug == "there-2"
    assert figures(again, more=ESTIMATES, every_route=False) == figures(
        moved, more=ESTIMATES, every_route=False
    )


def test_the_file_has_no_account_secret_or_address(study):
    archive = zipfile.ZipFile(io.BytesIO(study.file))
    content = b"".join(map(archive.read, archive.namelist())).decode()
    secrets = [CrowdLink.objects.get().secret, Invitation.objects.get().digest, ModelServer.objects.get().url]
    assert [word for word in (*secrets, "password", "otto", '"account"') if word in content] == []


def test_links_and_prompts_are_new(study, moved):
    assert moved.get("rounds/5/crowd/")["url"] != study.lead.get("rounds/5/crowd/")["url"]
    assert Prompt.objects.values("digest").distinct().count() == 2
