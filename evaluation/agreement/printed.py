"""Agreement's tables as they stand in a paper."""

from collections.abc import Iterable, Sequence

from annotation.web.components import counted
from evaluation.agreement.results import Breakdown, Comparison, RoundAgreement, Standing, Team, Trend
from evaluation.reports.formatting import figure, with_interval
from evaluation.reports.typesetting import Printed
from evaluation.scoring.agreement.measures import MEASURES, named
from evaluation.scoring.agreement.results import Figures
from evaluation.stats.estimate import Estimate

Row = tuple[str, int, Figures]
"""A name, its number of documents, and its figures."""


def trend(data: Trend) -> Printed:
    whole = data.latest.summary if data.latest else None
    keys = [whole.headline, whole.mean, "raw_agreement"] if whole else []
    rows = [
        [
            _round(standing),
            str(standing.revision),
            f"{standing.summary.annotators:,}",
            f"{standing.summary.documents:,}",
            *_cells(standing.summary.figures, keys),
        ]
        for standing in data.measured
    ]
    header = ["Round", "Revision", "Annotators", "Documents", *_names(keys)]
    return _printed("Agreement in each round, on documents with two or more labels", header, rows)


def summary(data: RoundAgreement) -> Printed:
    figures = named(data.standing.summary.figures)
    rows = ([measure.name, with_interval(estimate)] for measure, estimate in figures)
    return _printed(f"Agreement {_in(data.standing)}", ["Measure", "Value"], rows)


def categories(data: RoundAgreement) -> Printed:
    whole = data.standing.summary
    rows = [(row.name, row.documents, row.figures) for row in data.categories if row.documents]
    keys = [key for key in (rows[0][2] if rows else whole.figures) if key in whole.figures]
    overall = ("Overall", whole.documents, whole.figures)
    return _listed(f"Agreement {_in(data.standing)}", "Category", [*rows, overall], keys)


def pairs(data: RoundAgreement) -> Printed:
    names = data.names
    rows = [(f"{names[p.a]} and {names[p.b]}", p.documents, p.figures) for p in data.pairs.listed]
    return _listed(f"Agreement of each pair {_in(data.standing)}", "Pair", rows, data.pairs.measures)


def annotators(data: Team) -> Printed:
    standing = data.standing
    header = [
        "Annotator",
        "Documents",
        f"{standing.mean_measure.name} with the others",
        f"{standing.measure.name} without them",
    ]
    rows = [
        [name, f"{row.documents:,}", with_interval(row.with_others), with_interval(row.without)]
        for name, row in ((person.name, person.agreement) for person in data.annotators)
    ]
    return _printed(f"Each annotator against the others {_in(standing)}", header, rows)


def breakdown(data: Breakdown) -> Printed:
    rows = [(group.name, group.documents, group.figures) for group in data.groups]
    keys = list(rows[0][2]) if rows else []
    return _listed(f"Agreement by {data.field} {_in(data.standing)}", data.field, rows, keys)


def changes(data: Comparison) -> Printed:
    before, after = data.before, data.after
    rows = [
        *((row.name, row.before, row.after, row.change) for row in data.change.categories),
        ("Overall", before.headline.value, after.headline.value, data.change.headline),
    ]
    return _printed(
        f"{after.measure.name} under revisions {before.revision} and {after.revision} of the guideline",
        ["Category", f"Round {_round(before)}", f"Round {_round(after)}", "Change"],
        ([name, figure(old), figure(new), with_interval(change)] for name, old, new, change in rows),
    )


def _caveats(standing: Standing) -> list[str]:
    return ["open"] * standing.is_open + ["disputed only"] * standing.for_disagreement


def _round(standing: Standing) -> str:
    return str(standing.round) + "".join(f" ({caveat})" for caveat in _caveats(standing))


def _in(standing: Standing) -> str:
    summary = standing.summary
    counts = counted(summary.annotators, "annotator"), counted(summary.documents, "shared document")
    return f"in round {standing.round} ({', '.join([*counts, *_caveats(standing)])})"


def _names(keys: Sequence[str]) -> list[str]:
    return [MEASURES[key].name for key in keys]


def _cells(figures: Figures, keys: Sequence[str]) -> list[str]:
    return [with_interval(figures.get(key, Estimate(None))) for key in keys]


def _listed(caption: str, what: str, rows: Iterable[Row], keys: Sequence[str]) -> Printed:
    cells = ([name, f"{documents:,}", *_cells(figures, keys)] for name, documents, figures in rows)
    return _printed(caption, [what, "Documents", *_names(keys)], cells)


def _printed(caption: str, header: list[str], rows: Iterable[list[str]]) -> Printed:
    return Printed(f"{caption}, with 95% intervals.", header, list(rows), "l" + "r" * (len(header) - 1))
