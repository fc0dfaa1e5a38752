"""An estimate as tables: for a page, for a spreadsheet, and typeset for a paper."""

from collections.abc import Iterator
from dataclasses import dataclass

from annotation.errors import quote
from evaluation.corpus.parameters import CorpusScope
from evaluation.corpus.results import CorpusEstimate, Figures, Group
from evaluation.corpus.sentences import Unit, denominator, difference
from evaluation.reports.files import Table
from evaluation.reports.typesetting import PaperTable
from evaluation.stats.estimate import Estimate

COLUMNS = "figure", "category", "estimate", "low", "high", "approximate", "model_count"


@dataclass(frozen=True)
class Row:
    unit: Unit
    figures: Figures
    group: Group | None = None

    @property
    def estimate(self) -> Estimate:
        return self.figures.of(self.unit.category)

    @property
    def value(self) -> str:
        return self.unit.write(self.estimate.value)

    @property
    def interval(self) -> str:
        return self.unit.interval(self.estimate)

    @property
    def claimed(self) -> str:
        return self.unit.write(self.figures.claimed(self.unit.category))

    @property
    def name(self) -> str:
        path = self.unit.scope.question.paths.get(self.unit.category, ())
        return " › ".join(category.name for category in path) or self.unit.name


def keys_of(figures: Figures) -> list[str]:
    return [*([""] if figures.mean else []), *(figures.shares or ())]


def overall_rows(scope: CorpusScope, result: CorpusEstimate) -> list[Row]:
    return [Row(Unit(scope, key), result.figures) for key in keys_of(result.figures)]


def group_rows(scope: CorpusScope, result: CorpusEstimate) -> list[Row]:
    return [Row(Unit(scope, result.category), group.figures, group) for group in result.groups]


def _cells(figures: Figures) -> Iterator[tuple[object, ...]]:
    for key in keys_of(figures):
        one = figures.of(key)
        yield (
            "share" if key else "mean",
            key,
            one.value,
            one.low,
            one.high,
            bool(one.note),
            figures.claimed(key),
        )


def overall(result: CorpusEstimate) -> Table:
    rows = [(*cells, result.documents, result.labelled) for cells in _cells(result.figures)]
    return (*COLUMNS, "documents", "labelled"), rows


def groups(result: CorpusEstimate) -> Table:
    """The rows of a difference name the group that is subtracted under `minus`."""
    rows: list[tuple[object, ...]] = [
        (group.value, None, *cells, group.documents, group.labelled)
        for group in result.groups
        for cells in _cells(group.figures)
    ]
    if compared := result.difference:
        rows += [(compared.group, compared.against, *cells, None, None) for cells in _cells(compared.figures)]
    return ("group", "minus", *COLUMNS, "documents", "labelled"), rows


def printed_overall(scope: CorpusScope, result: CorpusEstimate) -> PaperTable:
    rows = [[row.name, *_printed(row)] for row in overall_rows(scope, result)]
    caption = f"{quote(scope.question.name)} over {denominator(scope, result)}{_basis(result)}"
    return _table(caption, ["Category"], rows, scope)


def printed_groups(scope: CorpusScope, result: CorpusEstimate) -> PaperTable:
    unit = Unit(scope, result.category)
    rows = [
        [group.title, f"{group.documents:,}", f"{group.labelled:,}", *_printed(Row(unit, group.figures))]
        for group in result.groups
    ]
    caption = f"{unit.title} among {denominator(scope, result)}, by {quote(result.field)}{_basis(result)}"
    if result.difference:
        caption += f" {difference(unit, result.difference)}"
    heading = result.period.capitalize() if result.period else result.field
    return _table(caption, [heading, "Documents", "Labelled"], rows, scope)


def _printed(row: Row) -> list[str]:
    return [row.unit.with_interval(row.estimate), *([row.claimed] if row.unit.scope.run else [])]


def _basis(result: CorpusEstimate) -> str:
    return f", estimated from {result.labelled:,} labelled documents, with 95% intervals."


def _table(caption: str, first: list[str], rows: list[list[str]], scope: CorpusScope) -> PaperTable:
    header = [*first, "Estimate", *(["Model’s count"] if scope.run else [])]
    return PaperTable(caption, header, rows, "l" + "r" * (len(header) - 1))
