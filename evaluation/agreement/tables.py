"""The API's lists as flat tables, for download."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from evaluation.agreement import bodies
from evaluation.agreement.bodies import Body
from evaluation.agreement.disagreements import Case, case_body
from evaluation.agreement.results import Breakdown, Comparison, PairDetail, RoundAgreement, Team, Trend
from evaluation.reports.files import Table
from evaluation.stats.estimate import Estimate

DISAGREEMENT_COLUMNS = ["id", "text", "cause", "annotator", "value", "skipped", "unsure", "comment"]


def flat(records: Iterable[Body], *first: str) -> Table:
    """An estimate becomes a column for its value and two for its interval. Nested lists are left out.

    The `first` columns give even a table without rows a header.

    >>> flat([{"a": "ana", "kappa": Estimate(0.5, 0.25, 0.75)}])
    (['a', 'kappa', 'kappa_low', 'kappa_high'], [['ana', 0.5, 0.25, 0.75]])
    """
    rows = [dict(_cells(record)) for record in records]
    columns = list(dict.fromkeys(chain(first, *rows)))
    return columns, [[row.get(name) for name in columns] for row in rows]


def _cells(record: Body) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, Estimate):
            yield from ((name, value.value), (f"{name}_low", value.low), (f"{name}_high", value.high))
        elif not isinstance(value, list):
            yield name, value


def trend(data: Trend) -> Table:
    return flat(bodies.trend_body(data)["results"], "name", "round")


def summary(report: RoundAgreement) -> Table:
    return flat([bodies.standing_body(report.standing)])


def categories(report: RoundAgreement) -> Table:
    return flat(map(bodies.category_body, report.categories), "key", "name", "documents")


def confusions(report: RoundAgreement) -> Table:
    return flat(map(bodies.confusion_body, report.confusions), "first", "second", "documents", "share")


def pairs(report: RoundAgreement) -> Table:
    return flat((bodies.pair_body(pair, report.names) for pair in report.pairs.listed), "a", "b", "documents")


def pair(detail: PairDetail) -> Table:
    return flat(bodies.pair_detail_body(detail)["cells"], "first", "second", "count")


def breakdown(data: Breakdown) -> Table:
    return flat(bodies.breakdown_body(data)["groups"], "value", "documents")


def annotators(team: Team) -> Table:
    return flat(bodies.team_body(team)["annotators"], "annotator", "labels", "documents")


def habits(team: Team) -> Table:
    people = bodies.team_body(team)["annotators"]
    records = ({"annotator": person["annotator"]} | habit for person in people for habit in person["habits"])
    return flat(records, "annotator", "name", "own", "others")


def changes(comparison: Comparison) -> Table:
    overall = {
        "key": None,
        "name": "Overall",
        "before": comparison.before.headline.value,
        "after": comparison.after.headline.value,
        "change": comparison.change.headline,
        "verdict": comparison.verdict,
    }
    return flat([overall, *bodies.category_change_bodies(comparison)])


def disagreements(cases: Iterable[Case]) -> Table:
    """A row for each label."""
    records = (body | label for body in map(case_body, cases) for label in body["labels"])
    return DISAGREEMENT_COLUMNS, ([record[name] for name in DISAGREEMENT_COLUMNS] for record in records)
