"""A table on a worksheet: .xlsx, .xlsm, .xlsb, .xls or .ods."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from operator import itemgetter
from types import NoneType
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook

from sidesxl.errors import InputError, did_you_mean
from sidesxl.files.package import refuse_oversized
from sidesxl.readers.table.columns import HEADER_SEARCH_ROWS, ROW, Wanted, find_header
from sidesxl.readers.table.request import Request
from sidesxl.text.names import folded

_FORMULA = re.compile(rb"</(?:\w+:)?f>")
_LAST_EXCEL_DAY = 2_958_465


def read_sheet(request: Request) -> Iterator[pl.DataFrame]:
    """The one sheet that has the columns. Raises InputError if several have."""
    try:
        if zipfile.is_zipfile(request.path):
            with zipfile.ZipFile(request.path) as package:
                refuse_oversized(package, request.file)
        with CalamineWorkbook.from_path(request.path) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in _names(book, request)
            }
    except (CalamineError, OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{request.file}: is not a readable workbook ({error}).") from error

    def candidates(names: list[str]) -> Iterator[tuple[tuple[str, int], list[str]]]:
        for name in names:
            rows = sheets[name].to_python(skip_empty_area=False, nrows=HEADER_SEARCH_ROWS)
            for number, cells in enumerate(rows, 1):
                yield (name, number), [_text(cell) or "" for cell in cells]

    names = list(sheets)
    (name, top), positions = request.locate(candidates(names))
    try:
        later = candidates(names[names.index(name) + 1 :])
        (other, _), _ = find_header(later, request.columns, request.file)
    except InputError:
        request.sheet = name
        rows = sheets[name].to_python(skip_empty_area=False)[top:]
        # calamine reads #DIV/0! as empty, which would pass for an event with no score.
        if request.path.suffix.lower() not in (".xlsx", ".xlsm"):
            _refuse_empty_scores(request, rows, top, positions)
        elif any("" in map(itemgetter(place), rows) for place in positions.values()):
            for cell in _error_cells(request, name, top):
                rows[cell.row - top - 1][cell.column - 1] = cell.value
        if request.path.suffix.lower() in (".xlsx", ".xlsm"):
            _calculate_formulas(request, name, rows, top, positions)
        yield pl.DataFrame(
            _series(column, [*map(itemgetter(positions[column.key]), rows)])
            for column in request.columns
            if column.key in positions
        ).with_row_index(ROW, top + 1)
    else:
        raise InputError(
            f"{request.file}: sheets '{name}' and '{other}' both have the columns. "
            f'Choose with sheet = "{name}".'
        )


def _calculate_formulas(
    request: Request, sheet: str, rows: list[list[Any]], top: int, positions: dict[str, int]
) -> None:
    """A script stores a placeholder for a formula, so only Excel's own results are believed."""
    with zipfile.ZipFile(request.path) as package:
        parts = (package.read(part) for part in package.namelist() if "worksheets/" in part)
        if not any(map(_FORMULA.search, parts)):
            return
    from sidesxl.fill.book import Book
    from sidesxl.fill.calculation import formula_values
    from sidesxl.fill.sheet_xml import label_of, positions_from

    book = Book(request.path.read_bytes(), request.file)
    kinds = {
        positions[each.key] + 1: each.kind for each in request.columns if each.key in positions
    }
    cells = [
        (sheet, row, column)
        for formula in book.formulas(sheet)
        for row, column in positions_from(formula.first, formula.last)
        if row > top and column in kinds
    ]
    values, failures = formula_values(book, cells)
    for key, reason in failures.items():
        raise InputError(f"{request.file}, {label_of(key)}: {reason}")
    for (_, row, column), value in values.items():
        if value == book.values(sheet).get((row, column)):
            continue
        rows += [[""] * max(kinds) for _ in range(row - top - len(rows))]
        if kinds[column] == "time" and type(value) is float and value < _LAST_EXCEL_DAY:
            value = book.day_zero + timedelta(seconds=round(value * 86_400, 3))
        rows[row - top - 1][column - 1] = "" if value is None else value


def _refuse_empty_scores(
    request: Request, rows: list[list[Any]], top: int, positions: dict[str, int]
) -> None:
    for column in (column for column in request.columns if column.kind == "score"):
        for number, row in enumerate(rows, top + 1):
            if row[positions[column.key]] == "" and any(row[at] != "" for at in positions.values()):
                raise InputError(
                    f"{request.file}, row {number}: '{column.names[0]}' is empty or an error "
                    "value, which this format does not tell apart. Save it as .xlsx or CSV."
                )


def _error_cells(request: Request, sheet: str, top: int) -> list[Any]:
    with zipfile.ZipFile(request.path) as package:
        parts = (part for part in package.namelist() if "worksheets/" in part)
        if not any(b' t="e"' in package.read(part) for part in parts):
            return []
    from openpyxl import load_workbook

    with closing(load_workbook(request.path, read_only=True, data_only=True)) as book:
        book[sheet].reset_dimensions()
        return [c for row in book[sheet].iter_rows(top + 1) for c in row if c.data_type == "e"]


def _names(book: CalamineWorkbook, request: Request) -> list[str]:
    if request.sheet is None:
        return book.sheet_names
    if names := [name for name in book.sheet_names if folded(name) == folded(request.sheet)]:
        return names
    hint = did_you_mean(request.sheet, book.sheet_names)
    raise InputError(f"{request.file}: has no sheet '{request.sheet}'. {hint}")


def _series(column: Wanted, cells: list[Any]) -> pl.Series:
    if not column.is_numeric:
        return pl.Series(column.key, [*map(lru_cache(typed=True)(_text), cells)], pl.String)
    numbers = [None if cell == "" else cell for cell in cells]
    if {*map(type, numbers)} <= {float, int, NoneType}:
        return pl.Series(column.key, numbers, pl.Float64)
    return pl.Series(column.key, [*map(_number_text, cells)], pl.String)


def _text(cell: Any) -> str | None:
    if isinstance(cell, date):
        return cell.isoformat()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) or None


def _number_text(cell: Any) -> str | None:
    """A true number is written with no decimal mark: it says nothing of how text was typed."""
    if not isinstance(cell, float):
        return _text(cell)
    sign, digits, exponent = Decimal(repr(cell)).as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
