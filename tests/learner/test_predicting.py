import io
from zipfile import ZipFile

import pytest

from evaluation.learner import services
from tests.cast import ALL_TYPES, CODEBOOK, PREFERENCE
from tests.corpus.studies import estimate, sample
from tests.learner.conftest import (
    AB,
    CUES,
    accuracy,
    add_gold,
    code_of,
    coin,
    labels,
    learn,
    noise,
    with_cues,
)

WORDS = ["cheap", "waiter", "soup"]


@pytest.fixture
def cast(make_cast):
    return make_cast([AB])


def test_no_run_is_stored_if_its_documents_are_gone(cast, monkeypatch):
    add_gold(cast, with_cues(30))
    train = services.train

    def train_while_they_are_deleted(*arguments, **options):
        monkeypatch.setattr(services, "read_texts", lambda *_: [])
        return train(*arguments, **options)

    monkeypatch.setattr(services, "train", train_while_they_are_deleted)
    assert "deleted meanwhile" in learn(cast.lead, expect=409)["detail"]
    assert not cast.project.runs.exists()


def test_the_methods_of_a_corpus_estimate_say_what_it_learnt_from(cast):
    cast.add_documents(12)
    sample(cast, coin, size=8)
    add_gold(cast, with_cues(30))
    methods = estimate(cast, f"run={learn(cast.lead)}")["methods"]
    assert "trained on 30 documents of gold version 1, and predicted those out of 5 folds." in methods


@pytest.mark.long
@pytest.mark.parametrize(
    ("question", "answers"),
    [
        (ALL_TYPES[0], ["pos", "neg", "neu"]),
        (ALL_TYPES[1], [["food", "price"], ["staff"], []]),
        (ALL_TYPES[2], ["high", "low", "mid"]),
        (ALL_TYPES[3], [0, 4.5, 10]),
    ],
)
def test_it_learns_each_type_and_predicts_the_corpus(make_cast, question, answers):
    cast = make_cast([question])
    add_gold(cast, [(f"{noise(n, 2)} {WORDS[n % 3]}", answers[n % 3]) for n in range(60)])
    cast.add_documents({word: f"{noise(word, 2)} {word.upper()}" for word in WORDS} | {"empty": ""})
    run = learn(cast.lead)
    found = labels(cast.lead, run)
    assert len(found) == 64
    assert None not in found.values()
    is_number = "categories" not in question
    assert [found[word] for word in WORDS] == (pytest.approx(answers, abs=2) if is_number else answers)
    # What it predicts is a file that an upload takes, with probabilities where they can be given.
    cast.lead.upload("runs/", cast.lead.download(f"runs/{run}/predictions.csv"), model="again")
    cast.lead.post(f"runs/{run}/score-again/", gold=1)
    assert ("least sure of" in cast.lead.page(f"runs/{run}/learning-curve/")) != is_number
    assert cast.lead.get(f"runs/{run}/learning-curve/")["curve"]["outlook"] != "nothing_learnt"


@pytest.mark.parametrize("question", [ALL_TYPES[4], PREFERENCE])
def test_other_types_say_that_they_have_no_learner(make_cast, question):
    cast = make_cast([question])
    cast.add_documents(2, lambda id: {"reply_a": "Yes", "reply_b": "No"})
    cast.add_labels({f"d{n}": {"ana": "a" if question is PREFERENCE else []} for n in range(2)})
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    assert code_of(learn(cast.lead, expect=400)) == "no_learner"
    assert "which has no learner" in cast.lead.page("runs/new/learner/")
    assert "Train the learner" not in cast.lead.page("gold/1/")


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        (AB, [("calm", "a"), ("storm", "b")]),
        (AB, [("calm", "a"), ("still", "a"), ("quiet", "a")]),
        (AB, [("?", "a"), ("🙂", "b"), ("?", "b")]),
        (ALL_TYPES[1], [("calm", []), ("storm", [])]),
        (ALL_TYPES[2], [("calm", "mid"), ("storm", "mid")]),
        (ALL_TYPES[3], [("calm", 3), ("storm", 3)]),
    ],
)
def test_it_copes_with_tiny_gold(make_cast, question, rows):
    cast = make_cast([question])
    add_gold(cast, rows)
    cast.add_documents({"new": rows[0][0] + " again"})
    run = learn(cast.lead)
    assert labels(cast.lead, run)["new"] in [label for _, label in rows]
    assert "too little gold to tell" in cast.lead.page(f"runs/{run}/learning-curve/")
    cast.lead.download(f"runs/{run}/learning-curve.csv")


def test_bad_requests_are_refused(cast):
    assert code_of(learn(cast.lead, expect=400)) == "unknown_gold"
    assert "There is no gold for it" in cast.lead.page("runs/new/learner/")
    add_gold(cast, [("calm", "a"), ("CALM", "b")])
    assert code_of(learn(cast.lead, expect=400)) == "too_little_gold"
    assert "no split 3" in str(learn(cast.lead, expect=400, split=3))
    cast.lead.post("runs/", 400, model="m", question="other", using={"learner": 1})
    assert not cast.project.runs.exists()


def test_a_category_with_one_example_can_be_predicted(make_cast):
    cast = make_cast([AB | {"categories": ["a", "b", "c", "d"]}])
    add_gold(cast, [*with_cues(40), ("thick fog on the moor", "c")])
    cast.add_documents({"new": "fog, thick fog on a moor"})
    (run,) = cast.lead.post("runs/", model="m", using={"learner": 1})["runs"]
    found = labels(cast.lead, run["id"])
    assert found["new"] == "c" != found["g40"]
    assert [note[21:38] for note in run["notes"]] == ["1 had no example ", "1 had fewer than "]


@pytest.mark.long
def test_it_learns_2000_categories_and_drops_scores_that_are_too_many(make_cast, monkeypatch):
    monkeypatch.setattr(services, "MOST_SCORES", 100_000)
    keys = [f"c{n}" for n in range(2_000)]
    cast = make_cast([AB | {"categories": keys}])
    add_gold(cast, [(f"{noise(n, 1)} {noise(keys[n % 110], 2)}", keys[n % 110]) for n in range(330)])
    run = learn(cast.lead)
    assert sum(label == keys[int(id[1:]) % 110] for id, label in labels(cast.lead, run).items()) > 310
    assert cast.lead.get(f"runs/{run}/learning-curve/")["by_centroids"]
    page = cast.lead.page(f"runs/{run}/")
    assert "predict 50 or fewer" in page
    assert "Label what it is" not in page


@pytest.mark.long
@pytest.mark.parametrize(
    "cues", [("海很平静", "风暴来了"), ("ทะเลสงบ", "พายุแรง"), ("هادئ", "عاصفة"), ("🙂", "😡")]
)
def test_it_reads_any_script_to_the_end_of_a_long_text(cast, cues):
    add_gold(cast, [(f"{'x ' * 1_100}{chr(0x4E00 + n)}{cues[n % 2]}", "ab"[n % 2]) for n in range(20)])
    cast.add_documents({key: "x " * 100_000 + cue for key, cue in zip("ab", cues, strict=True)})
    found = labels(cast.lead, learn(cast.lead))
    assert (found["a"], found["b"]) == ("a", "b")


def test_it_reads_context_but_no_other_metadata(cast):
    cast.add_documents({f"g{n}": noise(n) for n in range(80)}, lambda id: {"sky": CUES[coin(id)]})
    add_gold(cast, [(noise(n), coin(f"g{n}")) for n in range(80)])
    assert accuracy(cast.lead, learn(cast.lead)) < 0.7
    cast.lead.put("documents/context/", fields=["sky"])
    assert accuracy(cast.lead, learn(cast.lead)) == 1


def test_it_abstains_where_a_follow_up_would_not_be_asked(make_cast):
    cast = make_cast(CODEBOOK)
    kinds = {"soup": {"relevant": "no"}, "thief": {"relevant": "yes", "topic": "crime"}}
    kinds["smoke"] = {"relevant": "yes", "topic": "fire", "severity": "low"}
    texts = {f"{word}{n}": f"{word} {noise(f'{word}{n}', 2)}" for word in kinds for n in range(16)}
    cast.add_documents(texts)
    cast.add_labels({id: {"ana": kinds[text.split()[0]]} for id, text in texts.items() if id[-2:] != "15"})
    cast.lead.post("gold/", question="topic", rounds=[1], strategy="majority")
    run = learn(cast.lead)
    found = labels(cast.lead, run)
    assert [found[f"{word}15"] for word in kinds] == [None, "crime", "fire"]
    recipe = cast.lead.get(f"runs/{run}/learning-curve/")
    assert (recipe["documents"], recipe["not_asked"], recipe["curve"]["tested_on"]) == (30, 15, 30)


def test_one_click_trains_it_and_a_release_describes_the_run(cast):
    add_gold(cast, with_cues(100))
    assert "runs/new/learner/?gold=1" in cast.lead.page("gold/1/")
    page = cast.lead.submit("runs/new/learner/", gold=1, model="Built-in learner", source="all")
    assert "It learnt from 100 documents" in page
    assert "least_sure_of=" in page
    assert "Built-in learner (mo)" in cast.modeller.page("runs/new/learner/")
    run = cast.project.runs.get().pk
    rows = cast.lead.rows(f"runs/{run}/learning-curve.jsonl")
    assert [row["documents"] for row in rows] == [10, 20, 40, 80]
    assert rows[-1]["value"] == 1
    assert b"Documents learnt from" in cast.expert.download(f"runs/{run}/learning-curve.svg")
    assert b"Training documents" in cast.lead.download(f"runs/{run}/learning-curve.tex")
    cast.lead.post("releases/", gold=1)
    card = ZipFile(io.BytesIO(b"".join(cast.project.releases.get().content()))).read("README.md").decode()
    assert "100 of gold version 1 | 5 | Ridge regression, scikit-learn" in card


def test_a_round_on_the_least_sure_is_marked_as_no_random_sample(cast):
    add_gold(cast, with_cues(40))
    cast.add_documents({f"d{n}": f"{noise(n + 100)} {CUES['a'] if n > 3 else ''}" for n in range(12)})
    round = cast.open_round(sample={"source": "unlabelled", "size": 4, "least_sure_of": learn(cast.lead)})
    assert {document.key for document in round.documents()} == {"d0", "d1", "d2", "d3"}
    for person in (cast.ana, cast.ben):
        for n in range(4):
            person.post("rounds/1/labels/", document=f"d{n}", answers={"q": "ab"[n % 2]})
    cast.lead.post("rounds/1/close/")
    assert "Not a random sample" in cast.lead.page("rounds/")
    assert "by a model’s doubts" in cast.lead.page("rounds/1/agreement/")
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    assert "this gold is no random sample" in cast.lead.page("gold/2/")
    assert "a model was unsure" in cast.lead.page(f"runs/{learn(cast.lead, learner=2)}/")
    methods = cast.lead.post("releases/", gold=2)["methods"]
    assert "least sure of" in methods
    assert "earlier disagreement" not in methods


def test_a_follow_ups_curve_ends_at_the_runs_score_with_its_abstentions(make_cast):
    cast = make_cast(CODEBOOK[:2])
    topics = {n: ("crime", "fire")[n % 2] for n in range(160)}
    cast.add_documents({f"d{n}": f"{topic} {noise(str(n), 2)}" for n, topic in topics.items()})
    asked = {n: {"relevant": "yes", "topic": topics[n]} for n in range(40)}
    cast.add_labels({f"d{n}": {"ana": asked.get(n, {"relevant": "no"})} for n in topics})
    cast.lead.post("gold/", question="topic", rounds=[1], strategy="majority")
    run = learn(cast.lead)
    curve = cast.lead.get(f"runs/{run}/learning-curve/")["curve"]
    score = cast.lead.post(f"runs/{run}/score-again/", gold=1)["metrics"][curve["metric"]]["value"]
    assert curve["points"][-1]["score"]["value"] == pytest.approx(score)
    assert score < 0.5
