import numpy as np
import pytest

from evaluation.stats.dawid_skene import dawid_skene


def crowd(accuracies, *, documents=600, categories=3, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(categories, size=documents)
    document, annotator = np.divmod(np.arange(documents * len(accuracies)), len(accuracies))
    slips = rng.random(len(document)) > np.array(accuracies)[annotator]
    labels = (truth[document] + slips * rng.integers(1, categories, size=len(document))) % categories
    return truth, document, annotator, labels


def by_the_formula(documents, annotators, labels, k, among_labels=False):
    rows = list(zip(documents, annotators, labels, strict=True))
    posterior = np.zeros((documents.max() + 1, k))
    np.add.at(posterior, (documents, labels), 1)
    posterior /= posterior.sum(axis=1, keepdims=True)
    possible = posterior > 0 if among_labels else 1
    for _ in range(30):
        confusion = np.tile(np.where(np.eye(k), 7, 3 / (k - 1)), (annotators.max() + 1, 1, 1))
        for document, annotator, label in rows:
            if not among_labels or (documents == document).sum() > 1:
                confusion[annotator, :, label] += posterior[document]
        confusion /= confusion.sum(axis=2, keepdims=True)
        prior = (posterior.sum(axis=0) + 1) / (len(posterior) + k)
        previous, posterior = posterior, np.tile(prior, (len(posterior), 1)) * possible
        for document, annotator, label in rows:
            posterior[document] *= confusion[annotator, :, label]
        posterior /= posterior.sum(axis=1, keepdims=True)
        if abs(posterior - previous).max() < 1e-4:
            break
    return posterior, confusion.diagonal(axis1=1, axis2=2) @ prior


def test_matches_the_formula_with_missing_labels_and_an_unused_category():
    _, *columns = crowd([0.9, 0.7, 0.6, 0.5], documents=40)
    columns = [column[np.arange(160) % 7 > 0] for column in columns]
    fit = dawid_skene(*columns, categories=4)
    posterior, reliability = by_the_formula(*columns, 4)
    assert fit.posterior == pytest.approx(posterior, abs=1e-9)
    assert fit.reliability == pytest.approx(reliability, abs=1e-9)


@pytest.fixture
def as_if_large(monkeypatch):
    return lambda: monkeypatch.setattr("evaluation.stats.dawid_skene.FEW_CELLS", 0)


def test_a_large_fit_matches_the_formula_among_each_documents_labels(as_if_large):
    _, *columns = crowd([0.9, 0.7, 0.5], documents=60, categories=6)
    columns = [column[np.isin(np.arange(180) % 12, [0, 1, 2, 3, 5, 7, 9, 10, 11])] for column in columns]
    as_if_large()
    fit, spread = dawid_skene(*columns, categories=101), np.zeros((60, 101))
    np.add.at(spread, (np.arange(60)[:, None], fit.candidates), fit.posterior)
    posterior, reliability = by_the_formula(*columns, 101, among_labels=True)
    assert spread == pytest.approx(posterior, abs=1e-9)
    assert fit.reliability == pytest.approx(reliability, abs=1e-9)


@pytest.mark.parametrize("overlap", [2, 3, 5])
def test_a_large_fit_is_about_as_often_right_as_the_full_one(as_if_large, overlap):
    truth, *columns = crowd([0.9, 0.6, 0.7, 0.6, 0.6][:overlap], documents=2000, categories=120)
    full = dawid_skene(*columns, categories=120)
    as_if_large()
    fit = dawid_skene(*columns, categories=120)
    assert fit.candidates.shape[1] <= overlap
    assert (fit.winners == truth).mean() == pytest.approx((full.winners == truth).mean(), abs=0.01)
    assert fit.reliability == pytest.approx(full.reliability, abs=0.02)


def test_recovers_each_annotators_accuracy_and_beats_the_vote():
    accuracies = [0.95, 0.9, 0.5, 0.4, 0.35]
    truth, documents, annotators, labels = crowd(accuracies)
    fit = dawid_skene(documents, annotators, labels, categories=3)
    voted = np.array([np.bincount(row).argmax() for row in labels.reshape(-1, 5)])
    assert fit.reliability == pytest.approx(accuracies, abs=0.06)
    assert (fit.posterior.argmax(axis=1) == truth).mean() > (voted == truth).mean() + 0.05


def test_the_order_of_labels_annotators_and_categories_changes_nothing():
    _, documents, annotators, labels = crowd([0.9, 0.7, 0.6], documents=50)
    order = np.random.default_rng(1).permutation(len(labels))
    fit = dawid_skene(documents, annotators, labels, categories=3)
    other = dawid_skene(documents[order], 2 - annotators[order], 2 - labels[order], categories=3)
    assert other.posterior[:, ::-1] == pytest.approx(fit.posterior)
    assert other.reliability[::-1] == pytest.approx(fit.reliability)


def test_thousands_of_labels_on_a_document_do_not_underflow():
    truth, *columns = crowd([0.6] * 3000, documents=4)
    assert dawid_skene(*columns, categories=3).posterior.argmax(axis=1).tolist() == truth.tolist()
