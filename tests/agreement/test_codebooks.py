import random
import re

import krippendorff
import numpy as np
import pytest

from evaluation.agreement import measuring
from tests.agreement.reading import links, words
from tests.cast import CODEBOOK

TOPICS, SEVERITIES = ["flood", "fire", "crime"], ["low", "mid", "high"]
TEAM = ("ana", "ben", "cy")
TABLE = "rounds/1/agreement/questions"


def simulated(prefix, noise, size=30):
    """Labels that follow the conditions of `CODEBOOK`."""
    rng = random.Random(prefix)

    def answers(truth):
        relevant, topic, severity = (
            rng.choice(options) if rng.random() < noise else true
            for options, true in zip((["yes", "no"], TOPICS, SEVERITIES), truth, strict=True)
        )
        if relevant == "no":
            return {"relevant": relevant}
        return {"relevant": relevant, "topic": topic} | ({} if topic == "crime" else {"severity": severity})

    truths = [
        ("no" if n % 4 == 0 else "yes", rng.choice(TOPICS), rng.choice(SEVERITIES)) for n in range(size)
    ]
    return {f"{prefix}{n}": {who: answers(truth) for who in TEAM} for n, truth in enumerate(truths)}


def alpha(table, key, codes, team=TEAM):
    data = [[codes.get(row.get(who, {}).get(key), np.nan) for row in table.values()] for who in team]
    return pytest.approx(krippendorff.alpha(data, level_of_measurement="nominal"))


def lacking(table, key, team=TEAM):
    return sum(key not in row[who] for row in table.values() for who in team)


LEAVES, TOP = {"flood": 0, "fire": 1, "crime": 2}, {"flood": 0, "fire": 0, "crime": 1}
FIRST, SECOND = simulated("a", 0.5), simulated("b", 0.03)


@pytest.fixture
def study(make_cast):
    cast = make_cast(CODEBOOK)
    cast.add_labels(FIRST)
    return cast


def rows(table):
    return {row["question"]: row for row in table["results"]}


def test_the_table_has_each_questions_own_figure_worst_first(study):
    table = rows(study.lead.get(f"{TABLE}/"))
    assert set(table) == {"relevant", "topic", "severity"}
    values = [row["alpha"]["value"] for row in table.values()]
    assert values == sorted(values)
    for key, row in table.items():
        own = study.lead.get(f"rounds/1/agreement/?question={key}")
        assert (row["alpha"], row["documents"], row["disputed"]) == (
            own["alpha"],
            own["documents"],
            own["disputed"],
        )
        assert row["left_out"]["not_asked"] == own["left_out"]["not_asked"] == lacking(FIRST, key)
        assert own["left_out"]["unanswered"] == 0


def test_the_table_has_every_type_and_the_changes_of_each_questions_page(mixed):
    table = mixed.lead.get("rounds/2/agreement/questions/")
    assert (table["against"], len(table["results"])) == (1, 5)
    for key, row in rows(table).items():
        own = mixed.lead.get(f"rounds/2/agreement/?question={key}&against=1")
        for name in (row["headline"], "change", "p_value", "verdict"):
            assert row[name] == own[name]
        assert table["mean_change"] == own["mean_change"]


def test_the_labels_of_a_round_are_read_once_for_the_whole_table(study, monkeypatch):
    study.add_labels(SECOND)
    load, calls = measuring.load_table, []
    monkeypatch.setattr(measuring, "load_table", lambda *given: calls.append(given) or load(*given))
    assert study.lead.get("rounds/2/agreement/questions/")["mean_change_verdict"] == "rose"
    assert len(calls) == 2


def test_a_follow_up_that_was_asked_and_not_answered_is_not_called_not_asked(make_cast):
    cast = make_cast(CODEBOOK)
    cast.add_labels({"d": {"ana": {"relevant": "yes"}, "ben": {"relevant": "no"}, "cy": {"why": "?"}}})
    left_out = cast.lead.get("rounds/1/agreement/?question=topic")["left_out"]
    assert (left_out["not_asked"], left_out["unanswered"]) == (2, 1)


def test_what_a_follow_up_leaves_out_is_said_wherever_its_figures_are(study):
    count = lacking(FIRST, "topic")
    assert study.lead.get("agreement/?question=topic")["results"][0]["not_asked"] == count
    assert study.lead.rows("rounds/1/agreement/summary.jsonl?question=topic")[0]["not_asked"] == count
    for path in ("", f"{TABLE}/", "rounds/1/agreement/", "rounds/1/annotators/", "rounds/1/agreement/pairs/"):
        assert f"{count} labels" in words(study.lead.page(f"{path}?question=topic")), path
    for name in ("agreement", "rounds/1/agreement/summary", "rounds/1/agreement/annotators"):
        assert f" {count} " in study.lead.download(f"{name}.md?question=topic").decode(), name


def test_a_tree_is_measured_at_each_level(study):
    leaves, top = (study.lead.get(f"rounds/1/agreement/?question=topic{more}") for more in ("", "&level=1"))
    assert (leaves["alpha"]["value"], top["alpha"]["value"]) == (
        alpha(FIRST, "topic", LEAVES),
        alpha(FIRST, "topic", TOP),
    )
    assert [row["key"] for row in top["categories"]] == ["nature", "crime"]
    for report in (leaves, top, rows(study.lead.get(f"{TABLE}/"))["topic"]):
        assert [level["agreement"] for level in report["levels"]] == [top["alpha"], leaves["alpha"]]
    assert study.lead.get("rounds/1/agreement/?question=topic&level=9")["alpha"] == leaves["alpha"]
    disputes = study.lead.get("rounds/1/disagreements/?question=topic&level=1&category=nature")
    assert disputes["count"] == top["disputed"] < leaves["disputed"]


def test_sets_merge_at_a_higher_level(make_cast):
    cast = make_cast([CODEBOOK[1] | {"type": "multi_label", "ask_if": None}])
    cast.add_labels(
        {"1": {"ana": ["fire", "flood"], "ben": ["fire"]}, "2": {"ana": ["crime"], "ben": ["crime"]}}
    )
    assert [cast.lead.get(f"rounds/1/agreement/?level={n}")["disputed"] for n in (1, 2)] == [0, 1]


def test_only_the_chosen_annotators_count(study):
    team, query = ("ana", "cy"), "?question=topic&annotators=ana&annotators=cy"
    report = study.lead.get(f"rounds/1/agreement/{query}")
    assert report["alpha"]["value"] == alpha(FIRST, "topic", LEAVES, team)
    assert report["left_out"]["not_asked"] == lacking(FIRST, "topic", team)
    assert rows(study.lead.get(f"{TABLE}/?annotators=ana&annotators=cy"))["topic"]["alpha"] == report["alpha"]
    assert {row["annotator"] for row in study.lead.rows(f"rounds/1/disagreements.jsonl{query}")} == set(team)
    assert study.lead.rows(f"rounds/1/agreement/summary.jsonl{query}")[0]["only_annotators"] == "ana; cy"
    study.lead.get(f"rounds/1/agreement/pair/{query}&a=ana&b=ben", 400)


def test_pooling_counts_each_annotators_first_label_on_a_document(study):
    again = {key: dict.fromkeys(("ana", "ben", "dee"), row["ana"]) for key, row in FIRST.items()}
    study.add_labels(SECOND | again)
    pooled = SECOND | {key: again[key] | row for key, row in FIRST.items()}
    for path in ("rounds/1/agreement/?with=2", "rounds/2/agreement/?with=1"):
        report = study.lead.get(f"{path}&question=topic")
        assert report["alpha"]["value"] == alpha(pooled, "topic", LEAVES, (*TEAM, "dee"))
        assert report["left_out"]["repeated"] == 2 * len(FIRST)
    disputes = study.lead.get("rounds/2/disagreements/?with=1&question=topic")
    assert disputes["count"] == report["disputed"]
    for one in disputes["results"]:
        given = {who: answers.get("topic") for who, answers in pooled[one["id"]].items()}
        assert {label["annotator"]: label["value"] for label in one["labels"]} == given

    study.project.rounds.get(number=2).labels.filter(annotator__name="dee").delete()
    study.project.rounds.get(number=2).lock(changing=True)
    assert study.lead.get("rounds/1/agreement/?with=2&question=topic")["annotators"] == 3


def test_a_question_is_pooled_only_where_it_was_asked_alike(study):
    longer = CODEBOOK[2] | {"categories": [*SEVERITIES, "dire"]}
    reworded = CODEBOOK[0] | {"prompt": "Is it relevant?"}
    study.lead.post("revisions/", guideline="New", summary="More", questions=[reworded, CODEBOOK[1], longer])
    study.add_labels(SECOND | {"x": {"ana": {"relevant": "yes", "topic": "fire", "severity": "dire"}}})
    table, alone = rows(study.lead.get(f"{TABLE}/?with=2")), rows(study.lead.get(f"{TABLE}/"))
    assert (table["relevant"]["documents"], table["relevant"]["pooled_with"]) == (60, [2])
    assert (table["severity"]["alpha"], table["severity"]["pooled_with"]) == (alone["severity"]["alpha"], [])
    assert "can't be pooled" in str(study.lead.get("rounds/1/agreement/?with=2&question=severity", 400))
    page = study.lead.page(f"{TABLE}/?with=2")
    assert "Only round 1" in page
    for url in links(page, "question=severity"):
        study.lead.page(url)


def test_a_comparison_says_that_a_follow_up_was_asked_after_other_answers(study):
    wider = CODEBOOK[2] | {"ask_if": {"question": "topic", "any_of": ["nature", "crime"]}}
    study.lead.post("revisions/", guideline="New", summary="Wider", questions=[*CODEBOOK[:2], wider])
    study.add_labels(SECOND)
    for key, differs in (("severity", True), ("topic", False)):
        notes = study.lead.get(f"rounds/2/agreement/?question={key}&against=1")["notes"]
        assert any("asked after other answers" in note for note in notes) is differs


def test_the_overview_ranks_a_question_by_its_figure_though_the_newest_round_gave_it_none(study):
    study.add_labels({answer: {who: {"relevant": answer} for who in TEAM} for answer in ("yes", "no")})
    ranked = re.findall(r'<th scope="row"><a href="[^"]+question=(\w+)"', study.lead.page(""))
    assert (len(ranked), ranked[-1]) == (3, "relevant")


def test_an_import_without_shared_documents_is_no_round_to_compare_with(study):
    study.add_labels({"x": {"ana": {"relevant": "no"}}, "y": {"ben": {"relevant": "no"}}})
    study.add_labels(SECOND)
    assert study.lead.get("rounds/3/agreement/questions/")["against"] == 1


@pytest.mark.parametrize(
    "query",
    [
        "annotators=ana",
        "annotators=ana&annotators=zed",
        "with=1",
        "with=9",
        "with=x",
        "with=3",
        "with=2&against=2",
    ],
)
def test_a_selection_that_makes_no_sense_is_refused(study, query):
    for _ in range(2):
        study.add_labels({"d": {"ana": {"relevant": "no"}}})
    study.project.rounds.filter(number=3).update(for_disagreement=True)
    study.lead.get(f"{TABLE}/?{query}", 400)
    study.lead.get(f"rounds/1/agreement/?question=topic&{query}", 400)


def test_a_round_that_one_is_blind_to_is_neither_pooled_nor_compared(study):
    study.add_labels(SECOND)
    path = "rounds/2/agreement/questions/"
    job = study.expert.client.get(study.expert.route(f"{path}?with=1"), headers={"Prefer": "respond-async"})
    study.lead.post("rounds/", annotators=["eve", "ana"], overlap=2, sample={"source": "round", "round": 1})
    for query in ("with=1", "against=1"):
        study.expert.get(f"{path}?{query}", 403)
        study.expert.get(
            f"rounds/2/agreement/summary.csv?question=topic&{query.replace('against', 'with')}", 403
        )
    study.expert.get(f"/api/v1/jobs/{study.project.jobs.get(arguments__delivers=True).pk}/", 403)
    assert job.status_code in (200, 202)
    assert [who.get(path)["against"] for who in (study.lead, study.expert)] == [1, None]


def test_a_question_may_have_its_own_target(study):
    study.lead.patch("", target=0.9)
    study.lead.submit("agreement/targets/?round=1", **{"target-topic": "0"})
    assert study.lead.get("agreement/targets/") == {"targets": {"topic": 0}}
    table = rows(study.lead.get(f"{TABLE}/"))
    assert [(table[key]["target"], table[key]["below_target"]) for key in ("topic", "relevant")] == [
        (0, False),
        (0.9, True),
    ]
    assert "2 of 3 questions are below target" in words(study.lead.page("rounds/1/agreement/"))
    assert "target of 0.00" in words(study.lead.page("rounds/1/agreement/?question=topic"))
    assert "below your target on 2 questions" in study.lead.page("")
    for targets in ({"why": 0.5}, {"other": 0.5}, {"topic": 2}):
        study.lead.put("agreement/targets/", 400, targets=targets)
    assert study.lead.put("agreement/targets/", targets={"topic": None}) == {"targets": {}}


def test_the_table_downloads_for_a_paper(study):
    study.add_labels(SECOND)
    path = "rounds/2/agreement/questions"
    table = rows(study.lead.get(f"{path}/"))
    flat = {row["question"]: row for row in study.lead.rows(f"{path}.jsonl")}
    assert [row["agreement_low"] for row in flat.values()] == [row["alpha"]["low"] for row in table.values()]
    assert flat["topic"]["level_1"] == table["topic"]["levels"][0]["agreement"]["value"]
    paper = study.lead.download(f"{path}.md").decode()
    for part in (
        "topic, level 1",
        "Not asked",
        "Holm",
        "The mean change is",
        f"{table['topic']['alpha']['value']:.3f}",
    ):
        assert part in paper
    assert b"severity" in study.lead.download(f"{path}.svg")


@pytest.mark.long
def test_links_and_downloads_keep_the_selection(study):
    study.add_labels(SECOND)
    selection = "annotators=ana&annotators=ben&with=2"
    for path in (
        f"{TABLE}/?",
        *(
            f"rounds/1/{page}/?question=topic&level=1&"
            for page in ("agreement", "annotators", "agreement/pairs")
        ),
    ):
        found = {
            url
            for url in links(study.lead.page(path + selection), "rounds/1/")
            if "?" in url and "agreement" in url
        }
        kept = {url for url in found if selection in url}
        assert len(kept) > 3
        assert len(found - kept) <= 1, found - kept  # The way back to the whole round.
        for url in kept:
            if not url.startswith("/api") or ".csv" in url:
                assert study.lead.browser.get(url).status_code == 200, url
