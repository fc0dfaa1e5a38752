import re

from tests.cast import PREFERENCE, TONE


def test_an_outsider_cannot_tell_that_a_project_exists(cast):
    real, imaginary = (
        cast.outsider.get(f"/api/v1/projects/{slug}/members/", expect=404) for slug in ("study", "none")
    )
    assert real == imaginary
    assert "Study" not in cast.outsider.page("members/", expect=404)


def sections(person):
    tabs = re.search(r'aria-label="Project">(.*?)</nav>', person.page("guideline/"), re.DOTALL)[1]
    return re.findall(r">([^<]+)</a>", tabs)


def test_the_corpus_is_offered_once_a_question_has_an_estimate(make_cast):
    lead = make_cast([PREFERENCE]).lead
    assert "Corpus" not in sections(lead)
    lead.post("revisions/", guideline="", questions=[PREFERENCE, TONE], summary="Tone too.")
    assert "Corpus" in sections(lead)


def test_each_role_is_offered_its_own_sections(cast):
    workflow = ["Overview", "Documents", "Guideline", "Rounds", "Gold", "Models", "Corpus"]
    assert sections(cast.lead) == [*workflow, "My work", "Feedback", "Members", "Settings"]
    assert sections(cast.expert) == [*workflow, "My work", "Feedback"]
    assert sections(cast.ana) == ["My work", "Feedback", "Guideline"]
    assert sections(cast.modeller) == ["Guideline", "Gold", "Models"]
