"""A search finds the same before, while and after the worker indexes the documents."""

import subprocess

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from annotation.documents import index
from annotation.documents.folding import first_match, search_form
from annotation.documents.models import IndexProgress, SearchText
from annotation.documents.search import containing
from annotation.jobs.disk import DiskFull, truncate_wal
from annotation.jobs.tasks import inline_jobs
from tests.browser.test_document_list import found
from tests.cast import Cast

TEXTS = {
    "fr": "L’ÉTÉ au cafe\u0301,\nn'est-ce pas",
    "de": "Die Straße nach Łódź und İstanbul",
    "el": "Η ΟΔΌΣ",
    "ru": "Ёлка и Привет",
    "ar": "كَتَبَ الولد",
    "he": "שָׁלוֹם",
    "hi": "किताब",
    "ja": "東京のがっこう",
    "ko": "한국어",
    "odd": 'abcd bcde 100% "so" a_b \\ 🙂🙃',
    "Nº-7": "ﬁne",
}
FINDS = {
    "fr": ["l'ete", "L`été", "CAFÉ, N’EST", "ʼe"],
    "de": ["STRASSE", "lodz", "istanbul", "ß"],
    "el": ["οδος", "οδοσ", "δ"],
    "ru": ["елка", "ПРИВЕТ", "пр"],
    "ar": ["كتب"],
    "he": ["שלום"],
    "hi": ["किता"],
    "ja": ["東京", "京", "がっこ", "か\u3099っ"],
    "ko": ["한국", "한국어"],
    "odd": ["%", "_", "\\", '"so"', "“so”", "🙂🙃", " 🙂🙃", "0% "],
    "Nº-7": ["no-7", "fine"],
    "": ["abcde", "कताब", "かっこ", "하", "a%b", "7 fine", "abcd OR so", "abc*", 'x"'],
}


def test_case_accents_and_apostrophes_are_ignored_in_any_script(cast, make_cast):
    make_cast(slug="other").add_documents(TEXTS)
    cast.add_documents(TEXTS)
    expected = {wanted: id.split() for id, queries in FINDS.items() for wanted in queries}
    assert {wanted: found(cast.lead, q=wanted) for wanted in expected} == expected
    index.create_postgresql_index()
    index.fill_index()
    assert not index.unindexed_batches()
    assert {wanted: found(cast.lead, q=wanted) for wanted in expected} == expected
    assert "<mark>L’ÉTÉ</mark>" in cast.lead.page("documents/?q=l'ete")


@pytest.mark.long
@given(st.text("aÉß '’\n\u0301ﬁ東", max_size=30), st.text("aesfi' 東", min_size=1, max_size=3), st.booleans())
def test_the_marked_passage_holds_the_words(text, wanted, long):
    text = "Çç  " * 1_500 * long + text
    span, words = first_match(text, wanted), search_form(wanted)
    assert bool(span) == bool(words and words in search_form(text))
    if span and text[span[0] : span[1] + 1].isprintable() and not {"ß", "ﬁ"} & set(text):
        assert search_form(text[slice(*span)]) == words


def test_a_half_filled_index_finds_everything_and_is_filled_on(cast, monkeypatch):
    cast.add_documents(6)
    monkeypatch.setattr(index, "MOST_DOCUMENTS", 2)
    writes = [index.insert_values]

    def write_once(*arguments):
        if not writes:
            raise DiskFull
        return writes.pop()(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(index, "insert_values", write_once)
        index.fill_index()
    assert SearchText.objects.count() == 2
    assert found(cast.lead, q="anna") == [f"d{n}" for n in range(6)]
    index.fill_index()
    assert (SearchText.objects.count(), IndexProgress.objects.get().done) == (6, True)
    assert found(cast.lead, q="anna") == [f"d{n}" for n in range(6)]


def test_the_index_is_used(cast):
    cast.add_documents(3)
    index.create_postgresql_index()
    index.fill_index()
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_indexscan = off")
        assert "search_index" in SearchText.objects.filter(text__contains="oslo").explain()
    else:
        plan = containing(cast.project, "oslo").filter(pk__gt=0).order_by("pk").explain()
        assert "search_index" in plan
        assert "annotation_document USING INTEGER PRIMARY KEY (rowid=?)" in plan


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has its index built in.")
def test_a_role_that_may_not_create_the_extension_still_searches(cast, caplog):
    cast.add_documents(2)
    index.fill_index()
    with connection.cursor() as cursor:
        cursor.execute("CREATE ROLE humble; SET LOCAL ROLE humble")
        index.create_postgresql_index()
        cursor.execute("RESET ROLE")
    assert "without an index" in caplog.text
    assert found(cast.lead, q="text 1") == ["d1"]


def test_the_worker_looks_at_no_document_once_all_are_indexed(cast):
    cast.add_documents(2)
    index.fill_index()
    with CaptureQueriesContext(connection) as captured:
        index.fill_index()
    assert len(captured) == 1


@pytest.mark.parametrize("what", ["import", "project"])
def test_deleting_leaves_no_trigram(transactional_db, monkeypatch, what):
    monkeypatch.setattr("annotation.jobs.bulk.PAUSE_SECONDS", 0)
    monkeypatch.setattr(index, "PAGES_PER_MERGE", 1)
    with inline_jobs():
        kept, cast = Cast(slug="kept"), Cast()
        kept.add_documents({f"k{n}": f"{n**7:x} {n**5}" for n in range(2_000)})
        (secret,) = cast.add_documents({"a": "ꙮꙮꙮ"})
        index.fill_index()
        cast.lead.delete(f"imports/{secret.batch_id}/" if what == "import" else "?name=Study")
        index.fill_index()
        assert SearchText.objects.count() == 2_000
        assert found(kept.lead, q=str(1999**5)) == ["k1999"]
    if connection.vendor == "sqlite":
        truncate_wal()
        search = ["grep", "--count", "--text", "ꙮ", connection.settings_dict["NAME"]]
        assert subprocess.run(search, capture_output=True, text=True).stdout == "0\n"
