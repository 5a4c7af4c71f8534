"""A copy of a workbook in which only the inputs that were set and the stored values differ."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from xlsxwriter.utility import quote_sheetname

from sidesxl.errors import InputError, Problems, did_you_mean
from sidesxl.files.package import with_parts
from sidesxl.fill.book import Book
from sidesxl.fill.calculation import Calculation
from sidesxl.fill.mends import MAX_TEXT
from sidesxl.fill.operands import Area
from sidesxl.fill.references import References
from sidesxl.fill.sheet_xml import Key, label_of, positions_from, xml_of
from sidesxl.text.numbers import AmbiguousNumberError, parse_number

_ISO_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9:.]+)?")


def filled_workbook(
    content: bytes, file: str, settings: Sequence[str] = ()
) -> tuple[bytes, Calculation]:
    """The copy's content, and how each formula ended. Each setting is NAME=VALUE."""
    book = Book(content, file)
    changed = _set_inputs(book, settings)
    calculation = Calculation(book, changed)
    for key, value in calculation.values.items():
        sheet, formula = book.sheet(key[0]), calculation.formulas.get(key)
        if formula is None:
            sheet.store(key[1:], value)
            continue
        sheet.store_in(formula.element.getparent(), value)
        if calculation.extents[key] != formula.last:
            sheet.resize(formula, calculation.extents[key])
        if key in calculation.failures:
            formula.element.set("ca", "1")  # Excel then recalculates it on opening.
    edited = {key[0] for key in (*changed, *calculation.values)}
    parts = {book.parts[name]: book.sheet(name).to_bytes() for name in edited}
    for pivot in calculation.stale_pivots:
        pivot.cache.set("refreshOnLoad", "1")
        parts[pivot.cache_part] = xml_of(pivot.cache)
    return with_parts(content, parts), calculation


def without_results(content: bytes, file: str) -> bytes:
    """A copy whose formulas show nothing until Excel calculates them, rather than old results."""
    book = Book(content, file)
    for name in book.parts:
        for formula in book.formulas(name):
            for position in positions_from(formula.first, formula.last):
                book.sheet(name).store(position, None)
    return with_parts(content, {part: book.sheet(n).to_bytes() for n, part in book.parts.items()})


def _set_inputs(book: Book, settings: Sequence[str]) -> list[Key]:
    """Stores each value in its cell, and returns the cells that now hold something else."""
    problems, values = Problems(), dict[Key, Any]()
    for setting in settings:
        with problems.gathering():
            name, equals, text = setting.partition("=")
            if not equals or not name.strip():
                raise InputError(f"--set {setting}: must be NAME=VALUE, such as miss_cost=50000.")
            where = f"{book.file}, --set {name.strip()}"
            key = _input_cell(book, name.strip(), where)
            if key in values:
                raise InputError(f"{where}: {label_of(key)} is set twice.")
            values[key] = _value(book, text, book.values(key[0]).get(key[1:]), where)
    problems.raise_any()
    return [key for key, value in values.items() if book.store_input(key, value)]


def _input_cell(book: Book, name: str, where: str) -> Key:
    area = _area(book, name, where)
    if area.first != area.last:
        raise InputError(f"{where}: names {area.height * area.width:,} cells, but must name one.")
    key = area.sheet, *area.first
    if reason := next(_objections(book, area), None):
        raise InputError(f"{where}: {label_of(key)} {reason}.")
    return key


def _objections(book: Book, cell: Area) -> Iterator[str]:
    """The reasons why this cell cannot be set."""
    if any(cell.overlaps(Area(cell.sheet, *f.first, *f.last)) for f in book.formulas(cell.sheet)):
        yield "holds a formula. Set one of its inputs"
    if any(cell.overlaps(pivot.area) for pivot in book.pivots):
        yield "is part of a pivot table"
    for table in book.tables.values():
        area = table.area
        if table.header_rows and cell.overlaps(area._replace(bottom=area.top)):
            yield "is the heading of a table's column"
        longer = area._replace(bottom=area.bottom + (not table.totals_rows))
        is_near = cell.overlaps(longer) or cell.overlaps(area._replace(right=area.right + 1))
        if is_near and not cell.overlaps(area) and cell.first not in book.values(cell.sheet):
            yield "adjoins a table, whose totals would leave it out. Enlarge the table in Excel"


def _area(book: Book, name: str, where: str) -> Area:
    sheet, _, local = name.rpartition("!")
    scopes = [scope for scope, known in book.names if known == local.lower()]
    if sheet:
        # A shell may have taken the quotes away.
        name = sheet if sheet.startswith("'") else "'" + sheet.replace("'", "''") + "'"
        name += f"!{local}"
    elif len(scopes) > 1 and "" not in scopes:
        example = f"{quote_sheetname(scopes[0])}!{local}"
        raise InputError(f"{where}: several sheets have this name. Give one, as in {example}.")
    elif not scopes:
        known = [known for _, known in book.names if not known.startswith("_xl")]
        hint = did_you_mean(local, known) if known else ""
        raise InputError(
            f"{where}: the workbook has no such name. {hint} A cell can also be given as Sheet!A1."
        )
    elif "" not in scopes:
        name = f"{quote_sheetname(scopes[0])}!{local}"
    if area := References(book).named_area(name):
        return area
    raise InputError(
        f"{where}: is not a cell of the workbook, whose sheets are {', '.join(book.parts)}."
    )


def _value(book: Book, text: str, before: Any, where: str) -> Any:
    """The value that Excel would make of this text if it were typed, but never a formula."""
    if len(text) > MAX_TEXT:
        raise InputError(f"{where}: a cell holds at most {MAX_TEXT:,} characters.")
    if text.startswith("'"):
        return text[1:]
    if not (bare := text.strip()):
        return None
    if bare.isdecimal() and type(before) is str and before.isdecimal():
        return bare  # As a number, a code would no longer be found in its list.
    if re.fullmatch(r"0[0-9]+", bare):
        raise InputError(
            f"{where}: as a number, {bare[:40]} would lose its leading 0. "
            "Leave that out, or for text put an apostrophe in front."
        )
    if bare.upper() in ("TRUE", "FALSE"):
        return bare.upper() == "TRUE"
    try:
        if _ISO_MOMENT.fullmatch(bare):
            return (datetime.fromisoformat(bare) - book.day_zero) / timedelta(days=1)
        if abs(number := parse_number(bare)) < 1e308:
            return number
    except AmbiguousNumberError as error:
        raise InputError(f"{where}: {error} Write the one that you mean.") from error
    except ValueError:
        pass
    # As text, a mistyped number or date would drop out of every sum without a word.
    if type(before) is float or (before is None and re.fullmatch(r"[\W\d]*\d[\W\d]*[kKmM]?", bare)):
        raise InputError(
            f"{where}: is '{bare[:40]}', but must be a number, or a date such as 2026-03-31. "
            "For text, put an apostrophe in front."
        )
    return text
