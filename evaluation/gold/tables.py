"""Counts, arranged as the pages' tables show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    count: int
    share: float | None


@dataclass(frozen=True)
class Row:
    key: str | int
    name: str
    cells: list[Cell]


def class_rows(classes: Sequence[str], columns: Sequence[tuple[Sequence[int], int]]) -> list[Row]:
    """A row for each class that occurs, from each column's balance and its number of documents."""
    rows = (
        Row(n, name, [Cell(balance[n], balance[n] / size if size else None) for balance, size in columns])
        for n, name in enumerate(classes)
    )
    return [row for row in rows if any(cell.count for cell in row.cells)]


def outcome_rows(outcomes: Mapping[str, int], names: Mapping[str, str]) -> list[Row]:
    total = sum(outcomes.values())
    return [
        Row(key, name, [Cell(outcomes[key], outcomes[key] / total)])
        for key, name in names.items()
        if key in outcomes
    ]
