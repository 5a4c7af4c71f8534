"""Where the rules put their steps: a table with a row for each option.

Row 0 is having no detector, and the detectors follow in the study's order. A column holds a value
for each option, a figure is a single value, and a matrix holds one for each ordered pair.
"""

from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np

from sidesxl.stats.formulas import Values


class Sides(Protocol):
    """One ordered pair of options, while a matrix is being filled."""

    def first(self, column: Values) -> Values:
        """The column's value for the first option of the pair."""

    def second(self, column: Values) -> Values:
        """The column's value for the second option of the pair."""

    def of(self, matrix: Values) -> Values:
        """The matrix's entry for this pair."""


class Columns(Protocol):
    """Workings of columns and figures. An argument called `column` must have come from them."""

    def column(self, heading: str, values: Values) -> Values:
        """Give `values` a column of the workings, with a row for each option."""

    def figure(self, heading: str, value: Values) -> Values:
        """Give a single value a cell of the workings."""

    def least(self, column: Values) -> Values:
        """The least value in a column."""

    def count(self, column: Values) -> Values:
        """How many rows are true."""

    def first(self, column: Values) -> Values:
        """The number of the first row that is true; 0 if none is."""

    def rank(self, *columns: Values) -> Values:
        """Each row's place, from 1, when sorted by these columns in turn. Equals share one."""

    def figure_of_cases(self, heading: str, cases: Mapping[str, Values]) -> Values:
        """The first key whose condition holds. The last one always does."""


class Workings(Columns, Protocol):
    """Workings that also have matrices, to set each option against each other."""

    def matrix(self, heading: str, entry: Callable[[Sides], Values]) -> Values:
        """Give a matrix of the workings what `entry` returns for each ordered pair."""

    def row_of_least(self, column: Values) -> Values:
        """The number of the first row that holds the column's least value."""

    def pick(self, column: Values, row: Values) -> Values:
        """The column's value in one row."""

    def largest_of_each_row(self, matrix: Values) -> Values:
        """For each option, the largest entry that has it first."""

    def row_of(self, matrix: Values, row: Values) -> Values:
        """For each option, the entry that has `row` first and that option second."""

    def column_of(self, matrix: Values, row: Values) -> Values:
        """For each option, the entry that has that option first and `row` second."""

    def column_of_cases(self, heading: str, cases: Mapping[str, Values]) -> Values:
        """A column that holds, for each option, the first key whose condition holds."""


class _ArraySides:
    def first(self, column: Values) -> Values:
        return column[:, None]

    def second(self, column: Values) -> Values:
        return column[None, :]

    def of(self, matrix: Values) -> Values:
        return matrix


class ArrayWorkings:
    """The `Workings` that Python uses: numpy arrays, with no headings kept."""

    def __init__(self, options: int) -> None:
        self._options = options

    def column(self, heading: str, values: Values) -> Values:
        return np.broadcast_to(values, self._options)

    def figure(self, heading: str, value: Values) -> Values:
        return np.asarray(value)[()]

    def matrix(self, heading: str, entry: Callable[[Sides], Values]) -> Values:
        return np.broadcast_to(entry(_ArraySides()), (self._options, self._options))

    def least(self, column: Values) -> Values:
        return column.min()

    def row_of_least(self, column: Values) -> Values:
        return column.argmin()

    def count(self, column: Values) -> Values:
        return column.sum()

    def first(self, column: Values) -> Values:
        return column.argmax()

    def pick(self, column: Values, row: Values) -> Values:
        return column[row]

    def rank(self, *columns: Values) -> Values:
        rows = list(zip(*columns, strict=True))
        return np.array([1 + sum(other < row for other in rows) for row in rows])

    def largest_of_each_row(self, matrix: Values) -> Values:
        return matrix.max(axis=1)

    def row_of(self, matrix: Values, row: Values) -> Values:
        return matrix[row]

    def column_of(self, matrix: Values, row: Values) -> Values:
        return matrix[:, row]

    def figure_of_cases(self, heading: str, cases: Mapping[str, Values]) -> Values:
        return np.str_(next(key for key, holds in cases.items() if holds))

    def column_of_cases(self, heading: str, cases: Mapping[str, Values]) -> Values:
        conditions = [self.column(key, holds) for key, holds in cases.items()]
        return np.select(conditions, list(map(str, cases)), "")
