import numpy as np
import pytest

from evaluation.stats.splitting import fill_empty_parts, join, split

HOLDOUT, FOLDS = [0.7, 0.1, 0.2], [0.2] * 5
each_design = pytest.mark.parametrize("shares", [HOLDOUT, FOLDS])


def single(labels):
    return [[label] for label in labels]


@each_design
@pytest.mark.parametrize("seed", range(10))
def test_single_labels_are_dealt_almost_exactly(shares, seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(4, size=rng.integers(30, 400), p=[0.6, 0.3, 0.07, 0.03])
    parts = split(single(labels), np.arange(len(labels)), shares, seed=seed)
    assert np.bincount(parts) == pytest.approx(np.multiply(shares, len(labels)), abs=1)
    for label in set(labels):
        sizes = np.bincount(parts[labels == label], minlength=len(shares))
        assert sizes == pytest.approx(np.multiply(shares, sizes.sum()), abs=2)


@each_design
def test_label_sets_are_balanced_in_every_category(shares):
    chosen = np.random.default_rng(0).random((1000, 8)) < [0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01]
    classes = [np.flatnonzero(row).tolist() or [8] for row in chosen]
    parts = split(classes, np.arange(1000), shares, seed=1)
    for part, share in enumerate(shares):
        assert chosen[parts == part].sum(axis=0) == pytest.approx(share * chosen.sum(axis=0), abs=2, rel=0.04)
        assert (parts == part).sum() == pytest.approx(share * 1000, abs=1)


@each_design
def test_groups_stay_whole_and_the_parts_stay_balanced(shares):
    rng = np.random.default_rng(0)
    groups = np.arange(120).repeat(rng.integers(1, 40, size=120))
    labels = (rng.random(len(groups)) < rng.beta(1, 3, size=120)[groups]).astype(int)
    parts = split(single(labels), groups, shares, seed=1)
    assert len(set(zip(groups, parts, strict=True))) == 120
    for label in (0, 1):
        assert np.bincount(parts[labels == label]) / (labels == label).sum() == pytest.approx(
            shares, abs=0.01
        )


@pytest.mark.parametrize("groups", [np.arange(210), np.arange(20).repeat(np.arange(1, 21))])
def test_the_seed_alone_decides(groups):
    first, again, other = (split(single(np.arange(210) % 2), groups, FOLDS, seed=seed) for seed in (1, 1, 2))
    assert first.tolist() == again.tolist()
    assert len(set(zip(first, other, strict=True))) > 5


def test_classes_of_one_document_do_not_all_go_to_training():
    parts = split(single(range(100)), np.arange(100), HOLDOUT, seed=0)
    assert np.bincount(parts).tolist() == [70, 10, 20]


def test_unlabelled_documents_are_dealt_by_themselves():
    parts = split([[0]] * 50 + [[]] * 200, np.arange(250), HOLDOUT, seed=0)
    assert np.bincount(parts[:50]).tolist() == [35, 5, 10]
    assert np.bincount(parts[50:]).tolist() == [140, 20, 40]


def test_each_part_gets_a_labelled_group_however_small_its_share():
    groups = np.arange(4).repeat([12, 10, 8, 10])
    parts = split([[0]] * 30 + [[]] * 10, groups, [0.9, 0.05, 0.05], seed=0)
    fill_empty_parts(parts, groups, np.arange(40) < 30, 3, barred=np.zeros(40, dtype=bool))
    assert parts[:30].tolist() == [0] * 12 + [1] * 10 + [2] * 8


@pytest.mark.parametrize("size", [1, 10])
@pytest.mark.parametrize("seed", range(3))
def test_barred_groups_stay_out_of_the_last_part_and_the_others_make_up_for_them(size, seed):
    groups, barred = np.arange(200) // size, np.arange(200) % 40 == 0
    parts = split(single(np.arange(200) % 2), groups, HOLDOUT, seed=seed, barred=barred)
    assert 2 not in parts[np.isin(groups, groups[barred])]
    assert np.bincount(parts).tolist() == [140, 20, 40]


def test_an_empty_last_part_is_not_filled_with_a_barred_group():
    groups, parts = np.arange(3).repeat([1, 2, 3]), np.array([0, 1, 1, 0, 0, 0])
    fill_empty_parts(parts, groups, np.ones(6, dtype=bool), 3, barred=groups == 0)
    assert parts.tolist() == [1, 2, 2, 0, 0, 0]


def test_a_text_in_two_novels_joins_them():
    texts, novels = np.array([0, 1, 1, 2, 3, 4]), np.array([0, 0, 1, 1, 2, 2])
    assert join(texts, novels).tolist() == [0, 0, 0, 0, 1, 1]
