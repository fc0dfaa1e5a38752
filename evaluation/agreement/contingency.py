"""A pair's table as a page draws it: every cell, with the totals of rows and columns."""

from collections import Counter
from dataclasses import dataclass

from evaluation.scoring.agreement.results import Heading, PairTable, TableCell

MOST_HEADINGS = 24


@dataclass(frozen=True)
class Square:
    cell: TableCell | None
    heat: float
    agrees: bool


@dataclass(frozen=True)
class Grid:
    columns: list[Heading]
    rows: list[tuple[Heading, list[Square], int]]
    column_totals: list[int]
    total: int
    hidden: int
    """How many of the rarest headings were too many to draw. The totals include them."""


def grid(table: PairTable) -> Grid:
    across, down = Counter[int](), Counter[int]()
    for cell in table.cells:
        across[cell.row] += cell.count
        down[cell.column] += cell.count
    numbers = {heading.number for heading in (*table.rows, *table.columns)}
    shown = sorted(numbers, key=lambda number: (-across[number] - down[number], number))[:MOST_HEADINGS]
    cells = {(cell.row, cell.column): cell for cell in table.cells}
    most = max((cell.count for cell in table.cells), default=1)

    def square(row: Heading, column: Heading) -> Square:
        cell = cells.get((row.number, column.number))
        # The root keeps small counts, which are the disagreements, from fading to nothing.
        return Square(cell, (cell.count / most) ** 0.5 if cell else 0, row == column)

    columns = [heading for heading in table.columns if heading.number in shown]
    rows = [
        (row, [square(row, column) for column in columns], across[row.number])
        for row in table.rows
        if row.number in shown
    ]
    return Grid(columns, rows, [down[c.number] for c in columns], across.total(), len(numbers) - len(shown))
