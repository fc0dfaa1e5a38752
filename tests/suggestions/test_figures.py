import numpy as np
import pytest
from scipy.stats import ttest_ind
from statsmodels.stats.proportion import confint_proportions_2indep

from evaluation.stats.two_groups import mean_difference, share_difference
from tests.suggestions.conftest import IDS, accept, add_run, work


@pytest.mark.parametrize(("a", "n", "b", "m"), [(56, 70, 48, 80), (30, 30, 9, 12), (0, 5, 0, 40)])
def test_a_difference_of_shares_has_the_interval_of_agresti_and_caffo(a, n, b, m):
    found = share_difference(np.arange(n) < a, np.arange(m) < b)
    assert (found.low, found.high) == pytest.approx(
        confint_proportions_2indep(a, n, b, m, method="agresti-caffo")
    )


def test_a_difference_of_means_has_welchs_interval():
    a, b = np.random.default_rng(0).lognormal(size=(2, 30))
    found = mean_difference(a, b[:9])
    assert (found.low, found.high) == pytest.approx(
        ttest_ind(a, b[:9], equal_var=False).confidence_interval()
    )
    assert mean_difference(a[:1], b).low is None


def test_the_effects_compare_only_documents_that_the_model_answered(study):
    compared, found = study.blind - set(IDS[:8]), study.lead.get("rounds/1/suggestions/")
    share = np.mean([int(key[1:]) % 2 for key in compared])
    assert found["agreement"]["assisted"] == {"documents": len(study.assisted), "mean": 1}
    assert found["agreement"]["blind"] == {"documents": len(compared), "mean": pytest.approx(share)}
    assert 0 < found["agreement"]["difference"]["low"] < 1 - share < found["agreement"]["difference"]["high"]
    assert found["seconds"]["blind"] == {"documents": len(compared), "mean": 8}
    assert (found["seconds"]["difference"]["value"], found["without_suggestion"]) == (-6, 8)
    assert "more than chance would explain" in study.lead.page("rounds/1/suggestions/")


def test_agreement_is_of_the_blind_share_unless_more_is_asked_for(study):
    expected = {"": ("blind", 20), "assisted": ("assisted", len(study.assisted)), "all": ("all", 40)}
    for asked, (measured_on, documents) in expected.items():
        found = study.lead.get(f"rounds/1/agreement/?labels={asked}")
        assert (found["measured_on"], found["documents"]) == (measured_on, documents)
        (row,) = study.lead.get(f"rounds/1/agreement/questions/?labels={asked}")["results"]
        assert (row["measured_on"], row["documents"]) == (measured_on, documents)
    assert "labels=all&amp;question=tone" in study.lead.page("rounds/1/agreement/questions/?labels=all")
    assert study.lead.get("agreement/")["results"][0]["documents"] == 20
    assert "These figures are of the blind labels" in study.lead.page("rounds/1/agreement/")
    assert "don’t report them" in study.lead.page("rounds/1/agreement/?labels=assisted")
    assert b"blind documents" in study.lead.download("rounds/1/agreement/summary.md")
    study.add_labels({key: {"ana": "pos", "ben": "pos"} for key in IDS[:4]})
    notes = study.lead.get("rounds/2/agreement/?against=1")["notes"]
    assert "Round 1 had suggestions. Its figures are of its blind documents." in notes


def test_a_dispute_lists_only_the_labels_that_were_measured(cast):
    round = cast.add_labels({"d": {"ana": "pos", "ben": "neg", "cy": "neu"}})
    round.labels.filter(annotator__name="cy").update(assisted=True)
    for asked, names in (("", {"ana", "ben"}), ("all", {"ana", "ben", "cy"})):
        (dispute,) = cast.lead.get(f"rounds/1/disagreements/?labels={asked}")["results"]
        assert {label["annotator"] for label in dispute["labels"]} == names


def test_a_lead_who_has_yet_to_label_doesnt_see_the_effects(cast):
    cast.add_documents(4)
    cast.open_round(["ana", "lea"], suggestions={"run": add_run(cast, dict.fromkeys(IDS[:4], "pos"))})
    assert "Nothing to compare" in cast.expert.page("rounds/1/suggestions/")
    work(cast.ana)
    cast.lead.get("rounds/1/suggestions/", 403)


def test_accepting_quickly_raises_no_alert_but_accepting_far_quicker_than_others_does(cast):
    cast.add_documents(len(IDS))
    rash = cast.join("rash")
    run = add_run(cast, dict.fromkeys(IDS, "pos"))
    cast.open_round(["ana", "ben", "eve", "rash"], 4, suggestions={"run": run, "blind_share": 0.1})

    def corrects(item):
        return {"tone": "neu"} if int(item["id"][1:]) % 3 else accept(item)

    for careful in (cast.ben, cast.expert):
        work(careful, answer=corrects, seconds=lambda item: 3 if corrects(item) == item["suggestion"] else 40)
    work(cast.ana, seconds=lambda item: 3 if item["suggestion"] else 40)
    work(rash, seconds=lambda item: 0.2)
    rows = cast.lead.get("rounds/1/quality/")["annotators"]
    assert {
        row["annotator"]: [alert["kind"] for alert in row["alerts"]] for row in rows if row["alerts"]
    } == {"rash": ["rushing"]}
