"""Plants telltales in a project that uses every feature, erases, and searches all that is stored."""

import io
import subprocess
from collections import defaultdict

import pytest
from django.contrib.sessions.models import Session
from django.db import connection, models, transaction

from annotation.files.ids import derived_id
from annotation.installation.backups import write_backup
from annotation.jobs.tasks import inline_jobs
from tests.cast import Cast
from tests.erasure import study
from tests.erasure.study import IMPORTED, PROLIFIC_ID, USERNAME, columns_with
from tests.whole.crawl import crawl

NEVER_FILLED = {"Group", "AccessLog", "AccessFailureLog", "Worker"}
"""Goldsmith writes nothing to the first three, and the last has the names of hosts."""
ERASED_IDS = ["d0", "d1", derived_id(study.WITHOUT_ID)]
NAMES = [USERNAME, "vexley", "zebulon", PROLIFIC_ID, study.SESSION_ID]


def erase_documents(cast):
    return cast.lead.post("erasures/documents/", ids=ERASED_IDS, confirm="erase 3 documents")


def erase_people(cast, labels):
    """Returns the name that the crowd's participant had."""
    participant = cast.lead.post("erasures/person/preview/", name=PROLIFIC_ID)["confirm"]
    cast.lead.post("erasures/person/", name=PROLIFIC_ID, labels=labels, confirm=participant)
    cast.lead.post("erasures/person/", name=IMPORTED, labels=labels, confirm=IMPORTED)
    cast.operator.post(f"/api/v1/accounts/{USERNAME}/erasure/", labels=labels, confirm=USERNAME)
    return participant


@pytest.mark.long
def test_no_table_keeps_a_text_or_a_name(make_cast):
    cast = study.build(make_cast(study.QUESTIONS))
    kinds = models.CharField | models.TextField | models.JSONField | models.BinaryField
    empty = {
        model.__name__
        for model in study.all_models()
        if any(isinstance(field, kinds) for field in model._meta.concrete_fields)
        and not model._base_manager.exists()
    }
    assert empty <= NEVER_FILLED, "Use the feature in `study.py`, with telltales where it stores text."
    assert len(columns_with(study.TEXT_TELLTALES)) > 25
    assert len(columns_with(NAMES)) > 25
    fingerprints = list(cast.project.gold_versions.values_list("fingerprint", flat=True))
    digests = [cast.project.prompts.get().digest, *cast.project.releases.values_list("sha256", flat=True)]
    sessions = Session.objects.count()

    with transaction.atomic():
        result = erase_documents(cast)
        assert not columns_with([*study.TEXT_TELLTALES, *fingerprints, *digests])
        assert (result["documents"], result["copies"], result["new_ids"]) == (3, 1, 1)
        assert (result["revisions"], result["gold_versions"], result["releases"]) == (
            [2, 3],
            [1, 2, 3, 4],
            [1, 2],
        )
        transaction.set_rollback(True)
    for labels in ("keep", "delete"):
        with transaction.atomic():
            participant = erase_people(cast, labels)
            assert not columns_with([*NAMES, participant])
            assert Session.objects.count() == sessions - 2
            transaction.set_rollback(True)


@pytest.mark.slow
def test_nor_does_a_backup_or_sqlites_file_and_every_page_still_works(transactional_db, tmp_path):
    with inline_jobs():
        cast = study.build(Cast(study.QUESTIONS))
        erase_documents(cast)
        telltales = [*study.TEXT_TELLTALES, *NAMES, erase_people(cast, "delete")]

        if connection.vendor == "sqlite":  # With the connection open, as on a running server.
            for suffix in ("", "-wal"):
                # In another process, since closing the file here would drop this one's locks on it.
                search = [
                    "grep",
                    "-aoi",
                    *(f"-e{one}" for one in telltales),
                    connection.settings_dict["NAME"] + suffix,
                ]
                assert subprocess.run(search, capture_output=True).stdout == b""
        write_backup(tmp_path / "after.zip")
        backup = study.unpacked((tmp_path / "after.zip").read_bytes())
        assert not [one for one in telltales if one in backup]

        cast.lead.post("releases/")
        cast.lead.post("gold/all/", rounds=[1, 2], strategy="majority")
        cast.lead.post("splits/", gold=1, kind="kfold", k=2)
        cast.lead.post("export/")
        cast.outsider.call(
            "post", "/api/v1/project-imports/", data={"file": io.BytesIO(cast.lead.download("export.zip"))}
        )
        project = cast.project
        things = {
            "slug": ["study"],
            "jobs": [project.jobs.first().pk],
            "rounds": [2],
            "gold": [3],
            "releases": [3],
            "runs": [project.runs.get(model="llm", question_key="names").pk],
            "documents": [project.documents.get(key="d0").pk],
        }
        values = defaultdict(lambda: [1], id=["d0"], document=["d0"], field=["place"], a=["bert"], b=["llm"])
        seen = crawl(cast.lead, things, values, [{"question": "names"}], varied=False)
    assert sum(status == 200 for status, _ in seen.values()) > 100
    assert not [url for url, (status, _) in seen.items() if status >= 500]
    assert not [url for url, (_, content) in seen.items() if any(one in content.lower() for one in telltales)]
