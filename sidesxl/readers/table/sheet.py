"""A table on a worksheet: .xlsx, .xlsm, .xlsb, .xls or .ods, as calamine reads them."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import date, time, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from types import NoneType
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from sidesxl.errors import InputError, did_you_mean
from sidesxl.files.package import refuse_oversized
from sidesxl.readers.table.columns import HEADER_SEARCH_ROWS, ROW, Wanted, find_header
from sidesxl.readers.table.request import Request
from sidesxl.text.names import folded

_LAST_EXCEL_DAY = 2_958_465


def read_sheet(request: Request) -> Iterator[pl.DataFrame]:
    """Reads the one sheet that has the columns. Raises InputError if several have."""
    sheets = _sheets(request)
    names = list(sheets)
    (name, top), positions = request.locate(_top_rows(sheets, names))
    try:
        later = _top_rows(sheets, names[names.index(name) + 1 :])
        (other, _), _ = find_header(later, request.columns, request.file)
    except InputError:
        request.sheet = name
    else:
        raise InputError(
            f"{request.file}: sheets '{name}' and '{other}' both have the columns. "
            f'Choose with sheet = "{name}".'
        )
    rows = sheets[name].to_python(skip_empty_area=False)[top:]
    # calamine reads #DIV/0! as empty, which would pass for an event with no score.
    if request.path.suffix.lower() in (".xlsx", ".xlsm"):
        if any("" in map(itemgetter(place), rows) for place in positions.values()):
            _restore_errors(request, name, rows, top)
        _calculate_formulas(request, name, rows, top, positions)
    else:
        _refuse_empty_scores(request, rows, top, positions)
    yield pl.DataFrame(
        _series(column, [*map(itemgetter(positions[column.key]), rows)])
        for column in request.columns
        if column.key in positions
    ).with_row_index(ROW, top + 1)


def _sheets(request: Request) -> dict[str, CalamineSheet]:
    """The sheet that the request names, or else all of them."""
    try:
        if zipfile.is_zipfile(request.path):
            with zipfile.ZipFile(request.path) as package:
                refuse_oversized(package, request.file)
        with CalamineWorkbook.from_path(request.path) as book:
            names = book.sheet_names
            if wanted := request.sheet:
                names = [name for name in names if folded(name) == folded(wanted)]
                if not names:
                    hint = did_you_mean(wanted, book.sheet_names)
                    raise InputError(f"{request.file}: has no sheet '{wanted}'. {hint}")
            return {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except (CalamineError, OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{request.file}: is not a readable workbook ({error}).") from error


def _top_rows(
    sheets: dict[str, CalamineSheet], names: list[str]
) -> Iterator[tuple[tuple[str, int], list[str]]]:
    for name in names:
        rows = sheets[name].to_python(skip_empty_area=False, nrows=HEADER_SEARCH_ROWS)
        for number, cells in enumerate(rows, 1):
            yield (name, number), [_text(cell) or "" for cell in cells]


def _has_in_its_sheets(request: Request, pattern: bytes) -> bool:
    with zipfile.ZipFile(request.path) as package:
        parts = (package.read(part) for part in package.namelist() if "worksheets/" in part)
        return any(re.search(pattern, part) for part in parts)


def _calculate_formulas(
    request: Request, sheet: str, rows: list[list[Any]], top: int, positions: dict[str, int]
) -> None:
    """Puts formulas' true values in `rows`, since a script stores only a placeholder."""
    if not _has_in_its_sheets(request, rb"</(?:\w+:)?f>"):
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
    if failures:
        key, reason = next(iter(failures.items()))
        raise InputError(f"{request.file}, {label_of(key)}: {reason}")
    for (_, row, column), value in values.items():
        if value == book.values(sheet).get((row, column)):
            continue
        rows += [[""] * max(kinds) for _ in range(row - top - len(rows))]
        if kinds[column] == "time" and type(value) is float and value < _LAST_EXCEL_DAY:
            value = book.day_zero + timedelta(seconds=round(value * 86_400, 3))
        elif type(value) is float and isinstance(rows[row - top - 1][column - 1], time | timedelta):
            value = timedelta(seconds=round(value * 86_400, 3))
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


def _restore_errors(request: Request, sheet: str, rows: list[list[Any]], top: int) -> None:
    if not _has_in_its_sheets(request, b' t="e"'):
        return
    from openpyxl import load_workbook

    with closing(load_workbook(request.path, read_only=True, data_only=True)) as book:
        book[sheet].reset_dimensions()
        for cell in chain.from_iterable(book[sheet].iter_rows(top + 1)):
            if cell.data_type == "e":
                rows[cell.row - top - 1][cell.column - 1] = cell.value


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
    """A cell as text. A true number gets no decimal mark, which would mislead the guess at one."""
    if not isinstance(cell, float):
        return _text(cell)
    sign, digits, exponent = Decimal(repr(cell)).as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
