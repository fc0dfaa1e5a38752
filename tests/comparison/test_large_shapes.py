"""Work that isn't repeated, and answers that stay small, with many models, categories or characters."""

from contextvars import ContextVar
from unittest.mock import patch

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluation.comparison import tasks
from evaluation.reports.models import StoredReport
from evaluation.runs.stored_predictions import RunPredictions
from evaluation.scoring.performance.comparer import ModelComparer
from tests.cast import Cast
from tests.runs.factories import import_gold, predictions, tones

BOARD = "gold/1/leaderboard/"


@pytest.fixture
def upload(cast):
    import_gold(cast, gold := tones())

    def upload(model, wrong, **fields):
        return cast.lead.post("gold/1/runs/", model=model, predictions=predictions(gold, wrong), **fields)

    return upload


def without_a_worker(function, *args):
    """The jobs that it starts stay queued."""
    with patch("annotation.jobs.tasks._inline", ContextVar("inline", default=False)):
        return function(*args)


def calls_of(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **more: calls.append(args) or original(*args, **more))
    return calls


def test_one_more_model_costs_only_its_own_tests_and_gives_the_figures_of_a_fresh_start(
    cast, upload, monkeypatch
):
    for model, wrong, seed in [("a", 3, None), ("b", 9, None), ("seeded", 12, 1), ("seeded", 15, 2)]:
        upload(model, wrong, seed=seed)
    cast.lead.get(BOARD)
    upload("b", 6)
    tests, gaps, scores = (
        calls_of(monkeypatch, ModelComparer, name)
        for name in ("default_p", "default_difference", "model_score")
    )
    entries = cast.lead.get(BOARD)["entries"]
    assert [call[1:] for call in tests] == [("a", "b"), ("b", "seeded"), ("b", "")]
    assert (len(gaps), len(scores)) == (1, 0)
    StoredReport.objects.all().delete()
    assert cast.lead.get(BOARD)["entries"] == entries


def test_the_ranking_alone_reads_no_predictions_and_no_more_queries_for_more_models(
    cast, upload, monkeypatch
):
    counts, loads = [], calls_of(monkeypatch, RunPredictions, "load")
    for models in ("a", "bcd"):
        runs = [upload(model, ord(model) - 90) for model in models]
        StoredReport.objects.all().delete()
        with CaptureQueriesContext(connection) as queries:
            board = cast.lead.get(BOARD + "?tests=false")
        counts.append(len(queries))
    assert counts[1] <= counts[0]
    assert not loads
    assert not board["tested"]
    assert board["entries"][3]["score"] == runs[-1]["metrics"]["macro_f1"]
    assert [row["score"] for row in cast.lead.get(BOARD)["entries"]] == [
        row["score"] for row in board["entries"]
    ]


def test_the_page_shows_the_ranking_while_the_tests_run(cast, upload):
    upload("early", 3)
    cast.lead.get(BOARD + "?tests=false")
    page = without_a_worker(cast.lead.page, "models/")
    assert "early reaches" in page
    assert "Testing…" in page
    assert "significantly" not in page
    cast.lead.get(BOARD)
    assert "Testing…" not in cast.lead.page("models/")


def test_a_run_that_comes_between_the_ranking_and_the_tests_is_ranked_too(cast, upload, monkeypatch):
    upload("first", 9)
    result = type(tasks.ranking).result
    monkeypatch.setattr(
        type(tasks.ranking), "result", lambda *args, **more: (result(*args, **more), upload("late", 3))[0]
    )
    assert [row["model"] for row in cast.lead.get(BOARD)["entries"]] == ["late", "first", "Majority class"]


def test_abstentions_are_counted_beside_the_score(cast, upload):
    rows = [row | {"label": None} if n < 6 else row for n, row in enumerate(predictions(tones()))]
    run = cast.lead.post("runs/", model="shy", predictions=rows)["runs"][0]["id"]
    cast.lead.post(f"runs/{run}/score-again/", gold=1)
    shy, baseline = cast.lead.get(BOARD)["entries"]
    [one] = shy["abstentions"]
    assert (shy["abstained"], baseline["abstained"]) == (6, 0)
    assert (one["run"], one["documents"], one["on_answered"]["value"]) == (run, 60, 1)
    assert "6 abstentions" in cast.lead.page("models/")


def test_a_large_confusion_matrix_comes_as_its_cells(cast):
    keys = [f"c{n}" for n in range(301)]
    cast = Cast([{"key": "q", "type": "single_label", "categories": keys}], "many")
    import_gold(cast, {"d0": "c0", "d1": "c300"})
    rows = [{"id": key, "label": "c0"} for key in ("d0", "d1")]
    matrix = cast.lead.post("gold/1/runs/", model="m", predictions=rows)["confusion"]
    assert matrix == {"categories": keys, "columns": keys, "cells": [[0, 0, 1], [300, 0, 1]]}


def test_the_list_of_jobs_leaves_out_the_largest_results(cast, upload, monkeypatch):
    run = upload("m", 3)
    assert cast.lead.get("/api/v1/jobs/")["results"][0]["result"] == run
    monkeypatch.setattr("annotation.jobs.queries.RESULTS_IN_A_LIST", 2_000)
    large, small = cast.lead.get("/api/v1/jobs/")["results"]
    assert (large["result"], large["result_left_out"]) == (None, True)
    assert (small["result"]["number"], small["result_left_out"]) == (1, False)
    assert cast.lead.get(f"/api/v1/jobs/{large['id']}/")["result"] == run


def test_a_distribution_lists_the_first_200_answers(cast):
    keys = [f"c{n}" for n in range(201)]
    cast = Cast([{"key": "q", "type": "single_label", "categories": keys}], "many")
    import_gold(cast, {key: key for key in keys})
    assert "the first 200 of 201 answers" in cast.lead.page("gold/1/")


def test_long_texts_come_a_few_at_a_time(cast):
    cast.add_documents({f"d{n}": "word " * 40_000 for n in range(5)})
    cast.add_labels({f"d{n}": {"ana": "pos", "ben": "neg", "cy": "pos"} for n in range(5)})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    run = cast.lead.post("gold/1/runs/", model="m", predictions=predictions(tones(5)))["id"]
    for path in ("disputes/", f"runs/{run}/documents/"):
        page = cast.lead.get(path)
        assert (page["count"], len(page["results"])) == (5, 2)
        assert page["next"].endswith("?page=2&page_size=2")
        assert len(cast.lead.get(path + "?page_size=100")["results"]) == 5


@pytest.mark.long
def test_pages_with_2000_defined_categories_and_the_schema_stay_under_a_megabyte(cast):
    categories = [{"key": f"{n:040}", "definition": f"{n:0100}"} for n in range(2_000)]
    cast = Cast([{"key": "q", "type": "spans", "categories": categories}], "many")
    cast.add_labels({"d": {"ana": [{"start": 0, "end": 4, "category": f"{0:040}"}], "ben": []}})
    assert len(cast.expert.page(f"adjudication/{cast.project.documents.get().pk}/?question=q")) < 10**6
    cast.lead.post("rounds/", annotators=["ana"], overlap=1)
    assert len(cast.lead.page("guideline/edit/")) < 10**6
    assert len(cast.ana.page("work/2/")) < 10**6
    assert len(cast.lead.download("/api/v1/schema/?format=json")) < 10**6
