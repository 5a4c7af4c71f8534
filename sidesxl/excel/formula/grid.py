"""A table on a sheet, in which a column is one formula all the way down."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from sidesxl.excel.formula.cell import Cell, as_cell, xl
from sidesxl.excel.formula.sheet import Formula, Frozen, Sheet

_OPEN_ROW = re.compile(r"\{(\w+)\+(\d+)\}")
"""A row number left open: {option+5} is row 5 for the first option, row 6 for the next."""


class GridColumn(Cell):
    """A column of a Grid. Used in a formula, it stands for its cell in that formula's row."""

    def __init__(self, table: "Grid", number: int) -> None:
        self.table, self.number = table, number
        super().__init__(self._shifted(0).text)

    def _shifted(self, rows: int) -> Cell:
        table, letters = self.table, xl_col_to_name(self.number - 1)
        return Cell(f"{table.sheet.name}!${letters}{{{table.subject}+{table.top + rows}}}")

    @property
    def above(self) -> Cell:
        """Its cell in the row before the formula's own."""
        return self._shifted(-1)

    @property
    def below(self) -> Cell:
        """Its cell in the row after the formula's own."""
        return self._shifted(1)

    @property
    def all(self) -> Cell:
        """The whole column as a range."""
        return self.rows(0, self.table.rows - 1)

    @property
    def spread(self) -> Cell:
        """The whole column, for arithmetic that goes cell by cell in an array formula."""
        return self.all.spreading

    @property
    def first(self) -> Cell:
        """Its top cell with the row left relative, for a conditional format."""
        return Cell(_OPEN_ROW.sub(r"\2", self.text))

    def after(self, columns: int) -> "GridColumn":
        """The column that stands so many places to its right."""
        return GridColumn(self.table, self.number + columns)

    def through(self, last: "GridColumn") -> Cell:
        """The cells of the row at hand, from this column to another."""
        return Cell(f"{self.text}:{last.text.partition('!')[2]}")

    def at(self, index: int) -> Cell:
        """The cell of one row, counted from 0."""
        return self.table.sheet.ref(self.table.top + index, self.number)

    def rows(self, first: int, last: int) -> Cell:
        """The range from one row to another, counted from 0."""
        return self.table.sheet.ref(self.table.top + first, self.number, self.table.top + last)

    def of(self, position: Any) -> Cell:
        """The cell at a position that a formula gives, counted from 1."""
        return xl.INDEX(self.all, position)


def spanning(columns: Sequence[GridColumn]) -> Cell:
    """The range of a table's rows from the first of these columns to the last."""
    table = columns[0].table
    return table.sheet.ref(
        table.top, columns[0].number, table.top + table.rows - 1, columns[-1].number
    )


class Grid:
    """Columns under a row of headings.

    `subject` says what a row is about. Grids with one subject may read each other's row at hand.
    `belongs_to` lets a row read grids of another subject, by giving its place in those.
    """

    def __init__(
        self,
        sheet: Sheet,
        top: int,
        rows: int,
        left: int = 1,
        subject: str = "",
        belongs_to: Mapping[str, Sequence[int]] | None = None,
    ) -> None:
        self.sheet, self.top, self.rows, self.left = sheet, top, rows, left
        self.subject = subject or f"{sheet.name}_{top}"
        self.columns: dict[str, GridColumn] = {}
        self._places = {self.subject: range(rows), **(belongs_to or {})}
        self._added: list[GridColumn | None] = []
        self._condition: Cell | None = None
        self._otherwise: Any = ""

    def __getitem__(self, key: str) -> GridColumn:
        return self.columns[key]

    def where(self, condition: Cell, otherwise: Any = "") -> "Grid":
        """A view of this table, whose new formulas give `otherwise` unless the condition holds."""
        view = copy(self)
        view._condition, view._otherwise = condition, otherwise
        return view

    @property
    def next_column(self) -> int:
        return self.left + len(self._added)

    @property
    def area(self) -> Cell:
        """The range of all its columns so far, without their headings."""
        return self.sheet.ref(self.top, self.left, self.top + self.rows - 1, self.next_column - 1)

    @property
    def upcoming(self) -> GridColumn:
        """The next column to be added, for a formula that reads its own row above."""
        return GridColumn(self, self.next_column)

    def reserve(self, columns: int) -> None:
        """Leave the next columns to another table."""
        self._added += [None] * columns

    def precedes(self, keys: Sequence[GridColumn]) -> Cell:
        """For each row, 1 if these keys sort it before the row at hand."""
        key, *rest = keys
        return (key.all < key) + (key.all == key) * self.precedes(rest) if rest else key.all < key

    def values(
        self,
        heading: str | Cell,
        values: Sequence[Any],
        style: str = "",
        key: str = "",
        array: bool = False,
    ) -> GridColumn:
        """A column with its own content in each row."""
        column = self._new(heading, key, style)
        for index, value in enumerate(values):
            if isinstance(value, Cell):
                value = self._formulas(value, [index], array)[0]
            self.sheet.store(self.top + index, column.number, value, style)
        return column

    def inputs(self, heading: str, given: Sequence[Any], style: str, key: str = "") -> GridColumn:
        """A column of cells to type in, of which the first hold `given`."""
        return self.values(heading, [*given, *[None] * (self.rows - len(given))], style, key)

    def add(
        self,
        heading: str | Cell,
        formula: Any,
        style: str = "",
        key: str = "",
        array: bool = False,
    ) -> GridColumn:
        """A column with one formula in every row."""
        return self.values(heading, self._formulas(formula, range(self.rows), array), style, key)

    def add_at_once(
        self, heading: str | Cell, formula: Cell, style: str = "", key: str = ""
    ) -> GridColumn:
        """One array formula for the whole column. It may use operators, IF and our functions."""
        column = self._new(heading, key, style)
        self.put_at_once(column, range(self.rows), formula, style)
        return column

    def add_block(self, headings: Sequence[str], formula: Cell) -> list[GridColumn]:
        """Several columns, filled by one array formula."""
        columns = [self._new(heading, "", "") for heading in headings]
        self.put_at_once(columns[0], range(self.rows), formula, width=len(columns))
        return columns

    def add_across(self, headings: Sequence[str], formula: Cell) -> list[GridColumn]:
        """Several columns, with an array formula across each row."""
        columns = [self._new(heading, "", "") for heading in headings]
        for row, own in enumerate(self._formulas(formula, range(self.rows), True), self.top):
            self.sheet.put_array(row, columns[0].number, (1, len(columns)), Cell(own.text))
        return columns

    def put(
        self, column: GridColumn, rows: Sequence[int], formula: Cell, array: bool = False
    ) -> None:
        """Copy a formula down some rows of a column."""
        for index, own in zip(rows, self._formulas(formula, rows, array), strict=True):
            self.sheet.store(self.top + index, column.number, own, "")

    def put_at_once(
        self, column: GridColumn, rows: range, formula: Any, style: str = "", width: int = 1
    ) -> None:
        """Fill some rows of a column with one array formula."""

        def as_range(cell: re.Match[str]) -> str:
            top = int(cell[2]) + rows.start
            return f"{cell[1]}${top}:{cell[1]}${top + len(rows) - 1}"

        open_cell = rf"(\$[A-Z]+)\{{{self.subject}\+(\d+)\}}"
        whole = Cell(re.sub(open_cell, as_range, self._guarded(formula)))
        size = len(rows), width
        self.sheet.put_array(self.top + rows.start, column.number, size, whole, style)

    def first_true(self, heading: str, cases: Sequence[tuple[str, Any]]) -> GridColumn:
        """A column for each condition, then the heading of the first that is true, if any is."""
        first, *_, last = (self._add_condition(label, as_cell(on)) for label, on in cases)
        labels = self.sheet.ref(self.top - 1, first.number, self.top - 1, last.number)
        found = xl.INDEX(labels, xl.MATCH(True, first.through(last), 0))
        return self.add(heading, xl.IFERROR(found, ""), "left")

    def _add_condition(self, heading: str, condition: Cell) -> GridColumn:
        """A column of truth values, from one array formula where our engine can calculate that."""
        if not condition.spreads:
            return self.add(heading, condition)
        is_plain = set(re.findall(r"[A-Z.]+(?=\()", condition.text)) <= {"IF"}
        return (self.add_at_once if is_plain else self.add)(heading, 1 * condition > 0)

    def mark_as_idle(self, column: GridColumn) -> None:
        """Let a build skip a column that is all empty text with the inputs as they are written."""
        self.sheet.idle.update((self.top + row, column.number) for row in range(self.rows))

    def add_frozen(self, heading: str, source: GridColumn) -> GridColumn:
        """The values that another column has when the workbook is written."""
        return self.values(heading, [Frozen(source.at(i).text) for i in range(self.rows)])

    def _new(self, heading: str | Cell, key: str, style: str) -> GridColumn:
        column = GridColumn(self, self.next_column)
        self._added.append(column)
        self.columns[key or (heading if isinstance(heading, str) else heading.text)] = column
        align = next((w for w in ("indent", "left", "centre") if w in style.split()), "right")
        self.sheet.put(self.top - 1, column.number, heading, f"heading {align}")
        return column

    def _guarded(self, formula: Any) -> str:
        if self._condition is not None:
            formula = xl.IF(self._condition, formula, self._otherwise)
        return self.sheet.local(as_cell(formula).text)

    def _formulas(self, formula: Any, indices: Sequence[int], is_array: bool) -> list[Formula]:
        """A formula for each row. References to rows of another subject are fixed."""
        start, *pieces = _OPEN_ROW.split(text := self._guarded(formula))
        rows = [
            (self._places[subject], int(top), "" if subject == self.subject else "$", rest)
            for subject, top, rest in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
        ]
        others = [places for subject, places in self._places.items() if subject != self.subject]
        return [
            Formula(
                start + "".join(f"{fix}{places[i] + top}{rest}" for places, top, fix, rest in rows),
                is_array,
                pattern=f"{[places[i] for places in others]}{text}" if others else text,
            )
            for i in indices
        ]
