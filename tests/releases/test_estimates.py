import html
import re

import pytest

from tests.cast import CODEBOOK, PREFERENCE, TONE
from tests.corpus.studies import drawn, estimate, first, label, open_round, sample, upload
from tests.erasure.test_erasing_documents import erase
from tests.preferences.studies import study
from tests.releases.test_releases import release, rows

DIGEST = "00c0ffee00c0ffee"


@pytest.fixture
def run(cast):
    """It has every document. Round 1 is a random half, and gold version 1 is of that."""
    texts = {f"d{n}": f"Letter {n}." for n in range(40)}
    cast.add_documents(texts, lambda id: {"paper": ("<b>Post", "=Sun")[int(id[1:]) % 2], "author": "Quine"})
    sample(cast, first(16), size=20)
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    return upload(cast, [None, *map(first(24), range(1, 40))])


def refusal(cast, status, **plan):
    return cast.lead.post("releases/", status, **plan)["errors"][0]["code"]


def test_it_has_the_estimate_and_the_predictions_but_no_other_text(cast, run):
    outside = sorted(set(range(1, 40)) - set(drawn(cast.project.rounds.get())))
    cast.lead.patch(f"document/?id=d{outside[0]}", withdrawn=True)
    _, files = release(cast, corpus={"run": run, "field": "paper"})

    query = f"run={run}&field=paper"
    for name in ("corpus/estimate.csv", "corpus/groups.csv"):
        assert files[name] == cast.lead.download(f"{name}?{query}").decode()
        assert f"  {name}\n" in files["SHA256SUMS"]
    predicted = [{"id": f"d{n}", "label": first(24)(n) if n else None} for n in range(40) if n != outside[0]]
    assert rows(files["corpus/predictions.jsonl"]) == predicted
    found, card = estimate(cast, query), files["README.md"]
    assert all(found[name] in card.replace("\\", "") for name in ("finding", "methods"))
    assert ("<b>" in card, "\\<b\\>Post" in card) == (False, True)
    assert not any(f"Letter {outside[1]}." in text or "Quine" in text for text in files.values())


def test_it_needs_no_model_and_is_there_only_on_request(cast, run):
    def of_the_corpus(**plan):
        return [name for name in release(cast, **plan)[1] if name.startswith("corpus/")]

    assert (of_the_corpus(), of_the_corpus(corpus={})) == ([], ["corpus/estimate.csv"])


def test_the_release_must_hold_the_labels_that_it_counts(cast, run):
    cast.lead.post("rounds/1/annotators/ana/void/", reason="Careless")
    assert refusal(cast, 409, corpus={}) == "no_labels"
    cast.lead.delete("rounds/1/annotators/ana/void/")
    document = f"d{drawn(cast.project.rounds.get())[0]}"
    cast.expert.post("adjudications/", document=document, value="neu")
    assert refusal(cast, 409, corpus={}) == "outdated_gold"
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    sample(cast, first(16), source="unlabelled", size=5)
    assert refusal(cast, 400, corpus={}) == "other_rounds"
    assert cast.lead.post("releases/", corpus={"rounds": [1]})["gold"] == 2


def test_sealed_labels_are_not_given_away_by_their_shares(cast, run):
    cast.lead.post("splits/", gold=1, kind="holdout", dev=0, test=0.25, sealed=True)
    assert refusal(cast, 409, corpus={"run": run}) == "sealed"
    made, files = release(cast, corpus={"run": run}, include_sealed=True)
    assert (made["sealed_labels"], len(rows(files["corpus/predictions.jsonl"]))) == (5, 40)


def test_erasing_a_text_finds_the_release_whose_predictions_have_its_digest(cast, run):
    cast.add_documents({DIGEST: "A secret", "plain": "Another"})
    predictions = [{"id": id, "label": "pos"} for id in (DIGEST, "plain")]
    later = cast.lead.post("runs/", model="later", predictions=predictions)["runs"][0]["id"]
    release(cast, corpus={"run": later})
    for id, kept in (("plain", 1), (DIGEST, 0)):
        erase(cast, id)
        assert cast.lead.get("releases/")["count"] == kept


def test_erasing_the_last_of_a_group_finds_the_release_that_names_it(cast):
    cast.add_documents(12, lambda id: {"author": "=Quine" if len(id) == 3 else "Others"})
    label(cast, open_round(cast), first(5), range(8))
    cast.lead.post("rounds/1/close/")
    cast.lead.post("gold/", rounds=[1], strategy="majority")
    release(cast, corpus={"field": "author", "assume_random": True})
    for ids, releases in ((["d9"], []), (["d10"], []), (["d10", "d11"], [1])):
        assert cast.lead.post("erasures/documents/preview/", ids=ids)["releases"] == releases


def test_it_is_never_grouped_by_replies_or_their_writers(make_cast):
    cast, _ = study(make_cast, questions=[TONE, PREFERENCE])
    sample(cast, lambda n: {"tone": "pos", "better": "a"}, size=6)
    cast.lead.post("gold/all/", rounds=[1], strategy="majority")
    for field in ("model_a", "reply_b"):
        assert refusal(cast, 400, corpus={"question": "tone", "field": field}) == "hidden_field"
    cast.lead.post("releases/", corpus={"question": "tone", "field": "topic"})


def test_a_follow_up_goes_out_with_the_answers_that_lead_to_it(make_cast):
    cast = make_cast(CODEBOOK[:2])
    cast.add_documents(12)
    sample(cast, lambda n: {"relevant": "yes", "topic": "fire"} if n % 3 else {"relevant": "no"}, size=8)
    cast.lead.post("gold/all/", rounds=[1], strategy="majority")
    assert refusal(cast, 400, gold=2, corpus={"question": "topic"}) == "follow_up"
    assert "corpus/estimate.csv" in release(cast, gold=None, corpus={"question": "topic"})[1]


def test_a_form_that_asks_for_one_is_not_ignored(cast, run):
    refused = cast.lead.call("post", "releases/", 400, data={"gold": 1, "corpus": '{"run": 1}'})
    assert "as JSON" in refused["detail"]


def test_the_corpus_tab_leads_to_a_release_with_its_estimate(cast, run):
    page = cast.lead.page("corpus/?field=paper")
    link = html.unescape(re.search(r'href="([^"]+)">Put it in a release', page)[1])
    assert f"what run {run} predicts" in cast.lead.page(link)
    assert "Put it in a release" not in cast.expert.page("corpus/")
    assert '&amp;run=&amp;period=">corpus estimate' in cast.lead.page("releases/?rounds=1")
    assert "corpus estimate" not in cast.lead.page("releases/")

    cast.lead.submit(link, gold=1)

    assert b"corpus/groups.csv" in cast.lead.download("releases/1.zip")
