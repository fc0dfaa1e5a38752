"""The server's JSON as DataFrames. A column's type follows from JSON's types, never from how a text looks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from goldsmith_client.estimates import Estimate, with_estimates


def is_time(name: str) -> bool:
    """Whether one of the API's own fields holds a time."""
    return name == "since" or name.endswith("_at")


def table_frame(rows: Sequence[Mapping[str, Any]], *columns: str) -> pd.DataFrame:
    """The rows as they are. A table without any has the `columns`."""
    names = dict.fromkeys(name for row in rows for name in row) or columns
    return pd.DataFrame({name: _column([row.get(name) for row in rows]) for name in names})


def _column(cells: list[Any]) -> "pd.Series[Any]":
    types = set(map(type, cells))
    has_gaps = type(None) in types
    types.discard(type(None))
    if types == {bool}:
        return pd.Series(cells, dtype="boolean" if has_gaps else "bool")
    if types == {int}:
        return pd.Series(cells, dtype="Int64" if has_gaps else "int64")
    if types == {str} or (types and types <= {int, float}):
        return pd.Series(cells)
    return pd.Series(cells, dtype=object)


def with_times(frame: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The frame with these columns as times in UTC."""
    return frame.assign(**{name: pd.to_datetime(frame[name], utc=True, format="ISO8601") for name in names})


def results_frame(results: Iterable[Mapping[str, Any]], *columns: str) -> pd.DataFrame:
    """A row for each of the API's results, with times as times.

    An estimate `x` becomes the columns `x`, `x_low` and `x_high`, and `x_note` if any row has a note or is
    undefined. Each of a row's `metrics` is such an estimate.
    """
    frame = table_frame([dict(_cells(with_estimates(result))) for result in results], *columns)
    return with_times(frame, filter(is_time, frame.columns))


def _cells(result: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, cell in result.items():
        if isinstance(cell, Estimate):
            for suffix, number in (("", cell.value), ("_low", cell.low), ("_high", cell.high)):
                yield name + suffix, float("nan" if number is None else number)
            if remark := cell.reason or cell.note:
                yield f"{name}_note", remark
        elif name == "metrics":
            yield from _cells(cell or {})
        else:
            yield name, cell


def report_frame(report: Mapping[str, Any], rows: str, *columns: str) -> pd.DataFrame:
    """The list `rows` of a report. The report's other fields are the frame's `attrs`.

    The `columns` come first, since PostgreSQL doesn't keep the order of the fields in a job's result.
    """
    ordered = ({name: row[name] for name in columns if name in row} | row for row in report[rows])
    frame = results_frame(ordered, *columns)
    left_out = (rows, "count", "next", "previous")
    frame.attrs = {name: with_estimates(value) for name, value in report.items() if name not in left_out}
    return frame
