import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.jobs.tasks import inline_jobs
from tests.cast import ALL_TYPES, Cast
from tests.runs.factories import ANNA, KEYS, import_gold, predictions, tones, voted_gold


@pytest.fixture
def run(cast):
    rows = predictions(voted_gold(cast), 9, scores=True)
    return f"runs/{cast.lead.post('gold/1/runs/', model='<b>m</b>', predictions=rows)['id']}/"


def test_errors_come_by_confidence_and_a_cell_opens_its_documents(cast, run):
    errors = cast.modeller.get(f"{run}documents/?show=errors")["results"]
    assert [row["id"] for row in errors] == [f"d{n}" for n in range(8, -1, -1)]
    assert [row["id"] for row in cast.lead.rows(f"{run}documents.jsonl?row=0&column=2")] == ["d6", "d3", "d0"]
    assert b"| pos | 30 | 30 | 0.900 (" in cast.lead.download(f"{run}categories.md")
    overview = cast.lead.page(run)
    assert "row=0&amp;column=2" in overview
    assert "<b>m</b>" not in overview
    assert "3 documents" in cast.lead.page(f"{run}errors/?row=0&column=2")
    for query in ("row=3&column=0", "row=0", "row=x", "gold=99999999999999999999"):
        cast.lead.page(f"{run}errors/?{query}", 400)


def test_a_lead_sends_an_error_back_to_adjudication(cast, run):
    document = cast.project.documents.get(key="d8")
    refer = f"/projects/study/adjudication/{document.pk}/refer/"
    assert refer in cast.lead.page(f"{run}errors/")
    assert refer not in cast.modeller.page(f"{run}errors/")
    page = cast.lead.submit(refer, question="tone", note="", next=cast.lead.url(f"{run}errors/"))
    assert "Waiting for an expert" in page
    assert refer not in page


def test_an_expert_sees_no_gold_of_documents_that_they_have_yet_to_label(cast, run):
    cast.open_round(["eve"], overlap=1)
    for path in (f"{run}documents/", f"{run}stand-in/", "gold/1/documents.jsonl"):
        cast.expert.get(path, 403)
    cast.expert.page(f"{run}errors/", 403)


def test_f_beta_for_a_chosen_beta(cast, run):
    found = cast.modeller.get(f"{run}f-beta/?beta=0.5")
    assert found["metrics"]["macro_fbeta"]["value"] == pytest.approx(0.9)
    assert "Macro F-beta" in cast.modeller.page(f"{run}metrics/?beta=2")
    for beta in ("0", "nan", "inf"):
        cast.modeller.get(f"{run}f-beta/?beta={beta}", 400)


def test_scores_by_dispute_and_by_the_metadata_that_one_may_see(cast, run):
    def groups(query):
        found = cast.lead.get(f"{run}breakdown/?metric=accuracy&{query}")["groups"]
        return {
            row["value"]: (row["documents"], round(row["score"]["value"] * row["documents"])) for row in found
        }

    assert groups("") == {"Unanimous": (60, 54), "Disputed": (30, 27)}
    assert groups("field=novel") == {"n0": (45, 40), "n1": (45, 41)}
    cast.modeller.get(f"{run}breakdown/?field=novel", 400)
    assert "novel" not in cast.modeller.page(f"{run}breakdown/")
    assert "n1 & 45 & " in cast.lead.download(f"{run}breakdown.tex?field=novel").decode()


def test_curves_are_drawn_and_their_points_downloaded(cast, run):
    assert "Trapezoidal" in cast.lead.page(f"{run}curves/")
    assert b"True-positive rate" in cast.lead.download(f"{run}roc.svg")
    assert b"Recall" in cast.lead.download(f"{run}precision-recall.svg")
    assert {row["curve"] for row in cast.lead.rows(f"{run}curves.jsonl")} == {"roc", "precision_recall"}


def test_the_alt_test_names_annotators_only_to_those_who_see_their_labels(cast, run):
    found = cast.modeller.get(f"{run}stand-in/?epsilon=0.2")
    assert (found["model"]["passed"], found["baseline"]["passed"]) == (True, False)
    assert [row["annotator"] for row in cast.lead.rows(f"{run}stand-in.jsonl")] == ["ana", "ben", "cy"]
    assert [row["annotator"] for row in found["model"]["annotators"]] == [f"Annotator {n}" for n in "123"]
    assert ">ben<" not in cast.modeller.page(f"{run}stand-in/")


@pytest.mark.long
def test_more_runs_need_no_more_queries(cast, run):
    def queries():
        cast.lead.get("gold/1/leaderboard/")
        cast.lead.get("gold/1/human-baseline/")
        with CaptureQueriesContext(connection) as made:
            cast.lead.page("runs/")
            cast.lead.page("models/")
        return len(made)

    cast.lead.page("runs/")
    few = queries()
    rows = [{"id": row["id"], "label": "pos"} for row in cast.lead.rows("gold/1/items.jsonl")]
    for model in "ab":
        cast.modeller.post("gold/1/runs/", model=model, predictions=rows)
    assert queries() == few


def test_an_experts_decision_doesnt_make_a_unanimous_document_disputed(cast):
    gold = voted_gold(cast, 9)
    for document in ("d0", "d8"):
        cast.expert.post("adjudications/", document=document, value="pos")
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    run = cast.lead.post("gold/2/runs/", model="m", predictions=predictions(gold))["id"]
    groups = cast.lead.get(f"runs/{run}/breakdown/")["groups"]
    assert {row["value"]: row["documents"] for row in groups} == {"Unanimous": 6, "Disputed": 3}


def test_the_worst_of_many_groups_comes_first_however_small(cast):
    gold = tones(425)
    cast.add_documents({key: f"Text {key}." for key in gold}, lambda key: {"land": f"c{int(key[1:]) // 6}"})
    cast.lead.upload(
        "gold/import/", "id,label\n" + "".join(f"{key},{label}\n" for key, label in gold.items())
    )
    run = cast.lead.post("gold/1/runs/", model="m", predictions=predictions(gold, 5, start=420))["id"]
    worst = cast.lead.get(f"runs/{run}/breakdown/?field=land&metric=accuracy")["groups"][0]
    assert (worst["value"], worst["documents"], worst["score"]["value"]) == ("c70", 5, 0)


def test_files_have_the_pages_columns_and_a_seal_keeps_the_notes_out(cast):
    gold = {f"d{n}": KEYS[n % 2] for n in range(20)}
    import_gold(cast, gold)
    run = cast.lead.post("gold/1/runs/", model="m", predictions=predictions(gold, 1))["id"]
    assert "scikit-learn" in cast.lead.rows(f"runs/{run}/metrics.jsonl")[0]["note"]
    assert "scikit-learn" in cast.lead.page(f"runs/{run}/metrics/")
    cast.lead.post("splits/", gold=1, kind="holdout", test=0.2, seed=1, sealed=True)
    assert {row["note"] for row in cast.modeller.rows(f"runs/{run}/metrics.jsonl")} == {None}
    assert [row["share_of_gold"] for row in cast.lead.rows(f"runs/{run}/confusion.jsonl")] == [0.9, 0.1, 1]


def test_the_table_for_a_paper_has_overlapping_spans_too(make_cast):
    cast = make_cast([ALL_TYPES[4]])
    import_gold(cast, {"a": ANNA})
    rows = [{"id": "a", "label": [ANNA[0] | {"end": 11}]}]
    table = cast.lead.download(
        f"runs/{cast.lead.post('gold/1/runs/', model='m', predictions=rows)['id']}/categories.md"
    )
    assert b"| Categories | person | 1 | 1 | 0.000" in table
    assert b"| Overlapping spans | person | 1 | 1 | 1.000" in table


def test_a_long_name_of_a_model_fits_every_page(server, visit):
    with inline_jobs():
        cast = Cast()
        gold = voted_gold(cast, 36)
        for letter, wrong in (("W", 3), ("M", 9)):
            run = cast.lead.post("gold/1/runs/", model=letter * 100, predictions=predictions(gold, wrong))[
                "id"
            ]
        paths = ["runs/", "models/", "models/compare/", "models/strategies/", f"runs/{run}/stand-in/"]
        for path in paths:
            cast.lead.page(path)
    page, too_wide = visit(cast.lead, "runs/new/"), []
    for path in paths:
        page.goto(cast.lead.url(path))
        for width in (320, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            if page.evaluate("document.documentElement.scrollWidth") > width:
                too_wide.append((path, width))
        if any(one.bounding_box()["width"] > 1280 for one in page.locator("table").all()):
            too_wide.append((path, "table"))
    assert not too_wide
