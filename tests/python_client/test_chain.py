"""A lead's work, from a new project to a release."""

import hashlib
from datetime import UTC, datetime
from zipfile import ZipFile

import pandas as pd
import pytest

from annotation.accounts.models import Account
from goldsmith_client import Conflict, Forbidden, Goldsmith, Invalid, NotFound, Unauthorized
from tests.cast import ALL_TYPES, PREFERENCE, TONE, Person
from tests.crowd.people import Visitor
from tests.language_models.setting import tone
from tests.model_server import FakeServer
from tests.python_client.adapters import URL, project_of, token_of
from tests.quality.test_alerts import careless_ben
from tests.quality.test_alerts import work as simulate_work

pytestmark = pytest.mark.usefixtures("adapter")

TRUTH = {f"d{n}": ["pos", "neg"][n % 2] for n in range(40)}


@pytest.fixture
def project(cast):
    cast.add_documents(40, lambda id: {"year": "2023" if len(id) == 2 else "2024"})
    return project_of(cast.lead)


@pytest.fixture
def pilot(project):
    """Two people, who differ on d0."""
    rows = [{"id": id, "annotator": name, "tone": label} for id, label in TRUTH.items() for name in "AB"]
    rows[0]["tone"] = "neu"
    return project.import_labels(rows, name="Pilot")


@pytest.fixture
def operator(cast):
    return Goldsmith(URL, token_of(Person(Account.objects.create(username="oda", is_operator=True))))


def test_projects_and_their_people(cast, as_lead):
    with Goldsmith() as goldsmith:
        project = goldsmith.create_project("Other", TONE, guideline="# One", target=0.7)
        assert goldsmith.create_project("Other", TONE).slug != project.slug
        assert (goldsmith.account().username, len(goldsmith.projects())) == ("lea", 3)
        assert project.update(target=None).target is None

        revision = project.revise("Shorter", guideline="# Two")
        assert (revision.number, project.revision, project.guideline(1).guideline) == (2, 2, "# One")
        assert revision.questions == project.guideline(1).questions
        assert (len(revision.codebook()), revision.changes().changes) == (3, [])
        assert str(project.revisions()["created_at"].dt.tz) == "UTC"

        project.add_member("ana", "annotator")
        assert project.set_role("ana", "expert").role == "expert"
        project.remove_member("ana")
        assert "ana" not in set(project.members().dropna(subset="role")["username"])
        invitation = project.invite("modeller", note="Mo")
        assert invitation.url.startswith(URL)
        assert project.invitations()["note"].tolist() == ["Mo"]
        project.revoke_invitation(invitation.id)
        with pytest.raises(Conflict) as refusal:
            project.invite("modeller", email="mo@example.org")
        assert list(refusal.value.codes) == ["mail_off"]
        assert project.invitations()["id"].empty
        assert len(project.activity()) > 3

        with pytest.raises(Invalid):
            project.delete(name="Wrong")
        project.delete(name="Other")
        with pytest.raises(NotFound):
            project.refresh()
    with pytest.raises(Unauthorized):
        Goldsmith(token="wrong").projects()
    with pytest.raises(Forbidden):
        project_of(cast.ana).documents()


def test_a_round_at_the_desk(cast, project):
    sample = {"source": "selection", "ids": project.documents()["id"].head(2)}
    assert project.preview_round(["ana", "ben"], overlap=2, sample=sample).labels == 4
    round = project.open_round(["ana", "ben"], overlap=2, sample=sample).update(name="First")
    assert round.add_annotator("eve").remove_annotator("eve").annotators == ["ana", "ben"]
    assert round.labels()["tone"].empty
    while document := cast.ana.post("rounds/1/next/")["next"]:
        cast.ana.post("rounds/1/labels/", document=document["id"], answers={"tone": "pos"})
    assert round.progress().query("present").set_index("annotator")["labels"].to_dict() == {
        "ana": 2,
        "ben": 0,
    }
    assert round.send_back("d0", "ana", "Look again").state == "waiting"

    cast.ana.post("threads/", text="What is neutral?", round=1)
    [thread] = project.threads("waiting")["id"]
    project.reply(thread, "Neither.")
    assert project.resolve(thread).state == "resolved"

    assert round.void("ana", reason="Rushed", since=datetime(2020, 1, 1, tzinfo=UTC)).labels == 2
    history = round.labels(history=True, comments=True)
    assert (set(history["state"]), history["saved_at"].dt.year.min() > 2020) == ({"void"}, True)
    round.unvoid("ana")
    assert (round.close().state, round.reopen().state) == ("closed", "open")
    round.close().delete()
    assert project.rounds()["number"].empty

    project.set_context("year")
    project.withdraw_document("d1")
    assert (project.document("d1").withdrawn, len(project.documents(show="withdrawn"))) == (True, 1)


def test_a_crowd_from_its_link_to_its_payment(project):
    gold = project.import_gold(pd.Series(TRUTH).head(20))
    practice = project.open_practice(gold=gold, crowd=True, sample={"size": 3})
    work = project.open_round(crowd=True, overlap=2, requires=practice, checks={"gold": [gold], "share": 0.5})
    link = work.invite_crowd(consent="May we?", most_participants=5, documents_each=4, completion_code="DONE")
    assert "PROLIFIC_PID" in link.prolific_url
    assert link.payments()["status"].empty
    assert work.quality().query("score < 0.5").empty

    visitor = Visitor(link.url, "007").agree()
    for _ in ("practice", "work"):
        visitor.label(answer=lambda id: {"tone": TRUTH[id]})
    visitor.go_on()
    [payment] = work.crowd_link().update(most_participants=6).close().payments().itertuples()
    assert (payment.prolific_pid, payment.status, payment.code) == ("007", "completed", "DONE")
    assert payment.finished_at >= payment.consented_at
    assert (practice.quality()["passed"].tolist(), work.quality()["score"].tolist()) == ([True], [1])
    assert link.return_link(payment.annotator).startswith(URL)
    assert link.refresh().open is False


def test_an_alert_is_dismissed_and_an_estimate_released(cast):
    simulate_work(cast, careless_ben(seconds=0.5), team=["ana", "ben"], overlap=2)
    project = project_of(cast.lead)
    round = project.round(1)
    (alert,) = round.quality().set_index("annotator").loc["ben", "alerts"]
    round.dismiss_alert("ben", alert)
    assert "Rushing" not in cast.lead.page("alerts/")

    gold = project.build_gold(round, strategy="majority")
    with ZipFile(project.pack_release(gold, corpus={"rounds": [round]}).download()) as archive:
        assert pd.read_csv(archive.open("corpus/estimate.csv"))["estimate"].sum() == pytest.approx(1)


@pytest.mark.long
def test_agreement_and_decisions(cast, project, pilot):
    agreement = pilot.agreement(annotators=["A", "B"])
    expected = cast.lead.get("rounds/1/agreement/")["alpha"]
    assert agreement.alpha.value == agreement.to_frame().loc["alpha", "value"] == expected["value"]
    assert agreement.pairs[["a", "b"]].to_numpy().tolist() == [["A", "B"]]
    assert project.agreement()["alpha_low"].tolist() == [expected["low"]]
    assert pilot.agreement_by_question()["agreement"].tolist() == [expected["value"]]
    assert pilot.agreement_by_field("year")["value"].tolist() == ["2023", "2024"]
    assert set(pilot.agreement_by_annotator()["annotator"]) == {"A", "B"}
    assert set(pilot.disagreements()["value"]) == {"neu", "pos"}

    assert project.disputes(rounds=pilot)["id"].tolist() == ["d0"]
    project.undo_adjudication(project.adjudicate("d0", discard=True, reason="Unclear").id)
    assert project.preview_gold(pilot).set_index("strategy").loc["expert", "unresolved"] == 1
    first = project.build_gold(pilot, strategy="expert")
    project.adjudicate("d0", "pos", rounds=pilot)
    assert (project.disputes()["id"].empty, set(project.adjudications()["state"])) == (
        True,
        {"current", "undone"},
    )
    assert project.build_gold([pilot], strategy="expert").changes(first).added == ["d0"]
    assert (project.gold().number, project.gold_versions()["size"].tolist()) == (2, [40, 39])
    assert pilot.add_labels([{"id": "d0", "annotator": "C", "tone": "pos"}]).labels == 1
    assert pilot.annotators == ["A", "B", "C"]
    with pytest.raises(Conflict):
        pilot.delete()


@pytest.mark.long
def test_models_the_corpus_and_a_release(cast, project, pilot, tmp_path):
    gold = project.build_gold(pilot, strategy="majority")
    split = project.draw_split(gold, dev=0.3, test=0.2, sealed=True)
    dev = gold.documents(split=split, part="dev")
    run = gold.submit(dev.assign(label="pos"), model="optimist", split=split, part="dev")
    assert run.to_frame().loc["accuracy", "value"] == pytest.approx(1 - len(run.errors()) / run.documents)
    assert set(run.errors()["gold"]) == {"neg"}
    assert not any(table.empty for table in (run.categories(), run.confusion_matrix(), run.breakdown("year")))
    assert "uninformative" in run.alt_test()

    learner = gold.train_learner("words")
    assert (learner.documents, learner.to_frame().empty) == (40, True)
    assert "documents" in learner.learning_curve()
    scored = learner.score(gold, split=split, part="dev")
    assert project.run(learner, gold=gold, split=split, part="dev").metrics == scored.metrics
    board = gold.leaderboard(split=split, part="dev", metric="accuracy")
    assert board.set_index("model").loc["optimist", "score"] == run.metrics["accuracy"].value
    assert (board.attrs["metric"], len(board)) == ("accuracy", 3)
    assert "optimist" in gold.compare("optimist", "words", split=split, part="dev").sentence
    assert set(gold.human_baseline(split=split, part="dev")["model"]) == {"optimist", "words"}
    assert run.withdraw().withdrawn
    assert project.runs(model="optimist")["accuracy"].tolist() == [run.metrics["accuracy"].value]
    assert gold.score_all_runs().scored == []
    assert len(pilot.agreement(run=learner).model_pairs) == 2

    estimate = project.corpus_estimate(pilot, run=learner, field="year", assume_random=True)
    assert estimate.to_frame().set_index("category").loc["neg", "share"] == estimate.shares["neg"].value
    assert estimate.by_group().groupby("group")["share"].sum().tolist() == pytest.approx([1, 1])
    assert len(project.labelled_corpus(pilot, run=learner, assume_random=True)) == 40

    release = project.pack_release(gold, split=split)
    assert hashlib.sha256(project.release(1).download().read_bytes()).hexdigest() == release.sha256
    assert (tmp_path / "release-1.zip").exists()
    release.delete()
    assert project.releases()["number"].empty
    assert (project.split(1).unseal().sealed, len(project.splits())) == (False, 1)
    assert gold.hand_out().handed_out_at <= datetime.now(UTC)


def test_several_questions_at_once(make_cast):
    project = project_of(make_cast([TONE, ALL_TYPES[3]]).lead)
    rows = [{"text": f"Text {n}", "annotator": "A", "tone": "pos", "heat": n} for n in range(6)]
    round = project.import_labels(rows)
    with pytest.raises(NotFound):
        project.gold()
    versions = project.build_all_gold(round, strategy="majority")
    with pytest.raises(ValueError, match="heat, tone"):
        project.gold()
    assert project.gold(question="heat").number == versions["heat"].number
    predictions = project.documents_to_predict().assign(tone="pos", heat=2)
    runs = project.submit(predictions, model="m", versions=versions.values())
    assert [run.question for run in runs] == ["tone", "heat"]
    assert set(project.leaderboard()["question"]) == {"tone", "heat"}
    assert project.corpus_estimate(round, question="heat", assume_random=True).to_frame()["mean"][0] == 2.5


def test_a_ranking(make_cast):
    project = project_of(make_cast([PREFERENCE]).lead)
    project.import_replies(
        [{"prompt": f"Q{n}", "model": m, "reply": m * n} for n in range(1, 7) for m in "xy"]
    )
    pairs = project.documents()
    votes = pairs[["id"]].assign(annotator="A", better=pairs["model_a"].map({"x": "a", "y": "b"}))
    ranking = project.import_labels(votes).ranking()
    assert ranking.to_frame()[["name", "wins"]].to_numpy().tolist() == [["x", 6], ["y", 0]]
    assert "rating_low" in ranking._repr_html_()


def test_a_language_model(project, operator):
    sample = {"source": "selection", "ids": ["d0", "d1"]}
    with FakeServer(tone) as server:
        operator.add_model_server("local", server.url, key="sk-1")
        assert project.model_servers()["name"].tolist() == ["local"]
        plan = project.plan_language_model("local", "m", sample=sample, instructions="Be brief.")
        assert (plan.documents, "Be brief." in plan.prompt, server.asked) == (2, True, [])
        assert len(project.try_language_model("local", "m", sample=sample)) == 2
        [run] = project.run_language_model("local", "m", name="Mine", sample=sample)
    assert (run.model, run.predictions()["label"].tolist(), len(run.replies())) == ("Mine", ["pos", "neg"], 2)


def test_moving_a_project(project, pilot, as_lead):
    file = project.export()
    copy = Goldsmith().import_project(file, slug="copy", as_exporter=True)
    assert (file.name, copy.slug) == ("study.goldsmith.zip", "copy")
    pd.testing.assert_frame_equal(copy.round(1).labels(), pilot.labels())


def test_erasing(project, pilot, operator):
    project.erase_person("A", labels="delete", confirm=project.preview_erasing_person("A").confirm)
    assert set(pilot.labels()["annotator"]) == {"B"}
    project.erase_documents("d1", confirm=project.preview_erasing_documents("d1").confirm)
    assert "Anna" not in project.document("d1").text
    operator.erase_account("ben", labels="keep", confirm=operator.preview_erasing_account("ben").confirm)
    assert "ben" not in set(project.members()["name"])


def test_a_job_can_be_found_again(project, as_lead):
    goldsmith = Goldsmith()
    project.import_documents([{"id": "new", "text": "New"}])
    with pytest.raises(Invalid):
        project.import_documents([{"id": "new", "text": "Another"}])
    jobs = goldsmith.jobs().set_index("state")["id"]
    assert goldsmith.job(jobs["done"]).wait().created == 1
    failed = goldsmith.job(jobs["failed"])
    with pytest.raises(Invalid):
        failed.wait()
    for action in (failed.cancel, failed.retry):
        with pytest.raises(Conflict):
            action()
