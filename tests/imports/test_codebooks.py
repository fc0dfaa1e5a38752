"""Files of labels under a codebook with follow-ups, a tree and free text."""

import pytest

from annotation.files.writers import FORMATS
from annotation.labels.models import Label
from tests.cast import CODEBOOK
from tests.wizard import Wizard

HEADER = "id,text,annotator,relevant,topic,severity,why\n"
CODED = HEADER + "1,One,kim,yes,Nature > Fire,high,=Smoke\n2,Two,kim,no,,,\n"
FIRE = {"relevant": "yes", "topic": "fire", "severity": "high", "why": "=Smoke"}


@pytest.fixture
def cast(make_cast):
    return make_cast(CODEBOOK)


def answers(**filters):
    return [label.answers for label in Label.objects.counted().filter(**filters).order_by("document")]


@pytest.mark.long
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_round_goes_out_and_comes_back_unchanged(cast, suffix):
    Wizard(cast.lead, "import/labels/", CODED).confirm()
    cast.lead.upload("rounds/import/", cast.lead.download(f"rounds/1/labels.{suffix}"), f"labels.{suffix}")
    assert answers(round__number=1) == answers(round__number=2) == [FIRE, {"relevant": "no"}]


def test_answers_that_were_not_asked_for_or_have_children_are_refused_by_row(cast):
    rows = "1,A,kim,no,fire,,\n2,B,kim,yes,crime,low,\n3,C,kim,,crime,,\n4,D,kim,yes,nature,,\n"
    errors = cast.lead.upload("rounds/import/", HEADER + rows, expect=400)["errors"]
    assert [error["code"] for error in errors] == [*["not_asked"] * 3, "unknown_category"]
    assert [error["row"] for error in errors] == [2, 3, 4, 5]


def test_an_empty_set_where_nothing_was_asked_is_no_answer(make_cast):
    cast = make_cast([CODEBOOK[0], CODEBOOK[1] | {"type": "multi_label"}])
    cast.lead.upload("rounds/import/", "id,text,annotator,relevant,topic\n1,A,kim,no,[]\n2,B,kim,yes,[]\n")
    assert answers() == [{"relevant": "no"}, {"relevant": "yes", "topic": []}]


def test_a_follow_up_that_is_added_to_a_round_must_fit_the_stored_parent(cast):
    cast.lead.upload("rounds/import/", "id,text,annotator,relevant\n1,A,kim,yes\n2,B,kim,no\n")
    for row in ("2,kim,crime", "1,lou,crime"):
        refusal = cast.lead.upload("rounds/import/", f"id,annotator,topic\n{row}\n", round=1, expect=400)
        assert refusal["errors"][0]["code"] == "not_asked"
    cast.lead.upload("rounds/import/", "id,annotator,topic\n1,kim,crime\n", round=1)
    assert answers()[0] == {"relevant": "yes", "topic": "crime"}


def test_a_corrected_parent_takes_its_follow_ups_along(cast):
    cast.lead.upload("rounds/import/", CODED)
    cast.lead.upload(
        "rounds/import/", "id,annotator,relevant\n1,kim,no\n", round=1, options={"labels": "replace"}
    )
    assert answers()[0] == {"relevant": "no", "why": "=Smoke"}
