import time

import pytest

from annotation.documents.index import fill_index
from annotation.installation.backups import write_backup
from annotation.jobs.models import Job
from annotation.rounds.models import Check
from evaluation.erasure import erasing_documents, leftovers
from tests.cast import ALL_TYPES
from tests.erasure.study import columns_with

POS = {"tone": "pos"}


def erase(cast, *ids, **more):
    confirm = cast.lead.post("erasures/documents/preview/", ids=ids)["confirm"]
    return cast.lead.post("erasures/documents/", ids=ids, confirm=confirm, **more)


def work_through(person, round):
    done = []
    while document := person.post(f"rounds/{round}/next/")["next"]:
        person.post(f"rounds/{round}/labels/", document=document["id"], answers=POS)
        done.append(document["id"])
    return done


def with_gold(cast, count=8):
    cast.add_labels({f"g{n}": {"kim": "pos", "jo": "pos"} for n in range(count)})
    cast.lead.post("gold/", rounds=[1], strategy="majority")


def test_it_is_found_no_more_and_cannot_come_back(cast):
    cast.add_documents({"a": "Secret words", "b": "Other words", "c": "SECRET  words"})
    fill_index()

    assert erase(cast, "a", copies=False)["copies"] == 0

    assert [row["id"] for row in cast.lead.get("documents/?q=words")["results"]] == ["b", "c"]
    assert cast.lead.get("document/?id=a")["text"] == "[erased]"
    assert cast.lead.patch("document/?id=a", 409, withdrawn=False)["errors"][0]["code"] == "erased"
    cast.lead.upload("documents/import/", "id,text\na,Secret words\n", expect=400)


def test_it_does_not_wait_for_itself_while_it_indexes(cast, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    cast.add_documents(2)
    erase(cast, "d0")
    assert (pauses, cast.lead.get("documents/?q=Anna")["count"]) == ([], 1)


def test_an_open_round_is_finished_without_it(cast):
    cast.add_documents(3)
    cast.open_round()
    cast.ana.post("rounds/1/labels/", document="d0", answers=POS)
    cast.ben.post("rounds/1/next/")

    erase(cast, "d0")

    refusal = cast.ben.post("rounds/1/labels/", 409, document="d0", answers=POS, comment="It said…")
    assert refusal["errors"][0]["code"] == "erased"
    assert work_through(cast.ana, 1) == work_through(cast.ben, 1) == ["d1", "d2"]
    progress = cast.lead.get("rounds/1/progress/")
    assert progress["labels"] == progress["wanted"] == 5
    cast.lead.post("rounds/1/annotators/ana/void/", reason="Careless")
    assert not cast.project.rounds.get().places.filter(document__key="d0", filled=False).exists()


def test_practice_passes_over_it(cast):
    with_gold(cast)
    round = cast.open_round(["ana"], 1, practice={"gold": [1]}, sample={"size": 3})
    second = round.gold.get(position=1).document.key

    erase(cast, second)

    assert len(done := work_through(cast.ana, 2)) == 2
    assert second not in done
    assert round.participants.get().passed
    cast.ana.page("work/2/")


def test_it_is_no_hidden_check_any_more(cast):
    with_gold(cast, 2)
    cast.add_documents(4)
    cast.open_round(["ana"], 1, checks={"gold": [1], "share": 0.5}, sample={"source": "unlabelled"})
    cast.ana.post("rounds/2/next/", ahead=2)
    held = Check.objects.first().document.key

    erase(cast, held)

    assert held not in (done := work_through(cast.ana, 2))
    assert len(done) == 5


def test_spans_keep_their_offsets_and_figures(make_cast):
    cast, anna = make_cast([ALL_TYPES[-1]]), [{"start": 14, "end": 18, "category": "person"}]
    cast.add_labels({f"d{n}": {"ana": anna, "ben": anna if n else []} for n in range(4)})
    before = cast.lead.get("rounds/1/agreement/")["alpha_unitizing"]
    erase(cast, "d1")
    assert cast.lead.get("rounds/1/agreement/")["alpha_unitizing"] == before


def test_a_blind_lead_learns_nothing_of_gold_and_a_seal_holds(cast):
    with_gold(cast, 12)
    cast.lead.post("splits/", gold=1, kind="holdout", sealed=True)
    sealed = cast.project.documents.filter(sealed=True).first()
    cast.open_round(["lea"], 1)

    for result in (cast.lead.post("erasures/documents/preview/", ids=[sealed.key]), erase(cast, sealed.key)):
        assert result["gold_versions"] is result["releases"] is None
    cast.lead.post("erasures/documents/preview/", 403, filter={"show": "disputed"})
    cast.lead.get("gold/1/", expect=403)
    assert cast.lead.get(f"document/?id={sealed.key}")["labels"] == []
    rows = cast.modeller.rows("gold/1/items.jsonl")
    assert [row["label"] for row in rows if row["id"] == sealed.key] == [None]


def test_it_names_the_backups_that_hold_the_text(cast, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / "other.zip").write_text("No backup")
    write_backup(tmp_path / "before.zip")
    cast.add_documents(1)
    write_backup(tmp_path / "with-it.zip")
    assert erase(cast, "d0")["backups"]["files"] == ["with-it.zip"]


def test_what_another_job_copies_meanwhile_is_erased_too(cast, monkeypatch):
    (document,) = cast.add_documents({"a": "Xylocarp lives at Quokka Lane"})
    replace_texts = erasing_documents._replace_texts

    def with_a_rival(texts):
        monkeypatch.undo()
        cast.project.prompts.create(digest="x", text=document.text)
        Job.objects.create(
            cancellable=True,
            account=cast.lead.account,
            project=cast.project,
            arguments={"text": document.text},
        )
        replace_texts(texts)

    monkeypatch.setattr(erasing_documents, "_replace_texts", with_a_rival)
    erase(cast, "a")
    assert not columns_with(["xylocarp"])


def test_a_repeated_request_erases_once(cast):
    cast.add_documents(1)
    body, route = {"ids": ["d0"], "confirm": "erase 1 document"}, cast.lead.route("erasures/documents/")
    first, second = (
        cast.lead.client.post(route, body, "application/json", headers={"Idempotency-Key": "k"})
        for _ in range(2)
    )
    assert first.json()["id"] == second.json()["id"]
    assert cast.project.jobs.filter(leftovers.ERASURES).count() == 1


@pytest.mark.parametrize("chosen", [{"ids": "d0\r\nd1\r\n"}, {"filter": "field=source&value=forum"}])
def test_the_page_takes_ids_or_a_search(cast, chosen):
    cast.add_documents(3, lambda id: {"source": "news" if id == "d2" else "forum"})
    assert "Type “erase 2 documents”" in cast.lead.submit("erase/documents/", **chosen)
    assert not cast.project.documents.exclude(erased_at=None).exists()

    page = cast.lead.submit("erase/documents/", **chosen, confirm="Erase 2 documents")

    assert "Erased 2 documents" in page
    assert cast.project.documents.get(erased_at=None).key == "d2"
