import io
import json
import re
import zipfile

import pytest

from evaluation.language_models.models import Completion, Prompt
from tests.cast import ALL_TYPES, TONE
from tests.language_models.setting import USING, label, predicted, tone
from tests.model_server import error

PAGE = "runs/new/language-model/"
FORM = {"server": "local", "server_model": "m", "temperature": 0, "max_tokens": 2048}


def seen(page):
    return re.search(r'name="seen" value="(\w+)"', page)[1]


def test_without_a_server_the_page_says_whom_to_ask(cast):
    assert "Ask the operator" in cast.lead.page(PAGE)


def test_a_lead_reviews_tries_and_starts_and_the_trial_is_not_paid_twice(cast, server):
    cast.add_documents(25)
    form = FORM | {"instructions": "Be\r\nstrict."}
    assert server.url in cast.lead.page(PAGE)
    page = cast.lead.submit(PAGE, **form)
    assert f'<b>25 documents</b> go to <b class="address">{server.url}</b>' in page
    assert "# Rules" in page
    for unseen in (form, form | {"seen": seen(page), "server_model": "dearer"}):
        assert "Nothing was sent" in cast.lead.submit(PAGE, action="start", **unseen)
    assert not server.asked
    page = cast.lead.submit(PAGE, action="try", seen=seen(page), **form)
    assert (page.count("The reply as it came"), len(server.asked)) == (10, 10)
    assert "<b>15 documents</b>" in page
    assert "Be\nstrict.</textarea>" in page
    assert not cast.project.runs.exists()
    page = cast.lead.submit(PAGE, action="start", seen=seen(page), **form)
    assert "Made by a language model" in page
    assert (cast.project.runs.get().model, len(server.asked)) == ("m", 25)
    assert "asked “m” on the server “local” about 25 documents" in cast.lead.page("activity/")
    assert 'value="m"' in cast.lead.page(PAGE)


def test_the_plan_gives_the_prompt_that_is_sent_and_a_trial_measures_the_tokens(cast, server):
    cast.add_documents(110)
    plan = cast.lead.post("runs/plan/", using=USING)
    assert (plan["documents"], plan["replies"], plan["measured"], server.asked) == (110, 0, False, [])
    assert len(cast.lead.post("runs/trial/", using=USING)["replies"]) == 10
    assert (server.asked[0].prompt, server.asked[0].schema) == (plan["prompt"], plan["schema"])
    plan = cast.lead.post("runs/plan/", using=USING)
    assert (plan["replies"], plan["measured"], plan["completion_tokens"]) == (10, True, 700)
    (run,) = label(cast)
    made = cast.lead.get(f"runs/{run['id']}/prompt/")
    assert 0.9 < plan["prompt_tokens"] / (made["prompt_tokens"] * 100 / 110) < 1.1
    assert (made["prompt"], made["model"], made["served_by"]) == (plan["prompt"], "m", ["served-1"])


def test_a_name_that_is_taken_is_refused_before_anything_is_paid(cast, server):
    cast.add_documents(1)
    cast.modeller.post("runs/", model="llm", predictions=[{"id": "d0", "label": "pos"}])
    assert label(cast, 409)["field"] == "model"
    assert not server.asked


def test_trials_and_replies_keep_the_seal_and_blindness(cast, server):
    cast.add_documents(4)
    (run,) = label(cast)
    cast.project.documents.filter(key="d0").update(sealed=True)
    cast.open_round(["lea"], 1, sample={"source": "selection", "ids": ["d1"]})
    assert [one["id"] for one in cast.lead.post("runs/trial/", using=USING)["replies"]] == ["d2", "d3"]
    replies = f"runs/{run['id']}/replies"
    assert [one["id"] for one in cast.lead.get(f"{replies}/")["results"]] == ["d0", "d2", "d3"]
    assert "Text 1" not in cast.lead.page(f"{replies}/")
    cast.lead.get(f"{replies}.csv", 403)
    cast.modeller.get(f"{replies}/", 403)
    cast.open_round(["lea"], 1)
    assert "The reply as it came" not in cast.lead.page(PAGE)


def test_replies_go_with_their_project(cast, operator, server):
    cast.add_documents(2)
    operator.patch("/api/v1/model-servers/local/", projects=["study"])
    label(cast)
    cast.lead.submit("settings/delete/", name="Study")
    assert not Prompt.objects.exists()
    assert not Completion.objects.exists()
    assert operator.get("/api/v1/model-servers/")["results"][0]["projects"] == []


@pytest.mark.parametrize("questions", [[TONE], ALL_TYPES[:2]])
def test_a_release_describes_the_run_without_its_address_or_a_withdrawn_example(make_cast, server, questions):
    cast = make_cast(questions)
    cast.add_documents(4)
    cast.lead.upload("gold/import/", "id,label\nd0,pos\nd1,neg\n", question="tone")
    server.answer = lambda asked: tone(asked) if asked.number else "No."
    (first,) = label(cast, question="tone", using={"instructions": "Be strict."})
    example = {"key": "pos", "examples": [{"text": "Text 3 about Anna in Oslo.", "document": "d3"}]}
    cast.lead.post("revisions/", questions=[TONE | {"categories": [example, "neg"]}], summary="An example")
    (second,) = label(cast)
    assert "gave the answer for 1 document" in cast.lead.page(f"runs/{second['id']}/")
    cast.project.documents.filter(key="d3").update(withdrawn_at=cast.project.created_at)
    cast.lead.post("releases/")
    release = zipfile.ZipFile(io.BytesIO(cast.lead.download("releases/1.zip")))
    one, two = (json.loads(release.read(f"language_models/run_{run['id']}.json")) for run in (first, second))
    assert (one["model"], one["abstentions"], two["prompt"]) == ("m", {"not_json": 1}, None)
    assert "Be strict." in one["prompt"]
    assert server.url not in str(one)
    assert "| 4 | The reply isn’t a JSON object: 1 |" in release.read("README.md").decode()


def test_a_retry_sends_nothing_that_was_not_reviewed(cast, server):
    cast.add_documents(5, lambda id: {"author": "Quine"})
    cast.lead.patch("document/?id=d2", withdrawn=True)
    server.answer = lambda asked: error(401)
    label(cast, 502), label(cast, 502)
    first, second = (f"/api/v1/jobs/{job.pk}/retry/" for job in cast.project.jobs.filter(state="failed"))
    server.answer = tone
    cast.add_documents({"later": "Imported since"})
    cast.lead.patch("document/?id=d2", withdrawn=False)

    cast.lead.put("documents/context/", fields=["author"])
    assert cast.lead.post(first, 409)["errors"][0]["code"] == "not_reviewed"
    cast.lead.put("documents/context/", fields=[])

    assert sorted(predicted(cast, cast.lead.post(second)["runs"][0])) == ["d0", "d1", "d3", "d4"]


def test_the_plan_tells_of_what_goes_beside_the_texts(cast, server):
    cast.add_documents(4, lambda id: {"author": "Quine"})
    label(cast)

    def planned():
        plan = cast.lead.post("runs/plan/", using=USING)
        return plan["replies"], plan["passages_around"]

    assert planned() == (4, 0)
    cast.lead.put("documents/context/", fields=["author"])
    assert planned() == (0, 0)
    cast.lead.put("documents/context/", fields=[])
    cast.lead.put("documents/passages/", around=2)
    assert planned() == (0, 2)
    assert "Up to 2 passages on either side" in cast.lead.submit(PAGE, **FORM)


def test_a_trial_keeps_its_other_documents_when_one_goes(cast, server):
    cast.add_documents(40)

    def tried():
        return {one["id"] for one in cast.lead.post("runs/trial/", using=USING)["replies"]}

    before = tried()
    cast.lead.patch(f"document/?id={min(before)}", withdrawn=True)
    assert before - tried() == {min(before)}


def test_the_examples_in_its_prompt_are_no_agreement_with_people(cast, server):
    cast.add_documents(6)
    cast.add_labels({f"d{n}": {"ana": "pos", "ben": "pos"} for n in range(6)})
    cast.lead.post("draft/examples/", document="d0", category="pos")

    def counted(name):
        (run,) = label(cast, model=name)
        found = cast.lead.get(f"rounds/1/agreement/model/?run={run['id']}")
        noted = "as an example" in str(cast.project.runs.get(pk=run["id"]).notes)
        return found["documents"], found["examples"], found["unpredicted"], noted

    assert counted("before") == (6, 0, 0, False)
    cast.lead.post("draft/publish/", summary="An example")
    assert counted("after") == (5, 1, 0, True)
