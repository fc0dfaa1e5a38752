"""Whatever is wrong with a file, it is refused with a reason and leaves nothing behind."""

import io
import random
import zipfile
import zlib
from base64 import b64decode, b64encode
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.files import limits
from annotation.jobs.models import Upload
from evaluation.moving.columns import tables
from tests.cast import Person
from tests.moving.figures import figures
from tests.moving.study import Parts, bring_in, export

OUTSIDE = 10**6
"""No row of the file has this key."""


def row_counts():
    return [table.model._base_manager.count() for table in tables()], Upload.objects.count()


@contextmanager
def nothing_left():
    before = row_counts()
    yield
    assert row_counts() == before


def refusal(cast, content, status=400):
    with nothing_left():
        return bring_in(cast.outsider, content, status)


def packed(data):
    return b64encode(data).decode()


BAD_VALUES = [
    ("project", "slug", "a/b", "matching regex"),
    ("member", "role", "operator", "operator"),
    ("member", "name", "a\0b", "can't be stored"),
    ("member", "account", 1, "unknown field"),
    ("member", "project", OUTSIDE, "a project that the file doesn't have"),
    ("document", "text", "\ud800", "utf-16"),
    ("document", "turns", [[4, 1_000]], "messages"),
    ("document", "metadata", {"a": {"b": []}}, "Expected `str`"),
    ("activity", "kind", "__class__", "__class__"),
    ("revision", "questions_json", [{"key": "tone", "type": "script"}], "The type must be"),
    ("round", "requires", 1, "rests on a later one"),
    ("round", "shared_gold", [99], "a gold version that the file doesn't have"),
    ("round", "sample_json", {"by_run": OUTSIDE}, "a run that the file doesn't have"),
    ("label", "document", OUTSIDE, "a document that the file doesn't have"),
    ("label", "answers", {"tone": "<script>"}, "<script>"),
    ("label", "answers", {"names": [{"start": 0, "end": 99, "category": "place"}]}, "past the text's end"),
    ("label", "answers", {"tone": "pos", "why": "So"}, "isn't asked"),
    ("label", "created_at", "9999-12-31T23:59:59Z", "impossible date"),
    ("label", "late", True, "contradict"),
    ("crowdlink", "completion_url", "javascript:alert(1)", "Give an address"),
    ("crowdlink", "secret", "known", "unknown field"),
    ("golditem", "value", "neu", "fingerprint"),
    ("golditem", "labels", [[OUTSIDE, "pos"]], "a member that the file doesn't have"),
    ("score", "metrics_json", "{}", "unknown field"),
    ("payload", "scores", packed(b"\xff" * 8 * 24 * 3), "probabilities"),
    ("releasechunk", "data", packed(b"<script>"), "checksum"),
]


@pytest.mark.parametrize(("table", "field", "value", "reason"), BAD_VALUES, ids=range(len(BAD_VALUES)))
def test_a_bad_value_is_refused_with_its_place(cast, file, table, field, value, reason):
    parts = Parts(file)
    parts[table][0][field] = value
    problem = refusal(cast, parts.zipped())
    assert problem["code"] == "damaged_file"
    assert reason in problem["message"]


def test_a_key_of_another_project_here_counts_for_nothing(cast):
    cast.add_labels({"a": {"ana": "pos"}})
    parts = Parts(export(cast.lead))
    del parts["document"][0]
    assert "a document that the file doesn't have" in refusal(cast, parts.zipped())["message"]


@pytest.mark.parametrize("table", ["annotation.job", "annotation.account", "evaluation.storedreport", "../x"])
def test_a_table_that_is_not_moved_is_refused(cast, file, table):
    parts = Parts(file)
    parts.tables[table] = [{"id": 1}]
    assert "no part of a project" in refusal(cast, parts.zipped())["message"]


@pytest.mark.parametrize(
    "news", [{"format": 2, "exporter": "?"}, {"migrations": [["annotation", "0999_new"]]}]
)
def test_a_newer_version_is_refused_by_name(cast, file, news):
    parts = Parts(file)
    parts.manifest |= {"version": "9.1", **news}
    problem = refusal(cast, parts.zipped(), 409)
    assert (problem["code"], "“9.1”" in problem["message"]) == ("newer_version", True)


def test_other_files_are_told_apart(cast, file):
    backup = Path(__file__).parents[1] / "installation/released/0.1.0.zip"
    assert "It is a backup" in refusal(cast, backup.read_bytes())["message"]
    for content in (b"id,text\n", file[:-100], b64decode(Parts(file)["releasechunk"][0]["data"])):
        assert refusal(cast, content)["code"] == "not_a_project_file"


def test_bombs_and_huge_counts(cast, file, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10**6)
    parts = Parts(file)
    claim = {"annotation.label": {"fields": list(parts["label"][0]), "rows": 10**12}}
    assert "as many rows" in refusal(cast, parts.zipped(**claim))["message"]
    parts["frame"][0]["strata"] = packed(zlib.compress(bytes(10**7)))
    assert refusal(cast, parts.zipped(), 413)["code"] == "too_large"
    parts["document"][0]["text"] = "a" * 10**6
    assert "goldsmith import_project" in refusal(cast, parts.zipped(), 413)["message"]


def test_a_zip_of_very_many_files_is_not_even_listed(cast, file):
    content = io.BytesIO(file)
    with zipfile.ZipFile(content, "a") as archive:
        for number in range(20):
            archive.writestr(f"{number:060000}", "")
    assert refusal(cast, content.getvalue())["code"] == "not_a_project_file"


def accepted(cast, content):
    """The lead of the new project, or None after a proper refusal."""
    before, data = row_counts(), {"file": SimpleUploadedFile("a.zip", content)}
    response = cast.outsider.client.post("/api/v1/project-imports/", data, headers={"Prefer": "wait=60"})
    if response.status_code == 201:
        return Person("otto", response.json()["slug"])
    assert response.status_code in (400, 409, 413), response.text
    assert row_counts() == before
    return None


ODD_VALUES = [None, -1, 0, 1, 2**63, 1e308, True, "", "x", "x" * 600, "AAAA", [], [[]], {}, {"x": 1}]


def mutate(owner, rng):
    """Changes one value, at any depth."""
    key = rng.choice(list(owner) if isinstance(owner, dict) else range(len(owner)))
    value = owner[key]
    if value and isinstance(value, dict | list) and rng.random() < 0.8:
        return f"{key}.{mutate(value, rng)}"
    nearby = (
        [value + 1, value - 1] * 5 if type(value) is int else [not value] * 15 if type(value) is bool else []
    )
    owner[key] = rng.choice(ODD_VALUES + nearby)
    return f"{key} = {owner[key]!r:.20}"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_a_file_with_a_changed_value_is_refused_or_makes_a_project_that_works(cast, file, seed):
    rng, parts = random.Random(seed), Parts(file)
    table = rng.choice(list(parts.tables))
    print(table, mutate(rng.choice(parts.tables[table]), rng))
    if lead := accepted(cast, parts.zipped()):
        routes = ["rounds/", "rounds/4/", "gold/", "splits/", "runs/", "releases/", "activity/", "draft/"]
        assert {status for status, _ in figures(lead, routes, every_route=False).values()} == {200}


@pytest.mark.long
def test_a_file_with_changed_bytes_is_refused_or_is_the_same(cast):
    cast.add_labels({"a": {"ana": "pos"}})
    rng, file = random.Random(0), export(cast.lead)
    for _ in range(20):
        content = bytearray(file)
        content[rng.randrange(len(file))] ^= 1 << rng.randrange(8)
        if lead := accepted(cast, bytes(content)):
            assert lead.rows("rounds/1/labels.jsonl") == cast.lead.rows("rounds/1/labels.jsonl")


def test_scores_are_computed_on_the_counted_balance_and_not_on_the_files(make_cast):
    cast = make_cast([{"key": "q", "type": "single_label", "categories": ["spam", "ham"]}])
    cast.add_labels({f"d{n}": {"ana": "spam" if n < 3 else "ham"} for n in range(10)})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    chances = {f"d{n}": (n * 7 % 10 + 0.5) / 10 for n in range(10)}
    rows = [{"id": id, "label": "ham", "scores": {"spam": p, "ham": 1 - p}} for id, p in chances.items()]
    before = cast.lead.post("gold/1/runs/", model="m", predictions=rows)["metrics"]
    parts = Parts(export(cast.lead))
    first, second = parts["goldversion"][0]["balance"]
    first["documents"], second["documents"] = second["documents"], first["documents"]
    lead = bring_in(cast.outsider, parts.zipped())
    assert lead.get(f"runs/{lead.member.project.runs.get().pk}/")["metrics"] == before
