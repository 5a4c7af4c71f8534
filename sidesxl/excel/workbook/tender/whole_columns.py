"""Workings in which a column is one array formula, so that twenty bids cost one formula."""

import re
from collections.abc import Mapping
from typing import Any

from sidesxl.excel.formula.cell import Cell, as_cell, of_ranges, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, spanning
from sidesxl.excel.workbook.workings.frame import position
from sidesxl.stats.formulas import Values

_LARGEST = 1e300
_LONG = 600
"""A formula with more characters is carried on in a further column."""
_CELL_BY_CELL = re.compile(r"\b(ABS|INT|TRIM)\(")
"""Functions that `fill` cannot apply to a range, so that each row needs its own formula."""


def across(column: Cell) -> Cell:
    """A column laid on its side, to meet each row of another."""
    return xl.TRANSPOSE(column).spreading


def product(first: Cell, second: Cell) -> Cell:
    """The product of two matrices of numbers or truth values."""
    return xl.MMULT(1 * first, 1 * second).spreading


def row_sums(matrix: Cell, like: Cell) -> Cell:
    """The sum of each row of a matrix. `like` is any column of numbers as long as a row."""
    return product(matrix, 1 + 0 * like)


def is_number(cells: Cell) -> Cell:
    """Whether each cell is a number: text sorts after them all. `fill` has no ranged ISNUMBER."""
    return cells < _LARGEST


def as_number(cells: Cell) -> Cell:
    """Each cell's number, or 0 where it holds none."""
    return xl.IF(is_number(cells), cells, 0).spreading


class WholeColumns:
    """The protocol `rules.workings.Columns` in cells, which are empty unless `condition` holds."""

    def __init__(self, table: Grid, figures: Figures, condition: Cell | None = None) -> None:
        self.table = table if condition is None else table.where(condition)
        self.figures = figures.where(condition)

    def column(self, heading: str, values: Values) -> Cell:
        table, formula = self.table, as_cell(values)
        if not _CELL_BY_CELL.search(formula.text):
            return table.add_at_once(heading, formula).spread
        whole = rf"(\$[A-Z]+)\${table.top}:\1\${table.top + table.rows - 1}\b"
        in_a_row = re.sub(whole, rf"\1{{{table.subject}+{table.top}}}", formula.text)
        return table.add(heading, Cell(in_a_row)).spread

    def columns(self, headings: list[str], values: Cell) -> Cell:
        """Add several columns side by side, from one formula."""
        return spanning(self.table.add_block(headings, values)).spreading

    def figure(self, heading: str, value: Values) -> Cell:
        return self.figures.add(heading, value, array=True)

    def least(self, column: Cell) -> Cell:
        return xl.MIN(column).single

    def count(self, column: Cell) -> Cell:
        return of_ranges(1 * column)

    def first(self, column: Cell) -> Cell:
        return xl.MAX(position(column) - 1, 0)

    def rank(self, *columns: Cell) -> Cell:
        precedes: Any = 0
        for column in reversed(columns):
            precedes = (across(column) < column) + (across(column) == column) * precedes
        return 1 + row_sums(precedes, self.table["row"].spread)

    def figure_of_cases(self, heading: str, cases: Mapping[str, Values]) -> Cell:
        return self.figures.first_true(heading, [(str(key), on) for key, on in cases.items()])[1]

    def first_message(self, heading: str, cases: list[tuple[Any, Cell]]) -> Cell:
        """For each row, the message of the first condition that holds, or empty text."""
        message: Any = ""
        holds = [
            (text, self.column(f"{heading} {n}", 1 * on)) for n, (text, on) in enumerate(cases, 1)
        ]
        for text, column in reversed(holds):
            if len(as_cell(message).text) > _LONG:
                message = self.column(f"{heading}, of the later ones", message)
            message = xl.IF(column > 0, text, message)
        return self.column(heading, message)
