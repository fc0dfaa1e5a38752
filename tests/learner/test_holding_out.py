"""Labels that are coin tosses can only be predicted by having seen them."""

import pytest

from annotation.documents.models import Document
from evaluation.gold.models import GoldItem
from evaluation.learner import services
from evaluation.splits.models import HandOut
from tests.learner.conftest import AB, accuracy, add_gold, code_of, coin, labels, learn, noise, with_cues


@pytest.fixture
def cast(make_cast):
    return make_cast([AB])


def score(person, run, expect=None, **scope):
    return person.post(f"runs/{run}/score-again/", expect, gold=1, **scope)


@pytest.mark.parametrize("copies", [1, 3])
def test_no_text_is_predicted_by_a_model_that_saw_it_or_a_copy(cast, copies):
    add_gold(cast, [(noise(n) + " " * copy + ".", coin(n)) for n in range(100) for copy in range(copies)])
    cast.add_documents({f"copy{n}": noise(n).upper() + "." for n in range(100)})
    run = learn(cast.lead)
    assert 0.3 < accuracy(cast.lead, run) < 0.65
    found = labels(cast.lead, run)
    assert sum(found[f"copy{n}"] == coin(n) for n in range(100)) < 65
    assert cast.lead.get(f"runs/{run}/learning-curve/")["curve"]["outlook"] == "nothing_learnt"


def test_a_splits_groups_stay_in_one_fold(cast):
    texts = {f"g{n}": f"{noise(n, 1)} {noise(f'novel {n % 60}', 3)}" for n in range(240)}
    cast.add_documents(texts, lambda id: {"novel": str(int(id[1:]) % 60)})
    add_gold(cast, [(texts[f"g{n}"], coin(n % 60)) for n in range(180)])
    assert accuracy(cast.lead, learn(cast.lead)) > 0.9
    cast.lead.post("splits/", gold=1, kind="kfold", k=3, group_by="novel")
    for using in ({}, {"split": 1}):
        found = labels(cast.lead, learn(cast.lead, **using))
        right = [found[f"g{n}"] == coin(n % 60) for n in range(240)]
        assert sum(right[:180]) / 180 < 0.7
        assert sum(right[180:]) / 60 < 0.7


@pytest.mark.long
def test_it_keeps_to_the_train_part_and_is_scored_on_no_part_that_it_learnt_from(cast):
    add_gold(cast, with_cues(50))
    earlier = learn(cast.lead)
    cast.lead.post("splits/", gold=1, kind="holdout", dev=0.2, test=0.2)
    cast.lead.post("splits/", gold=1, kind="kfold", k=12)
    usual, on_all, in_folds = learn(cast.lead), learn(cast.lead, split=None), learn(cast.lead, split=2)
    sizes = [cast.lead.get(f"runs/{run}/learning-curve/")["documents"] for run in (usual, on_all, in_folds)]
    assert sizes == [30, 50, 50]
    for part in ("dev", "test"):
        score(cast.lead, usual, split=1, part=part)
        for run in (earlier, on_all, in_folds):
            assert code_of(score(cast.lead, run, 409, split=1, part=part)) == "learnt_from_part"
    score(cast.lead, on_all, split=1, part="train")
    score(cast.lead, in_folds, split=2)
    score(cast.lead, on_all, 409, split=2)
    assert "It learnt from some of these" in cast.lead.page(f"runs/{on_all}/score-again/")


def test_sealed_labels_change_nothing_that_it_makes(cast):
    add_gold(cast, with_cues(50))
    earlier = learn(cast.lead)
    cast.lead.post("splits/", gold=1, kind="holdout", test=0.2, sealed=True)
    assert "sealed since" in str(score(cast.lead, earlier, 409, split=1, part="train"))

    def made(person):
        run = learn(person, person.account.username, split=None)
        return person.download(f"runs/{run}/predictions.csv"), person.get(f"runs/{run}/learning-curve/")

    before = made(cast.lead)
    GoldItem.objects.filter(document__sealed=True).update(value="a")
    assert made(cast.lead) == made(cast.modeller) == before
    assert before[1]["documents"] == 40


def test_a_modeller_trains_only_on_labels_that_they_could_get(cast):
    add_gold(cast, with_cues(20))
    leads = learn(cast.lead)
    learn(cast.modeller, "mine", 403)
    assert not HandOut.objects.exists()
    cast.modeller.get(f"runs/{leads}/learning-curve/", 403)
    assert "learnt from" not in cast.modeller.page(f"runs/{leads}/")
    cast.lead.post("splits/", gold=1, kind="holdout", test=0.2)
    learn(cast.modeller, "mine")
    assert HandOut.objects.count() == 16


def test_a_seal_that_comes_during_the_training_stops_the_run(cast, monkeypatch):
    add_gold(cast, with_cues(10))
    train = services.train

    def train_while_sealing(*arguments):
        Document.objects.filter(key="g0").update(sealed=True)
        return train(*arguments)

    monkeypatch.setattr(services, "train", train_while_sealing)
    assert "was sealed while" in str(learn(cast.lead, expect=409))
    assert not cast.project.runs.exists()
