"""The cells on a study workbook's input sheets."""

import io
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter

from sidesxl.errors import InputError, Problems
from sidesxl.files.package import opened_package
from sidesxl.fill.book import Book
from sidesxl.fill.sheet_xml import Key
from sidesxl.readers.study import layout
from sidesxl.text.names import folded

MAX_INPUT_ROWS = 20_000
MAX_INPUT_COLUMNS = 200
_FEW_FORMULAS = 20


@dataclass(frozen=True)
class InputCell:
    """A cell that knows its address, so that an error can name it."""

    sheet: str
    row: int
    column: int
    stored: Any
    calculate: Callable[["InputCell"], Any] | None = None
    """Given for a formula."""

    @property
    def address(self) -> str:
        return f"{self.sheet}!{get_column_letter(self.column)}{self.row}"

    @cached_property
    def value(self) -> Any:
        """What the cell holds. A formula is calculated, since a script stores a placeholder."""
        return self.calculate(self) if self.calculate else self.stored

    @property
    def text(self) -> str:
        """The stored value as text, for a heading or a note."""
        return "" if self.stored is None else str(self.stored)


Row = Sequence[InputCell]
Rows = Sequence[Row]


def read_input_sheets(content: bytes, file: str, problems: Problems) -> dict[str, Rows]:
    """Each input sheet that the workbook has, as a full rectangle."""
    with opened_package(content, file), warnings.catch_warnings(action="ignore"):
        written, stored = (_cells(content, file, data_only) for data_only in (False, True))
    calculate = _calculator(content, file, problems)
    sheets: dict[str, Rows] = {}
    for name, (title, rows) in stored.items():
        kinds = written[name][1]
        width = max((i + 1 for row in kinds for i, kind in enumerate(row) if kind), default=0)
        height = max((number for number, row in enumerate(kinds, 1) if any(row)), default=0)
        sheets[name] = [
            [
                InputCell(title, number, column, value, calculate if kind == "formula" else None)
                for column, value, kind in zip(
                    range(1, width + 1), row + [None] * width, of_row + [None] * width, strict=False
                )
            ]
            for number, row, of_row in zip(range(1, height + 1), rows, kinds, strict=False)
        ]
    return sheets


def _cells(content: bytes, file: str, data_only: bool) -> dict[str, tuple[str, list[list[Any]]]]:
    """With `data_only` the stored values; without, what kind of thing each cell holds."""
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
    wanted = {folded(name): name for name in layout.INPUT_SHEETS}
    found = {}
    for sheet in book.worksheets:
        if name := wanted.get(folded(sheet.title)):
            sheet.reset_dimensions()
            rows = []
            for number, row in enumerate(sheet.iter_rows(), 1):
                if number <= MAX_INPUT_ROWS:
                    cells = row[:MAX_INPUT_COLUMNS]
                    rows.append([_tidied(c.value) if data_only else _kind(c) for c in cells])
                elif any(cell.value is not None for cell in row):
                    raise InputError(f"{file}, {name}: has more than {MAX_INPUT_ROWS:,} rows.")
            found[name] = sheet.title, rows
    return found


def _kind(cell: Any) -> str | None:
    return None if cell.value is None else "formula" if cell.data_type == "f" else "value"


def _tidied(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.strip() or None if isinstance(value, str) else value


def _calculator(content: bytes, file: str, problems: Problems) -> Callable[[InputCell], Any]:
    open_book = cache(lambda: Book(content, file))
    asked: Counter[tuple[str, int]] = Counter()

    @cache
    def calculated(sheet: str, rows: range, column: int) -> tuple[dict[Key, Any], dict[Key, str]]:
        from sidesxl.fill.calculation import formula_values

        places = (each.first for each in open_book().formulas(sheet))
        cells = [(sheet, *place) for place in places if place[0] in rows and place[1] == column]
        return formula_values(open_book(), cells)

    def calculate(cell: InputCell) -> Any:
        """A column of many formulas is calculated at once. A few go alone, as the rest of their
        column may need the whole workbook."""
        key = (cell.sheet, cell.row, cell.column)
        asked[cell.sheet, cell.column] += 1
        is_alone = asked[cell.sheet, cell.column] <= _FEW_FORMULAS
        rows = range(cell.row, cell.row + 1) if is_alone else range(MAX_INPUT_ROWS + 1)
        values, failures = calculated(cell.sheet, rows, cell.column)
        if key in failures:
            problems.append(f"{file}, {cell.address}: {failures[key]}")
            return None
        if key not in values or values[key] == open_book().values(cell.sheet).get(key[1:]):
            return cell.stored  # As it was read, so that a date stays one.
        return _tidied(values[key])

    return calculate
