import pytest

from annotation.accounts.models import Account
from annotation.mail.models import Mail
from annotation.projects.models import Project
from evaluation.erasure import prose
from tests.cast import Person

VOTES = {
    f"d{n}": {"ana": "pos" if n % 3 else "neg", "ben": "pos" if n % 2 else "neg", "kim": "pos"}
    for n in range(12)
}


@pytest.fixture
def operator(db):
    return Person(Account.objects.create(username="oda", is_operator=True))


def erase(cast, name, labels="keep", **more):
    return cast.lead.post("erasures/person/", **{"name": name, "labels": labels, "confirm": name} | more)


def code(refusal):
    return refusal["errors"][0]["code"]


def test_under_a_pseudonym_all_figures_and_releases_stay(cast):
    cast.add_labels(VOTES)
    gold = cast.lead.post("gold/", rounds=[1], strategy="dawid_skene")
    cast.lead.post("releases/", gold=1)
    before = cast.lead.get("rounds/1/agreement/")
    preview = cast.lead.post("erasures/person/preview/", name="ANA")

    result = erase(cast, "ana")

    after = cast.lead.get("rounds/1/agreement/")
    assert (preview["confirm"], preview["pseudonym"], preview["labels"]) == ("ana", result["pseudonym"], 12)
    assert after["alpha"] == before["alpha"]
    assert result["pseudonym"] in str(after["pairs"])
    assert cast.lead.get("gold/1/")["fingerprint"] == gold["fingerprint"]
    assert result["releases"] == []
    assert cast.lead.get("releases/")["count"] == 1
    cast.ana.get("", expect=404)
    assert cast.ana.get("/api/v1/account/")["username"] == "ana"


def test_without_their_labels_agreement_is_new_while_gold_and_decisions_stand(cast):
    cast.add_labels(VOTES)
    cast.expert.post("adjudications/", document="d2", value="neu")
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    cast.lead.post("releases/", gold=1)
    values = [row["label"] for row in cast.lead.rows("gold/1/items.jsonl")]
    expected = cast.lead.get("rounds/1/agreement/?annotators=ben&annotators=kim")["alpha"]

    result = erase(cast, "ana", "delete")

    assert (result["gold_versions"], result["releases"]) == ([1], [1])
    assert cast.lead.get("rounds/1/agreement/")["alpha"]["value"] == expected["value"]
    assert [row["label"] for row in cast.lead.rows("gold/1/items.jsonl")] == values
    assert {len(item.labels) for item in cast.project.gold_versions.get().items.all()} == {2}
    assert cast.lead.get("gold/1/")["labels_erased"]
    assert "have been erased" in cast.lead.page("gold/1/")
    assert cast.lead.get("adjudications/")["results"][0]["state"] == "current"
    assert "Some labels were erased" in cast.lead.post("releases/", gold=1)["methods"]


def test_an_open_round_gives_their_places_to_others(cast):
    cast.add_documents(2)
    cast.open_round(overlap=1)
    first = cast.ana.post("rounds/1/next/")["next"]["id"]
    cast.ana.post("rounds/1/labels/", document=first, answers={"tone": "pos"})

    erase(cast, "ana", "delete")

    for _ in range(2):
        cast.ben.post(
            "rounds/1/labels/",
            document=cast.ben.post("rounds/1/next/")["next"]["id"],
            answers={"tone": "neg"},
        )
    assert [row["annotator"] for row in cast.lead.rows("rounds/1/labels.jsonl")] == ["ben", "ben"]


def test_a_round_that_loses_its_only_annotator_still_opens(cast):
    cast.add_labels({"d0": {"kim": "pos"}})
    erase(cast, "kim", "delete")
    for page in ("", "rounds/", "rounds/1/", "rounds/1/agreement/", "rounds/1/labels/"):
        cast.lead.page(page)


def test_a_name_that_is_also_a_word_can_stay_in_the_guideline(cast):
    cast.add_labels({"d0": {"Rules": "pos", "A": "neg"}})
    assert cast.lead.post("erasures/person/preview/", name="Rules")["revisions"] == [1]

    erase(cast, "Rules", mentions=False)

    assert cast.project.revisions.get().guideline == "# Rules"
    assert not cast.project.members.filter(name="Rules").exists()


def test_deleting_a_round_keeps_what_an_erased_member_has_written(cast):
    second = cast.join("lu", "lead")
    cast.add_labels({"d0": {"lu": "pos"}})
    second.post(
        "revisions/", guideline="New", questions=cast.project.revisions.get().questions_json, summary="x"
    )
    erase(cast, "lu")
    cast.lead.delete("rounds/1/")
    assert cast.project.revisions.count() == 2


def test_refusals_change_nothing(cast):
    assert code(erase(cast, "ana", confirm="ben", expect=400)) == "not_confirmed"
    assert code(erase(cast, "nobody", expect=400)) == "unknown_member"
    assert code(erase(cast, "lea", expect=409)) == "own_account"
    cast.ana.get("")


def test_a_failed_erasure_is_finished_by_a_second_attempt(cast, monkeypatch):
    cast.add_labels(VOTES)
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    with monkeypatch.context() as patch:
        patch.setattr(prose, "redact_prose", None)
        erase(cast, "ana", "delete", expect=500)
    job = cast.project.jobs.get(state="failed")

    cast.lead.post(f"/api/v1/jobs/{job.pk}/retry/")

    result = cast.lead.get(f"/api/v1/jobs/{job.pk}/")["result"]
    assert (result["labels"], result["gold_versions"]) == (12, [1])
    assert not cast.project.members.filter(name="ana").exists()


def test_the_operator_erases_an_account_everywhere_and_names_a_new_lead(make_cast, operator):
    cast, _ = make_cast(), make_cast(slug="other")
    route = "/api/v1/accounts/lea/erasure/"
    assert operator.get(route)["only_lead_of"] == ["study", "other"]
    assert code(operator.post(route, 409, labels="keep", confirm="lea")) == "only_lead"
    assert code(operator.get("/api/v1/accounts/oda/erasure/", 409)) == "own_account"
    cast.lead.get("")

    result = operator.post(route, labels="keep", confirm="lea", new_lead="eve")

    assert len({one["pseudonym"] for one in result["projects"]}) == 2
    assert not Account.objects.filter(username="lea").exists()
    assert Project.objects.count() == 2
    cast.lead.get("", expect=401)
    log = cast.expert.page("activity/")
    assert "was made lead by the operator" in log
    assert "was erased by the operator" in log


def test_whoever_got_a_test_mail_from_an_erased_operator_keeps_their_invitation(cast, operator):
    former = Account.objects.create(username="olf", is_operator=True)
    former.mails.create(kind=Mail.Kind.TEST, address="kim@example.org")
    cast.lead.post("invitations/", role="annotator", note="kim@example.org")

    operator.post("/api/v1/accounts/olf/erasure/", labels="keep", confirm="olf")

    assert [one["note"] for one in cast.lead.get("invitations/")["results"]] == ["kim@example.org"]


def test_mail_to_an_address_that_only_contains_theirs_stays(cast, operator):
    Account.objects.create(username="ann", email="ann@example.org")
    errors = [f"<{address}> is unknown." for address in ("joann@example.org", "ann@example.org.uk")]
    for error in ("Unknown: Ann@example.org.", *errors):
        operator.account.mails.create(kind=Mail.Kind.TEST, error=error)

    operator.post("/api/v1/accounts/ann/erasure/", labels="keep", confirm="ann")

    assert sorted(Mail.objects.values_list("error", flat=True)) == sorted(errors)


def test_the_pages_show_a_preview_and_ask_for_the_name(cast, operator):
    cast.add_labels(VOTES)
    cast.lead.patch("", archived=True)
    chosen = {"name": "kim", "labels": "delete", "mentions": "on"}
    assert "12 in round 1" in cast.lead.submit("erase/person/", **chosen)
    assert "To confirm, type" in cast.lead.submit("erase/person/", **chosen, confirm="no")
    assert "The person is erased" in cast.lead.submit("erase/person/", **chosen, confirm="kim")

    page = f"/accounts/{cast.ana.account.pk}/erase/"
    assert "study" in operator.submit(page, labels="keep")
    assert "The account is erased" in operator.submit(page, labels="keep", confirm="ana")
