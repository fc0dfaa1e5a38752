import pytest

from annotation.errors import Invalid
from evaluation.corpus.dates import into_periods
from evaluation.corpus.results import DateOrder, Period


def periods(values, period="day", order=None, labelled=300):
    return [found and found[1] for found in into_periods(values, Period(period), order, labelled)[1]]


@pytest.mark.parametrize(
    "value",
    [
        "2020-03-04",
        "2020-03-04T23:30:00-08:00",
        "2020-03-04 10:00",
        "2020/3/4",
        "20200304",
        "04.03.2020",
        "4. März 2020",
        "4 de marzo de 2020",
        "04-Mar-2020",
        "March 4th, 2020 at 9:05 PM",
        "Wed, 04 Mar 2020 10:00:00 GMT",
        "Wed Mar 04 20:19:24 +0000 2020",
        "2020年3月4日",
        "1583316000",
        "2020030410",
        "20200304103000",
    ],
)
def test_spellings_of_one_day(value):
    assert periods([value]) == ["2020-03-04"]


def test_unix_times_of_the_last_century():
    assert periods(["946684800", "946684800000"]) == ["2000-01-01"] * 2


def test_periods_and_what_is_too_vague_for_them():
    values = ["2021-01-03", "11/2020", "Q2 2020", "1999.0", "2020-02-30", "soon", ""]
    assert periods(values, "week") == ["2020-W53", *[None] * 6]
    assert periods(values, "quarter") == ["2021-Q1", "2020-Q4", "2020-Q2", *[None] * 4]
    assert periods(values, "decade") == ["2020s", "2020s", "2020s", "1990s", *[None] * 3]


def test_the_other_dates_or_the_user_say_what_comes_first():
    assert periods(["3/4/2020", "13/4/2020"])[0] == "2020-04-03"
    assert periods(["3/4/2020", "4/13/2020 9:00"])[0] == "2020-03-04"
    assert periods(["3/4/2020"], order=DateOrder.MONTH_FIRST) == ["2020-03-04"]
    assert periods(["3/4/2020", "13/4/2021", "4/13/2022"], "year") == ["2020", "2021", "2022"]


@pytest.mark.parametrize(
    ("values", "said"),
    [
        (["3/4/2020"], "the day or the month"),
        (["13/4/2020", "4/13/2020"], "has the day first"),
        (["13/4/20"], "century"),
        (["2020"], "name no month"),
    ],
)
def test_what_is_ambiguous_is_refused(values, said):
    with pytest.raises(Invalid, match=said):
        periods(values, "month")


def test_the_proposed_period_leaves_each_some_labels():
    months = [f"{year}-{month:02}-01" for year in range(2015, 2020) for month in range(1, 13)]
    assert [periods(months, "auto", labelled=n)[0] for n in (10, 300, 600)] == ["2015", "2015", "2015-Q1"]
    assert periods(months[:5], "auto", labelled=100)[0] == "2015-01"
    assert periods(["1850", "1901", "1990"], "auto", labelled=50)[0] == "1850s"
