import threading
import time
from email.utils import formatdate

import pytest

from annotation.jobs import attempts
from annotation.jobs.models import Job
from evaluation.language_models import asking, client
from evaluation.language_models.models import Completion, ModelServer
from tests.language_models.setting import SERVER, USING, label, predicted, reasons, tone
from tests.model_server import FakeServer, Response, completion, error


def test_what_cannot_be_read_is_an_abstention_with_its_reason_and_counts_as_wrong(cast, server):
    cast.add_documents(16)
    whole = '{"tone": "pos"}'
    troubles = [
        ("length", lambda asked: completion(asked, whole, "length")),
        ("not_json", lambda asked: f"I would say {whole}, or else neg."),
        ("not_json", lambda asked: "<script>alert(1)</script>\0\ud800"),
        ("not_json", lambda asked: "[" * 100_000),
        ("refused", lambda asked: completion(asked, None, refusal="I can't help with that.")),
        ("refused", lambda asked: completion(asked, whole, "content_filter")),
        ("prompt_cut", lambda asked: completion(asked, whole, read=0.5)),
        ("rejected", lambda asked: error(400, "The request exceeds the available context size")),
        ("failed", lambda asked: error(500)),
        ("failed", lambda asked: Response(200, b"<html>")),
        ("failed", lambda asked: "x" * 3_000_000),
        ("unanswered", lambda asked: {"mood": "pos"}),
        ("invalid", lambda asked: {"tone": "great"}),
        ("invalid", lambda asked: {"tone": ["pos", "neg"]}),
        (None, lambda asked: '<think>{"tone": "neg"}</think>\n```json\n{"tone": "POS"}\n```'),
        (None, lambda asked: whole),
    ]
    server.answer = lambda asked: troubles[asked.number][1](asked)
    (run,) = label(cast)
    expected = {f"d{n}": reason for n, (reason, _) in enumerate(troubles) if reason}
    assert reasons(cast, run) == expected
    assert predicted(cast, run) == dict.fromkeys(expected) | {"d14": "pos", "d15": "pos"}
    assert cast.lead.get(f"runs/{run['id']}/prompt/")["abstentions"]["not_json"] == 3
    assert "The model refused: 2 documents" in cast.lead.page(f"runs/{run['id']}/")
    assert "&lt;script&gt;alert" in cast.lead.page(f"runs/{run['id']}/replies/?abstained=true")
    cast.lead.upload("gold/import/", "id,label\n" + "".join(f"d{n},pos\n" for n in range(16)))
    score = cast.lead.post(f"runs/{run['id']}/score-again/", gold=1)
    assert (score["metrics"]["accuracy"]["value"], score["abstained"]) == (2 / 16, 14)

    # Only the server's own faults are asked again, and the first run keeps its replies.
    server.asked.clear()
    server.answer = tone
    (again,) = label(cast)
    assert sorted(asked.number for asked in server.asked) == [6, 7, 8, 9, 10]
    assert (again["abstained"], reasons(cast, run)) == (9, expected)


@pytest.mark.long
@pytest.mark.parametrize("status", [408, 409, 429, 500, 503])
def test_a_passing_error_is_tried_again_after_the_time_that_the_server_asks_for(cast, server, status):
    cast.add_documents(1)
    times = []

    def answer(asked):
        times.append(time.monotonic())
        return error(status, headers={"Retry-After": "0.1"}) if len(times) == 1 else tone(asked)

    server.answer = answer
    assert label(cast)[0]["abstained"] == 0
    assert times[1] - times[0] >= 0.09


def test_retry_after_may_be_a_date_or_nonsense():
    assert 3000 < client.retry_after({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) <= 3600
    assert [client.retry_after({"retry-after": value}) for value in ("soon", "nan", "")] == [0, 0, 0]


@pytest.mark.long
@pytest.mark.parametrize(
    ("response", "code", "requests"),
    [
        (error(401), "key_refused", 1),
        (error(404, "model 'm' not found"), "no_such_model", 1),
        (error(429, code="insufficient_quota"), "no_credit", 1),
        (error(429, headers={"Retry-After": "86400"}), "server_busy", 1),
        (error(503), "server_busy", client.TRIES),
        (None, "server_down", client.TRIES),
        (Response(200, b"{", {"Content-Length": 99}), "server_down", client.TRIES),
        (error(500), "server_failed", client.TRIES * asking.MOST_FAILURES_IN_A_ROW),
    ],
)
def test_a_job_stops_at_what_would_befall_every_document_and_goes_on_later(
    cast, operator, server, response, code, requests
):
    cast.add_documents(10)
    operator.patch(SERVER, parallel=1)
    server.answer = lambda asked: tone(asked) if asked.number < 3 else response
    problem = label(cast, 502)
    assert (problem["code"], len(server.asked)) == (code, 3 + requests)
    assert "goes on from the 3 replies so far" in problem["message"]
    assert not cast.project.runs.exists()
    server.answer = tone
    cast.lead.submit(Job.objects.get().get_absolute_url())
    assert (cast.project.runs.get().answered, len(server.asked)) == (10, 10 + requests)


def test_a_server_that_was_never_there_is_given_up_soon(cast, server):
    cast.add_documents(3)
    closed = FakeServer(tone)
    closed.server_close()
    ModelServer.objects.update(url=closed.url)
    assert label(cast, 502)["code"] == "server_down"


def test_a_model_that_never_answers_is_stopped_early_but_can_be_made_to_go_on(cast, operator, server):
    cast.add_documents(30)
    operator.patch(SERVER, parallel=1)
    server.answer = lambda asked: "Hm." if asked.number < 25 else tone(asked)
    assert label(cast, 502)["code"] == "no_answers"
    assert len(server.asked) == asking.MOST_UNREADABLE_AT_FIRST
    assert (label(cast)[0]["abstained"], len(server.asked)) == (25, 30)


def test_no_run_is_made_if_the_server_rejects_everything(cast, server):
    cast.add_documents(2)
    server.answer = lambda asked: error(400, "No chat template")
    assert "No chat template" in label(cast, 502)["message"]


def test_parameters_that_a_server_does_not_support_are_left_out_and_recorded(cast, server):
    cast.add_documents(8)
    refusals = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
        "response_format": "This response_format type is unavailable now",
    }
    server.answer = lambda asked: next(
        (error(400, words) for name, words in refusals.items() if name in asked.body), tone(asked)
    )
    (run,) = label(cast, using={"max_tokens": 50})
    assert (server.asked[0].body["max_tokens"], run["abstained"]) == (50, 0)
    assert "max_completion_tokens" not in server.asked[0].body
    assert sum(set(one.body) == {"model", "messages", "max_completion_tokens"} for one in server.asked) == 8
    assert cast.lead.get(f"runs/{run['id']}/prompt/")["refused"] == sorted(refusals)
    assert "used its own" in cast.lead.page(f"runs/{run['id']}/")


def test_a_server_that_counts_no_tokens_is_noted(cast, server):
    cast.add_documents(1)
    server.answer = lambda asked: completion(asked, '{"tone": "pos"}', read=0)
    made = cast.lead.post("runs/", model="llm", using=USING)
    assert made["runs"][0]["abstained"] == 0
    assert "counted no tokens" in made["notes"][0]


def test_requests_run_side_by_side_up_to_the_limit(cast, server):
    cast.add_documents(12)
    together, places, crowded = threading.Barrier(4), threading.Semaphore(4), []

    def answer(asked):
        crowded.append(not places.acquire(blocking=False))
        together.wait(60)
        places.release()
        return tone(asked)

    server.answer = answer
    assert (label(cast)[0]["abstained"], any(crowded)) == (0, False)


def test_a_cancelled_job_keeps_the_replies_under_way_and_pays_for_none_twice(cast, server, monkeypatch):
    cast.add_documents(40)
    progress = attempts.Attempt.progress

    def cancel_on_the_way(attempt, share, message=None):
        if share > 0.25 and not attempt.superseded:
            cast.lead.post(f"/api/v1/jobs/{attempt.job.pk}/cancel/")
            attempt.store_heartbeat()
        progress(attempt, share, message)

    with monkeypatch.context() as patch:
        patch.setattr(attempts.Attempt, "progress", cancel_on_the_way)
        assert label(cast, 409)["code"] == "cancelled"
    assert 10 < Completion.objects.count() == len(server.asked) <= 14
    assert (label(cast, model="another name")[0]["documents"], len(server.asked)) == (40, 40)


def test_a_job_sends_no_more_once_its_server_is_removed(cast, operator, server, monkeypatch):
    cast.add_documents(40)
    monkeypatch.setattr(asking, "CHECKING_SECONDS", 0)
    monkeypatch.setattr(
        attempts.Attempt, "progress", lambda _, share, *said: share and ModelServer.objects.all().delete()
    )
    assert label(cast, 400)["code"] == "unknown_server"
    assert len(server.asked) <= 4
