"""Whether agreement rose, for every type of question."""

from itertools import combinations

import pytest
from statsmodels.stats.multitest import multipletests

from evaluation.scoring.agreement.changes import changes
from evaluation.scoring.agreement.overall import summarise
from tests.scoring.agreement.kinds import KINDS, NAMES

FRESH = range(1000, 1120)


def change(after, before):
    return changes([(after, before)], NAMES)[0][0]


def headline(agreement):
    return summarise(agreement).figures[agreement.headline_key].value


def careless(kind, annotator, documents):
    return [(d, annotator, v) for d, who, v in kind.rows(care=0, documents=documents, seed=9) if who == 11]


def test_more_care_shows_as_a_rise_overall_and_in_each_category(kind):
    before = kind.of(kind.rows(care=0.3, documents=range(120)))
    after = kind.of(kind.rows(care=0.95, documents=range(100, 220), seed=1))
    rise = change(after, before)
    assert rise.change.value == pytest.approx(headline(after) - headline(before))
    assert (rise.shared_documents, len(rise.categories)) == (20, len(kind.question.categories))
    assert {row.verdict for row in (rise.main_row, rise.mean_row, *rise.categories)} == {"rose"}


def test_dropping_careless_annotators_is_no_rise(kind):
    careful = kind.rows(care=0.8, documents=range(120))
    before = kind.of(careful + careless(kind, 44, range(120)) + careless(kind, 55, range(120))[:90])
    after = kind.of(kind.rows(care=0.8, documents=FRESH, seed=1))
    found = change(after, before)
    assert headline(after) - headline(before) > 0.2
    assert found.common_before == pytest.approx(headline(kind.of(careful)))
    assert (found.common_annotators, found.only_before, found.only_after) == (3, ["44", "55"], [])
    assert {row.verdict for row in (found.main_row, found.mean_row, *found.categories)} == {"inconclusive"}


def test_one_annotator_in_common_gives_no_verdict(kind):
    renamed = [(d, who if who == 11 else -who, v) for d, who, v in kind.rows(care=1, documents=FRESH)]
    found = change(kind.of(renamed), kind.of(kind.rows(care=0.2)))
    assert (found.verdict, found.change.value) == (None, None)
    assert "Fewer than two annotators" in found.change.reason


def test_labelling_only_the_disputed_documents_again_gives_no_verdict(kind):
    before = kind.of(kind.rows(care=0.7, documents=range(80)))
    after = kind.of(kind.rows(care=0.9, documents=before.ratings.documents[before.disputed].tolist(), seed=1))
    for found in (change(after, before), change(before, after)):
        assert "chosen for disagreement" in found.change.reason


def test_swapping_the_rounds_mirrors_the_change(kind):
    before, after = kind.of(kind.rows(care=0.6)), kind.of(kind.rows(care=0.8, documents=FRESH, seed=1))
    there, back = (change(*pair) for pair in ((after, before), (before, after)))
    assert (back.p_value, back.change.low) == pytest.approx((there.p_value, -there.change.high))


@pytest.mark.long
def test_many_questions_are_corrected_and_no_interval_contradicts_its_verdict():
    pairs = [
        (
            kind.of(kind.rows(care=0.8, documents=FRESH[:60], seed=n)),
            kind.of(kind.rows(care=0.6, seed=50 + n)),
        )
        for n, kind in enumerate(KINDS * 3)
    ]
    tests, mean = changes(pairs, NAMES)
    unadjusted = [test.unadjusted_p_value for test in tests]
    assert [test.p_value for test in tests] == pytest.approx(multipletests(unadjusted, method="holm")[1])
    assert sum(p < 0.05 for p in unadjusted) > sum(test.verdict == "rose" for test in tests) > 0
    rows = [row for one in tests for row in (one.main_row, one.mean_row, *one.categories)]
    for test in (mean.row, *rows):
        assert (test.change.low > 0, test.change.high < 0) == (
            test.verdict == "rose",
            test.verdict == "fell",
        )
    assert (mean.mean_change_questions, mean.mean_change_verdict) == (len(tests), "rose")
    assert mean.mean_change.value == pytest.approx(sum(test.change.value for test in tests) / len(tests))


def test_the_same_question_asked_five_times_is_no_surer_than_once(kind):
    pair = (
        kind.of(kind.rows(care=0.8, documents=FRESH, seed=1)),
        kind.of(kind.rows(care=0.7, documents=range(120))),
    )
    alone, mean = change(*pair).change, changes([pair] * 5, NAMES)[1].mean_change
    assert mean.high - mean.low == pytest.approx(alone.high - alone.low, rel=0.1)


def test_a_mean_over_pairs_of_few_documents_is_not_tested_against_one_of_many():
    kind = KINDS[0]

    def in_pairs(documents, seed):
        """Six annotators, of whom two label each document."""
        rows, pairs = kind.rows(care=0.8, documents=documents, seed=seed), list(combinations(range(6), 2))
        return kind.of([(d, pairs[d % len(pairs)][who == 11], value) for d, who, value in rows if who != 33])

    pilot, again, large = in_pairs(range(60), 0), in_pairs(range(60, 120), 1), in_pairs(range(120, 1020), 2)
    unequal, equal = change(large, pilot), change(again, pilot)
    assert (unequal.verdict, unequal.mean_row.verdict) == ("inconclusive", None)
    assert unequal.kappa_change.value == pytest.approx(unequal.mean_row.after - unequal.mean_row.before)
    assert "far fewer documents" in unequal.kappa_change.note
    assert equal.mean_row.verdict == "inconclusive"
