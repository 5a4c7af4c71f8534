"""Sheets into a file, with the value of every formula, so that a preview shows them too."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from itertools import groupby
from typing import Any
from zipfile import ZipFile

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range

from sidesxl.excel.formula.calculate import calculated, defined_names
from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.sheet import FILLED, Formula, Frozen, Sheet
from sidesxl.excel.formula.styles import FONT, properties
from sidesxl.files.package import with_parts
from sidesxl.model.study import ReportOptions

_PAPER = {"A4": 9, "Letter": 1}
# A fixed date, so that the same study gives the same bytes.
_CREATED = datetime(2000, 1, 1)
_FIRST = re.compile(rb"<f>SHARED (\d+) (\w+:\w+) ")
_ARRAY = re.compile(rb"<f>ARRAY ([\w:]+) ")
_FURTHER = re.compile(rb"<f>SHARED (\d+)</f>")
_ARRAY_COUNTER = "numbers_in_arrays"
_ROWS_IN_SIGHT = 40
"""The format is only worked out for a cell on screen, and a sheet may open scrolled down."""


def written(
    sheets: Sequence[Sheet],
    title: str,
    options: ReportOptions,
    first_shown: str,
    lambdas: Mapping[str, str] | None = None,
    vba: bytes | None = None,
) -> bytes:
    """The bytes of an .xlsx, or with `vba` of an .xlsm."""
    values = calculated(sheets, skips_idle=True)
    counter, file = _array_counter(sheets), io.BytesIO()
    with Workbook(file, {"in_memory": True, "default_format_properties": FONT}) as book:
        book.set_properties({"title": title, "created": _CREATED})
        book.set_tab_ratio(85)
        if vba:
            book.add_vba_project(io.BytesIO(vba), is_stream=True)
        look = cache(lambda style: book.add_format(properties(style)))
        for sheet in sheets:
            worksheet = book.add_worksheet(sheet.name)
            _write_cells(worksheet, sheet, values[sheet.name], look)
            _set_page(worksheet, sheet, options)
            for decorate in sheet.decorations:
                decorate(worksheet, book)
            if counter and sheet.tab:
                worksheet.conditional_format(*_rule_that_asks(book.add_format()))
        for name, formula in (defined_names(sheets) | counter | dict(lambdas or {})).items():
            book.define_name(name, f"={formula}")
        book.get_worksheet_by_name(first_shown).activate()
    return _with_marks_replaced(file.getvalue())


class _EmptyText(str):
    """XlsxWriter stores "" as no value at all. This is stored as the empty text that it is."""

    def __eq__(self, other: object) -> bool:
        return self is other

    __hash__ = str.__hash__


def _write_cells(
    worksheet: Any, sheet: Sheet, values: Mapping[tuple[int, int], Any], look: Callable[[str], Any]
) -> None:
    for (row, column), (last_row, last_column) in sheet.merges.items():
        style = look(sheet.cells[row, column][1])
        worksheet.merge_range(row - 1, column - 1, last_row - 1, last_column - 1, "", style)
    empty, marked = _EmptyText(), _marked_texts(sheet)
    for (row, column), (content, style) in sheet.cells.items():
        place, value = (row - 1, column - 1), values[row, column]
        if isinstance(content, Formula):
            text = marked.get((row, column), content.text)
            # XlsxWriter would store 0 for None, where "" stores no value at all.
            stored = "" if value is None else empty if value == "" else value
            worksheet.write_formula(*place, text, look(style), stored)
            continue
        if not (content is FILLED or isinstance(content, Frozen)):
            value = content
        if style or value not in ("", None):
            _write_value(worksheet, place, None if value == "" else value, look(style))


def _write_value(worksheet: Any, place: tuple[int, int], value: Any, style: Any) -> None:
    if isinstance(value, str):
        worksheet.write_string(*place, value, style)
    elif value is None or value != value:
        worksheet.write_blank(*place, None, style)
    else:
        worksheet.write(*place, value, style)


def _set_page(worksheet: Any, sheet: Sheet, options: ReportOptions) -> None:
    worksheet.set_landscape()
    worksheet.set_paper(_PAPER[options.paper])
    worksheet.set_margins(0.5, 0.5, 0.7, 0.7)
    worksheet.set_footer("&L&A&RPage &P of &N")
    if options.classification:
        worksheet.set_header("&C&B" + options.classification.replace("&", "&&"))
    if sheet.tab:
        worksheet.hide_gridlines(2)
        worksheet.set_tab_color(sheet.tab)
    else:
        worksheet.hide()
    if sheet.locked:
        # No password: it only stops a slip of the hand from overwriting a formula.
        worksheet.protect("", {"objects": True, "format_columns": True, "format_rows": True})


def _array_counter(sheets: Sequence[Sheet]) -> dict[str, str]:
    """A defined name that reads every array formula, with its own formula.

    LibreOffice ignores an array formula's stored value, and calculates it only when something asks
    for it. Until then a changed input does not reach the cells beyond it. So each visible sheet has
    a conditional format that asks for this name.
    """
    areas = [area for sheet in sheets for area in _area_of_arrays(sheet)]
    return {_ARRAY_COUNTER: xl.COUNT(*areas).text} if areas else {}


def _rule_that_asks(no_look: Any) -> tuple[str, dict[str, Any]]:
    """A conditional format, after its cells. It never applies, since no count is below 0."""
    rule = {"type": "formula", "criteria": f"={_ARRAY_COUNTER}<0", "format": no_look}
    return f"A1:A{_ROWS_IN_SIGHT}", rule


def _area_of_arrays(sheet: Sheet) -> Iterator[Cell]:
    corners = [
        (row + down, column + across)
        for (row, column), (content, _) in sheet.cells.items()
        if isinstance(content, Formula) and content.is_array
        for down, across in ((0, 0), (content.size[0] - 1, content.size[1] - 1))
    ]
    if corners:
        rows, columns = zip(*corners, strict=True)
        yield sheet.ref(min(rows), min(columns), max(rows), max(columns))


def _marked_texts(sheet: Sheet) -> dict[tuple[int, int], str]:
    """The marked text to write in each cell that shares its formula, or starts an array.

    A formula that is copied down a column is stored once, which halves the file (ECMA-376 part 1,
    18.3.1.40). XlsxWriter has no call for that, and would fill an array's empty cells with zeros,
    so both are written with a mark that is replaced in the finished file.
    """
    places = sorted(
        (column, row, content)
        for (row, column), (content, _) in sheet.cells.items()
        if isinstance(content, Formula) and content.pattern and not content.is_array
    )
    texts = {
        (row, column): f"ARRAY {_area(row, column, *content.size)} {content.text}"
        for (row, column), (content, _) in sheet.cells.items()
        if isinstance(content, Formula) and content.is_array
    }
    # In a run of neighbours, the row less the position in this list stays the same.
    runs = groupby(enumerate(places), lambda at: (at[1][0], at[1][1] - at[0], at[1][2].pattern))
    for number, (_, run) in enumerate(runs):
        (column, top, first), *rest = (place for _, place in run)
        if rest:
            area = _area(top, column, 1 + len(rest), 1)
            texts[top, column] = f"SHARED {number} {area} {first.text}"
            texts |= {(row, column): f"SHARED {number}" for _, row, _ in rest}
    return texts


def _area(top: int, left: int, rows: int, columns: int) -> str:
    return xl_range(top - 1, left - 1, top + rows - 2, left + columns - 2)


def _with_marks_replaced(content: bytes) -> bytes:
    with ZipFile(io.BytesIO(content)) as package:
        names = [name for name in package.namelist() if name.startswith("xl/worksheets/sheet")]
        parts = {name: package.read(name) for name in names}
    for name, xml in parts.items():
        xml = _FIRST.sub(rb'<f t="shared" ref="\2" si="\1">', xml)
        xml = _ARRAY.sub(rb'<f t="array" ref="\1">', xml)
        parts[name] = _FURTHER.sub(rb'<f t="shared" si="\1"/>', xml)
    return with_parts(content, parts)
