import html
import re
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from django.db.models import F

from annotation.labels.models import Label
from annotation.labels.tallies import recount
from evaluation.reports.models import StoredReport
from tests.cast import ALL_TYPES, CODEBOOK, TONE
from tests.whole.world import forms_in

START = datetime(2026, 3, 2, 9, 0, 0, 999_999, tzinfo=UTC)
TEAM = ["ana", "ben", "eve"]
ANNA, OSLO = {"start": 0, "end": 4, "category": "person"}, {"start": 8, "end": 12, "category": "place"}
VALUES = {
    "tone": ["pos", "neg", "neu"],
    "topics": [[], ["price"], ["food", "staff"]],
    "stars": ["low", "mid", "high"],
    "heat": [0, 5.5, 10],
    "names": [[], [ANNA], [ANNA, OSLO]],
}


def at(n):
    return START + timedelta(minutes=n)


def work(cast, label, documents=120, team=TEAM, overlap=3, shuffled=True, **design):
    """Opens a round, and stores each planned label from `label(name, position, rng)`, a minute apart."""
    if not cast.project.documents.exists():
        cast.add_documents(documents)
    round = cast.open_round(team, overlap, sample={"size": documents} if shuffled else {}, **design)
    labels = []
    for place in round.places.select_related("planned_for"):
        answers, seconds = label(place.planned_for.name, place.position, Random(place.position))
        given = {"answers": answers, "seconds": seconds, "created_at": at(place.position)}
        labels.append(Label(round=round, document_id=place.document_id, annotator=place.planned_for, **given))
    Label.objects.bulk_create(labels)
    round.places.update(holder=F("planned_for"), filled=True)
    recount(round)
    round.lock(changing=True)
    return round


def careless_ben(key="tone", seconds=8, constant=True):
    """From position 70 on, ben takes these seconds, and perhaps always gives one answer."""

    def label(name, position, rng):
        value, is_careless = rng.choice(VALUES[key]), name == "ben" and position >= 70
        return {key: VALUES[key][0] if is_careless and constant else value}, seconds if is_careless else 8

    return label


def quality(cast, number=1):
    return {row["annotator"]: row for row in cast.lead.get(f"rounds/{number}/quality/")["annotators"]}


def alerts(cast, number=1):
    return {
        (name, each["kind"]): each for name, row in quality(cast, number).items() for each in row["alerts"]
    }


def watch(cast, kind, number=1):
    return next(one for one in cast.lead.get(f"rounds/{number}/quality/")["watches"] if one["kind"] == kind)


def link(page, text):
    return html.unescape(re.search(rf'href="([^"]+)">{text}', page)[1])


@pytest.mark.parametrize("question", ALL_TYPES, ids=lambda question: question["type"])
def test_drifting_is_seen_in_every_type(make_cast, question):
    cast = make_cast([question])
    work(cast, careless_ben(question["key"]))
    ((who, alert),) = alerts(cast).items()
    assert who == ("ben", "drifting")
    assert at(60) <= datetime.fromisoformat(alert["since"]) <= at(75)
    assert "Among the others it is 100%" in alert["message"]


def test_rushing_is_dated_to_the_microsecond_and_needs_no_shared_documents(cast):
    work(cast, careless_ben(seconds=0.5, constant=False), documents=240, overlap=1)
    times = list(
        Label.objects.filter(annotator__name="ben")
        .order_by("created_at")
        .values_list("created_at", flat=True)
    )
    ((who, alert),) = alerts(cast).items()
    assert who == ("ben", "rushing")
    assert datetime.fromisoformat(alert["since"]) == [time for time in times if time < at(70)][-9]
    assert datetime.fromisoformat(alert["last_seen_at"]) == times[-1]
    assert "about 0.5 s each" in alert["message"]
    assert "the others take 8.0 s" in alert["message"]
    assert next(row["relative_time"] for row in quality(cast).values()) == 0.5 / 8
    assert "nothing to compare" in watch(cast, "drifting")["note"]


def test_a_dismissed_alert_leaves_the_overview_until_later_labels_add_to_it(cast):
    round = work(cast, careless_ben(seconds=0.5))
    rushing, lead = {"annotator": "ben", "kind": "rushing"}, cast.lead
    until = alerts(cast)["ben", "rushing"]["last_seen_at"]
    assert "2 alerts" in lead.page("alerts/")
    made = lead.post("rounds/1/quality/dismissals/", **rushing, last_seen_at=until)
    assert made == rushing | {"last_seen_at": until, "author": "lea"}
    assert lead.get("rounds/1/quality/dismissals/")["results"] == [made]
    assert "1 alert<" in lead.page("alerts/")
    assert "Rushing" not in lead.page("alerts/")
    assert len(alerts(cast)) == lead.page("rounds/1/quality/").count("since") == 2
    assert lead.page("rounds/1/quality/").count("dismissed;") == 1

    lead.delete("rounds/1/quality/dismissals/?annotator=ben&kind=rushing")
    assert "Rushing" in lead.page("alerts/")
    lead.post("rounds/1/quality/dismissals/", **rushing, last_seen_at=until)
    Label.objects.filter(annotator__name="ben", created_at=until).update(created_at=at(999))
    round.lock(changing=True)
    alerts(cast)
    assert "Rushing" in lead.page("alerts/")
    lead.post("rounds/1/quality/dismissals/", 404, annotator="nobody", kind="rushing", last_seen_at=until)


def test_an_alert_is_dismissed_and_put_back_in_the_pages(cast):
    work(cast, careless_ben())
    lead, own = cast.lead, "rounds/1/quality/evidence/?annotator=ben"

    def press(path):
        (form,) = (one for one in forms_in(lead.url(path), lead.page(path)) if "kind" in one.fields)
        return lead.browser.post(form.action, form.fields | form.buttons[0][1])["Location"]

    alerts(cast)
    assert press("alerts/") == lead.url("")
    assert "Drifting" not in lead.page("alerts/")
    assert "Dismissed" in lead.page(own)
    assert press(own) == lead.url(own)
    assert "Drifting" in lead.page("alerts/")


def test_a_run_of_documents_that_are_less_work_is_no_rushing(make_cast):
    def label(name, position, rng):
        if 40 <= position < 80:
            return {"relevant": "no"}, 2
        return {"relevant": "yes", "topic": "crime"}, 1 if position < 40 else 60

    cast = make_cast(CODEBOOK)
    cast.add_documents({f"d{n}": "Text. " * (1 if n < 40 else 300) for n in range(160)})
    work(cast, label, shuffled=False)
    assert watch(cast, "rushing")["on"]
    assert alerts(cast) == {}


def test_rushing_past_the_follow_ups_is_seen_though_nobody_else_gives_that_answer(make_cast):
    def label(name, position, rng):
        return ({"relevant": "no"}, 1) if name == "ben" else ({"relevant": "yes", "topic": "crime"}, 30)

    cast = make_cast(CODEBOOK)
    work(cast, label, documents=25)
    assert list(alerts(cast)) == [("ben", "rushing")]


def test_in_a_codebook_the_alert_names_its_question_and_category(make_cast):
    def label(name, position, rng):
        answers, seconds = careless_ben("topics")(name, position, rng)
        return answers | {"tone": rng.choice(VALUES["tone"])}, seconds

    cast = make_cast(ALL_TYPES[:2])
    work(cast, label)
    assert re.search("about “(price|food|staff)” on “topics”", alerts(cast)["ben", "drifting"]["message"])


def test_drift_is_watched_in_the_order_of_import_unless_answers_come_in_runs(cast):
    def in_runs(name, position, rng):
        is_strict = name == "ben" and position % 4
        return {"tone": "pos" if position < 80 or is_strict else "neg"}, None

    work(cast, careless_ben(), shuffled=False)
    work(cast, in_runs, shuffled=False)
    assert list(alerts(cast)) == [("ben", "drifting")]
    assert alerts(cast, 2) == {}
    assert not watch(cast, "drifting", 2)["on"]
    assert "aren’t shuffled" in cast.lead.page("rounds/2/quality/")


def test_a_round_says_why_an_alert_is_off(make_cast):
    cast = make_cast([TONE])
    cast.add_labels({"a": {"ana": "pos", "ben": "neg", "eve": "pos"}})
    cast.open_round(TEAM)
    cast.open_round()
    cast.project.rounds.filter(pk=cast.open_round(TEAM).pk).update(order="reading")
    assert "reading order" in watch(cast, "drifting", 4)["note"]
    assert "made elsewhere" in watch(cast, "drifting")["note"]
    assert "30 pairs" in watch(cast, "drifting", 2)["note"]
    assert "20 timed labels" in watch(cast, "rushing", 2)["note"]
    assert "no hidden checks" in watch(cast, "failing_checks", 2)["note"]
    assert "three annotators" in watch(cast, "drifting", 3)["note"]
    assert "No alert works in this round so far" in cast.lead.page("rounds/2/quality/")
    assert "nothing to chart" in cast.lead.page("rounds/2/quality/evidence/?annotator=ana")
    assert '<div id="alerts" class="stack" hidden>' in cast.lead.page("")


def test_free_text_alone_is_watched_for_rushing(make_cast):
    cast = make_cast([{"key": "why", "type": "text"}])
    work(cast, lambda name, position, rng: ({"why": "So."}, 1 if name == "ben" else 30), documents=25)
    assert list(alerts(cast)) == [("ben", "rushing")]


@pytest.mark.long
def test_an_alert_on_the_overview_leads_to_its_chart_its_labels_and_voiding(cast):
    work(cast, careless_ben(seconds=0.5))
    overview = cast.lead.page("")
    assert "2 alerts" in overview
    assert "Void them" not in cast.expert.page("")
    chart = html.unescape(re.search(r'<img src="([^"]+quality/chart[^"]+)"', overview)[1])
    assert b"Alert above" in cast.lead.download(chart)
    assert b"2 Mar 10:00" in cast.lead.download(chart.replace("UTC", "Europe/Oslo"))
    since = alerts(cast)["ben", "drifting"]["since"]
    count = sum(at(n) >= datetime.fromisoformat(since) for n in range(120))
    assert f"{count} labels since" in cast.lead.page(link(overview, "Open the labels"))
    assert cast.lead.get(f"rounds/1/labels/?annotator=ben&since={since}")["count"] == count
    cast.lead.page(link(overview, "Void them"))

    earliest = min(alert["since"] for alert in alerts(cast).values())
    voided = cast.lead.post("rounds/1/annotators/ben/void/", since=earliest, reason="Rushed")
    assert alerts(cast) == {}
    assert quality(cast)["ben"]["void"] == voided["labels"] == 59
    assert "59 void" in cast.lead.page("rounds/1/quality/")
    cast.lead.delete("rounds/1/annotators/ben/void/")
    assert len(alerts(cast)) == 2
    cast.lead.post("rounds/1/close/")
    assert "2 alerts" not in cast.lead.page("")
    assert "Rushing" in cast.lead.page("rounds/1/quality/")


def test_the_tables_have_the_scores_and_the_charts_points(cast):
    work(cast, careless_ben(seconds=0.5))
    ben, *others = cast.lead.rows("rounds/1/quality.jsonl")
    assert (ben["annotator"], ben["rushing_since"], others[0]["rushing_since"]) == (
        "ben",
        at(61).isoformat(),
        None,
    )
    points = cast.lead.rows("rounds/1/quality/evidence.jsonl?annotator=ben")
    assert next(p["number"] for p in points if p["kind"] == "rushing" and p["value"] < p["limit"]) == 81
    assert cast.lead.download("rounds/1/quality.parquet")
    assert cast.lead.page("rounds/1/quality/evidence/?annotator=ana").count("No alert") == 2
    cast.lead.page("rounds/1/quality/evidence/?annotator=%00", 404)
    cast.lead.get("rounds/1/quality/evidence.csv?annotator=mo", 404)
    cast.lead.get("rounds/1/quality/chart.svg?annotator=ben&kind=failing_checks", 409)
    refusal = cast.lead.get("rounds/1/quality/chart.svg?annotator=ben&kind=rushing&time_zone=../x", 400)
    assert refusal["errors"][0]["code"] == "unknown_time_zone"


def test_a_lead_who_annotates_sees_no_alert_until_they_are_done(cast):
    work(cast, careless_ben())
    cast.open_round(["lea", "ana"], sample={"source": "round", "round": 1, "size": 1})
    for path in ("", "alerts/"):
        page = cast.lead.page(path)
        assert "Drifting" not in page
        assert "Any alerts of round 1 are hidden from you" in page
    for path in ("quality/", "quality.csv", "quality/evidence.csv?annotator=ben"):
        cast.lead.get(f"rounds/1/{path}", 403)
    cast.lead.get("rounds/1/quality/chart.svg?annotator=ben&kind=drifting", 403)
    cast.lead.page("rounds/1/quality/", 403)
    cast.lead.page("rounds/1/quality/evidence/?annotator=ben", 403)
    document = cast.lead.post("rounds/2/next/")["next"]["id"]
    cast.lead.post("rounds/2/labels/", document=document, answers={"tone": "pos"})
    assert "Drifting" in cast.lead.page("")


def test_a_save_computes_nothing_and_a_newcomer_is_listed(cast):
    cast.add_documents(3)
    cast.open_round()
    cast.ana.post("rounds/1/labels/", document="d0", answers={"tone": "pos"}, seconds=1)
    assert not StoredReport.objects.exists()
    assert quality(cast)["ana"]["labels"] == 1
    cast.lead.post("rounds/1/annotators/", annotator="eve")
    assert "eve" in quality(cast)
