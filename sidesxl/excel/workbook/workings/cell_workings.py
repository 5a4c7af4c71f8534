"""The rules' workings on sheets: a column on Ranking, a matrix on Margins, a figure on Verdict."""

from collections.abc import Callable, Mapping

from sidesxl.excel.formula.cell import Cell, as_cell, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.workings.frame import READY, TOP, option_table, pick, working_sheet
from sidesxl.excel.workbook.workings.pairs import Matrices
from sidesxl.stats.formulas import Values


class _Sides:
    """A pair of options in one array formula: the first runs down it, and the second across."""

    def first(self, column: GridColumn) -> Cell:
        return column.spread

    def second(self, column: GridColumn) -> Cell:
        return xl.TRANSPOSE(column.spread)

    def of(self, matrix: Cell) -> Cell:
        return matrix.spreading


class CellWorkings:
    """The protocol `rules.workings.Workings` in cells, which are empty until inputs are valid."""

    def __init__(self, options: int) -> None:
        self.table: Grid = option_table(working_sheet("Ranking"), options).where(READY)
        self.figures = Figures(working_sheet("Verdict"), TOP).where(READY)
        self.matrices = Matrices(working_sheet("Margins"), options)
        self.matrices.sheet.call("set_row", TOP - 2, 15)
        self.matrices.sheet.call("freeze_panes", 0, 1)
        self.sheets = [self.table.sheet, self.figures.sheet, self.matrices.sheet]

    def column(self, heading: str, values: Values) -> GridColumn:
        return self.table.add(heading, values, array=as_cell(values).spreads)

    def figure(self, heading: str, value: Values) -> Cell:
        return self.figures.add(heading, value)

    def matrix(self, heading: str, entry: Callable[[_Sides], Values]) -> Cell:
        return self.matrices.at_once(heading, xl.IF(READY, entry(_Sides()), ""))

    def least(self, column: GridColumn) -> Cell:
        return xl.MIN(column.all)

    def row_of_least(self, column: GridColumn) -> Cell:
        return xl.MATCH(xl.MIN(column.all), column.all, 0) - 1

    def count(self, column: GridColumn) -> Cell:
        return xl.COUNTIF(column.all, True)

    def first(self, column: GridColumn) -> Cell:
        return xl.IFERROR(xl.MATCH(True, column.all, 0) - 1, 0)

    def pick(self, column: GridColumn, row: Values) -> Cell:
        return column.at(row) if isinstance(row, int) else pick(column, row)

    def rank(self, *columns: GridColumn) -> Cell:
        return 1 + xl.SUMPRODUCT(1 * self.table.precedes(columns))

    def largest_of_each_row(self, matrix: Cell) -> Cell:
        return xl.MAX(xl.INDEX(matrix, self.table["row"] + 1, 0))

    def row_of(self, matrix: Cell, row: Values) -> Cell:
        return xl.INDEX(matrix, row + 1, self.table["row"] + 1)

    def column_of(self, matrix: Cell, row: Values) -> Cell:
        return xl.INDEX(matrix, self.table["row"] + 1, row + 1)

    def figure_of_cases(self, heading: str, cases: Mapping[str, Values]) -> Cell:
        return self.figures.first_true(heading, [(str(key), on) for key, on in cases.items()])[1]

    def column_of_cases(self, heading: str, cases: Mapping[str, Values]) -> GridColumn:
        return self.table.first_true(heading, [(str(key), on) for key, on in cases.items()])
