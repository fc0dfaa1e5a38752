"""What the reports say about particular, small sets of answers."""

import random

import pytest

from annotation.question_types import parse_question
from evaluation.scoring.agreement import disputes
from evaluation.scoring.agreement.annotators import all_pairs, pair_table, per_annotator
from evaluation.scoring.agreement.changes import changes
from evaluation.scoring.agreement.interval import IntervalAgreement
from evaluation.scoring.agreement.nominal import NominalAgreement
from evaluation.scoring.agreement.ordinal import OrdinalAgreement
from evaluation.scoring.agreement.overall import summarise
from evaluation.scoring.agreement.sets import SetAgreement
from evaluation.scoring.agreement.spans import SpanAgreement
from evaluation.scoring.answers import Answers
from tests.scoring.agreement.kinds import NAMES

TYPES = {
    "single_label": NominalAgreement,
    "ordinal": OrdinalAgreement,
    "multi_label": SetAgreement,
    "numeric": IntervalAgreement,
    "spans": SpanAgreement,
}


def agreement(type, documents, **settings):
    rows = [(d, who, value) for d, values in enumerate(documents) for who, value in enumerate(values)]
    return TYPES[type](parse_question({"key": "q", "type": type, **settings}), Answers.of(rows))


def confusions(agreement):
    return [(c.first, c.second, c.documents) for c in disputes.confusions(agreement)]


def worst_first(agreement):
    return disputes.worst_first(agreement, agreement.disputed)


def test_skew_is_explained_beside_high_raw_agreement():
    summary = summarise(agreement("single_label", ["nn"] * 19 + ["ny"], categories=["y", "n"]))
    assert summary.figures["alpha"].value == pytest.approx(0)
    assert summary.figures["raw_agreement"].value == 0.95
    assert "skewed" in summary.notes[0]
    assert "approximate" in summary.figures["alpha"].note


def test_a_crowd_is_told_that_its_mean_kappa_is_too_low():
    rng = random.Random(0)
    rows = [
        (document, who, "yn"[(document + (rng.random() < 0.1)) % 2])
        for document in range(300)
        for who in rng.sample(range(50), 3)
    ]
    question = parse_question({"key": "q", "type": "single_label", "categories": ["y", "n"]})
    summary = summarise(NominalAgreement(question, Answers.of(rows)))
    assert summary.figures["alpha"].value == pytest.approx(0.64, abs=0.06)
    assert summary.figures["mean_kappa"].value < 0.5
    assert "Report alpha instead" in summary.notes[0]


def test_balanced_answers_need_no_note():
    summary = summarise(agreement("single_label", ["nn", "yy", "ny"] * 10, categories=["y", "n"]))
    assert (summary.notes, summary.figures["alpha"].note) == ([], None)


def test_a_constant_annotators_kappa_is_zero_and_explained():
    (pair,) = all_pairs(agreement("single_label", ["nn", "ny", "ny"], categories=["y", "n"]), NAMES).listed
    assert pair.figures["kappa"].value == pytest.approx(0)
    assert "always gave the same answer" in pair.figures["kappa"].note


def test_an_undefined_pair_is_counted_and_left_out_of_the_mean():
    rows = [(0, 1, "y"), (0, 2, "y"), (1, 2, "y"), (1, 3, "y"), (2, 2, "n"), (2, 3, "n")]
    question = parse_question({"key": "q", "type": "single_label", "categories": ["y", "n"]})
    found = NominalAgreement(question, Answers.of(rows))
    assert (all_pairs(found, NAMES).undefined, summarise(found).figures["mean_kappa"].value) == (1, 1)


def test_of_too_many_pairs_those_with_most_documents_are_listed(monkeypatch):
    monkeypatch.setattr("evaluation.scoring.agreement.annotators.MOST_PAIRS_LISTED", 1)
    pairs = all_pairs(agreement("single_label", ["yy", "nnn"], categories=["y", "n"]), NAMES)
    assert ([(pair.a, pair.b) for pair in pairs.listed], pairs.unlisted) == ([("0", "1")], 2)


def test_confusions_are_ranked():
    found = agreement("single_label", ["ab", "cb", "bc", "aa"], categories=["a", "b", "c"])
    assert confusions(found) == [("b", "c", 2), ("a", "b", 1)]


def test_a_much_labelled_document_counts_by_its_labels_and_not_by_their_pairs():
    found = agreement("single_label", ["aaabb", "bc", "bc"], categories=["a", "b", "c"])
    shares = [(c.first, c.share) for c in disputes.confusions(found)]
    assert shares == [("b", pytest.approx(2 / 3.5)), ("a", pytest.approx(1.5 / 3.5))]


def test_a_far_miss_on_the_declared_scale_is_the_worst():
    documents = [("low", "mid"), ("low", "high"), ("mid", "mid")]
    assert worst_first(agreement("ordinal", documents, categories=["low", "mid", "high"])) == [1, 0]


def test_habits_set_an_annotator_against_the_others_on_the_same_documents():
    lenient, *_ = per_annotator(agreement("single_label", ["ynn", "yyn"], categories=["y", "n"]), NAMES)
    assert [(h.name, h.own, h.others) for h in lenient.habits] == [("y", 1, 0.25), ("n", 0, 0.75)]


def test_sets_tell_a_swap_from_an_omission():
    documents = [(["a", "c"], ["b", "c"]), (["a"], ["b"]), (["a", "c"], ["a"])]
    found = agreement("multi_label", documents, categories=["a", "b", "c"])
    assert confusions(found) == [("a", "b", 2), ("c", "Not chosen", 1)]


def test_spans_tell_boundaries_from_categories_and_omissions():
    def spans(*triples):
        return [dict(zip(("start", "end", "category"), triple, strict=True)) for triple in triples]

    first = spans((0, 4, "PER"), (5, 9, "PER"), (10, 14, "PER"), (20, 24, "LOC"))
    second = spans((0, 4, "PER"), (5, 7, "PER"), (10, 14, "LOC"))
    found = agreement("spans", [(first, second)], categories=["PER", "LOC"])
    assert confusions(found) == [("PER", "LOC", 1), ("PER", "Other boundaries", 1), ("LOC", "Not marked", 1)]
    figures = summarise(found).figures
    assert [figures["f1"].value, figures["f1_overlap"].value] == pytest.approx([2 / 7, 4 / 7])
    assert "2 × 1 / (4 + 3)" in pair_table(found, 0, 1, NAMES).working[-1]


def test_numbers_within_the_tolerance_agree():
    found = agreement("numeric", [(0.1, 0.4), (1, 2), (3, 9)], min=0, max=10, tolerance=0.3)
    assert worst_first(found) == [2, 1]
    assert summarise(found).figures["raw_agreement"].value == pytest.approx(1 / 3)


def test_a_short_scale_is_tabled_by_its_steps_and_a_long_one_by_ranges():
    short, long = (
        pair_table(agreement("numeric", [(1, 2), (3, 3)], min=1, max=top), 0, 1, NAMES) for top in (3, 101)
    )
    assert [heading.name for heading in short.rows] == ["1", "2", "3"]
    assert [heading.name for heading in long.rows[:2]] == ["1 to 11", "11 to 21"]


def test_icc_needs_a_complete_matrix():
    icc = summarise(agreement("numeric", [(1, 2, 2), (3, 3)], min=1, max=3)).figures["icc"]
    assert "every annotator" in icc.reason


def test_categories_are_compared_by_key_across_revisions():
    before = agreement("single_label", ["aa", "ab", "cc", "bb"], categories=["a", "b", "c"])
    after = agreement("single_label", ["aa", "cd", "cc", "dd"], categories=["d", "c", "a"])
    (change,), _ = changes([(after, before)], NAMES)
    rows = {category.key: category for category in change.categories}
    assert (list(rows), rows["c"].before, rows["a"].after) == (["c", "a"], 1, 1)


def test_rounds_of_different_types_are_not_compared():
    before, after = (
        agreement(type, ["aa", "ab"], categories=["a", "b"]) for type in ("single_label", "ordinal")
    )
    assert "another type" in changes([(after, before)], NAMES)[0][0].change.reason
