"""Report: a Document on a sheet, as plain values and without its charts."""

from textwrap import wrap
from typing import Any, assert_never

from sidesxl.excel.formula.cell import xl
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ALERT, PAPER_TAB
from sidesxl.excel.formula.write import written
from sidesxl.excel.workbook.workings.frame import FRESH
from sidesxl.model.result import Result
from sidesxl.pipeline import report_document
from sidesxl.present.document import (
    Block,
    Blocks,
    Bullets,
    Caveat,
    Document,
    Facts,
    Figure,
    Heading,
    Matrix,
    Paragraph,
    Section,
    ShadedGrid,
    SideBySide,
    Signatures,
    SmallPrint,
    Text,
    Tile,
    Together,
    VerdictBox,
    plain_text,
)
from sidesxl.present.table import Entry, Kind, Table, column

_STYLES: dict[Kind, str] = {
    "text": "left",
    "percent": "rate",
    "share": "share",
    "whole_percent": "share",
    "area": "capability",
    "figure": "right",
    "money": "money",
    "capability": "capability",
    "exact": "right",
    "p": "p",
}
_WIDTH = 13
_A_SENTENCE = 48
_LINE_LENGTH = 150
"""Text runs on over the empty cells to its right, so a long paragraph is cut into rows."""


def report_sheet(result: Result) -> Sheet:
    """The full report, under a line that says whether the inputs are still the ones it saw."""
    note = "These figures were worked out by Python. They do not follow the inputs."
    sheet = document_sheet(report_document(result), "From sidesxl report", note)
    stale = (
        "STALE: the inputs have changed. The other sheets are live. "
        "Run sidesxl report on this workbook to renew this one."
    )
    sheet.put(3, 1, xl.IF(FRESH, "Current: the inputs are the ones that it saw.", stale), "bold")
    sheet.highlight(sheet.ref(3, 1, 3, _WIDTH), ~FRESH, ALERT)
    sheet.highlight(sheet.ref(5, 1, max(sheet.cells)[0], _WIDTH), ~FRESH, {"font_color": "#9aa5b1"})
    sheet.call("freeze_panes", 3, 0)
    return sheet


def document_sheet(document: Document, title: str, note: str) -> Sheet:
    """The Document, block under block."""
    sheet = Sheet("Report", title, note, PAPER_TAB)
    row = _blocks(sheet, 5, (document.first_page, *document.sections))
    sheet.widths(34, *[17] * (_WIDTH - 1))
    sheet.print_area(row, _WIDTH, 0)
    return sheet


def _blocks(sheet: Sheet, row: int, blocks: Blocks) -> int:
    """Write blocks from `row` down, and return the next free row, as each function below does."""
    for block in blocks:
        row = _block(sheet, row, block)
    return row


def _block(sheet: Sheet, row: int, block: Block) -> int:
    match block:
        case Section(needs_charts=True) | Figure() | Signatures():
            return row
        case Section():
            return _blocks(sheet, _text(sheet, row, block.heading, "lead"), block.blocks)
        case Together():
            return _blocks(sheet, row, block.blocks)
        case SideBySide():
            return _blocks(sheet, row, block.left + block.right)
        case Heading():
            return _text(sheet, row, block.text, "bold")
        case Paragraph():
            return _text(sheet, row, block.text) + 1
        case SmallPrint():
            return _text(sheet, row, block.text, "note") + 1
        case Bullets():
            return _bullets(sheet, row, block)
        case VerdictBox():
            sheet.put(row, 1, block.status, "bold", "report_status")
            sheet.put(row + 1, 1, block.sentence, "lead", "report_sentence")
            return _blocks(sheet, row + 2, block.blocks)
        case Caveat():
            sheet.put(row, 1, block.heading, "bold")
            sheet.put(row + 1, 1, block.text, name="report_caveat")
            return row + 3
        case Facts():
            return _facts(sheet, row, block)
        case ShadedGrid():
            return _table(sheet, row, _grid_as_table(block))
        case Matrix():
            return _matrix(sheet, row, block)
        case Table():
            return _table(sheet, row, block)
        case _:
            assert_never(block)


def _text(sheet: Sheet, top: int, text: Text, style: str = "", left: int = 1) -> int:
    lines = wrap(plain_text(text), _LINE_LENGTH, break_on_hyphens=False)
    for row, line in enumerate(lines, top):
        sheet.put(row, left, line, style)
    return top + len(lines)


def _bullets(sheet: Sheet, row: int, bullets: Bullets) -> int:
    row = _text(sheet, row, bullets.heading, "bold")
    for item in bullets.items:
        row = _text(sheet, row, item)
    return row + 1


def _facts(sheet: Sheet, row: int, facts: Facts) -> int:
    for label, value in facts.rows:
        sheet.put(row, 1, label)
        row = max(_text(sheet, row, value, left=2), row + 1)
    return row + 1


def _grid_as_table(grid: ShadedGrid) -> Table:
    """A shaded grid as a plain table. Brackets stand for the box around a cell."""
    texts = [[f"[{c.text}]" if c.is_boxed else c.text for c in cells] for _, cells in grid.rows]
    return Table.of(
        grid.title,
        column(grid.rows_label, "text", (name for name, _ in grid.rows)),
        *(
            column(name, "figure", cells)
            for name, cells in zip(grid.column_names, zip(*texts, strict=True), strict=True)
        ),
        note=f"{grid.columns_label} run across. {'; '.join(map(plain_text, grid.key))} {grid.note}",
    )


def _matrix(sheet: Sheet, row: int, matrix: Matrix) -> int:
    """Write a matrix without its shades, since every tile says its result in words or figures."""

    def words(tile: Tile) -> str:
        return f"{plain_text(tile.text)}\n{tile.detail}".strip()

    row = _text(sheet, row, matrix.title, "bold")
    for left, name in enumerate(matrix.column_names, 1):
        sheet.put(row, left, name, "heading left wrap")
    for band in matrix.bands:
        sheet.put(row + 1, 1, words(band.label), "bold wrap")
        for tiles in band.rows or [()]:
            row += 1
            for left, tile in enumerate(tiles, 2):
                sheet.put(row, left, words(tile), "ruled left wrap")
    return _text(sheet, row + 1, matrix.note, "note") + 1


def _table(sheet: Sheet, top: int, table: Table) -> int:
    top, left = _text(sheet, top, table.title, "bold"), 1
    for each, span in zip(table.columns, _spans(table), strict=True):
        parts: dict[str, list[Any]] = {each.heading: [cell.value for cell in each.cells]}
        if each.has_intervals:
            parts |= {
                name: [cell.interval[end] for cell in each.cells]
                for end, name in enumerate(("95% low", "95% high"))
            }
        # The last column's text has room to run on.
        wraps = " wrap" if each.kind == "text" and each is not table.columns[-1] else ""
        for heading, values in parts.items():
            align = "right" if each.kind != "text" else "indent" if left > 1 else "left"
            sheet.put(top, left, heading, f"heading {align}")
            for row, (value, cell) in enumerate(zip(values, each.cells, strict=True), top + 1):
                sheet.put(row, left, value, f"{_style(cell, each.kind)} ruled {align}{wraps}")
            for row in range(top, top + 1 + len(table)) if span > 1 else ():
                sheet.merges[row, left] = row, left + span - 1
            left += span
    if max(len(each.heading) for each in table.columns) > 16:
        sheet.call("set_row", top - 1, 31)
    for row, lines in enumerate(_lines_by_row(table), top):
        if lines > 1:
            sheet.call("set_row", row, min(15 * lines, 400))
    return _text(sheet, top + 1 + len(table), table.note, "note") + 1


def _spans(table: Table) -> list[int]:
    """How many of the sheet's narrow columns each of the table's takes. Sentences take three."""
    spans = [1] * len(table.columns)
    for place, each in enumerate(table.columns[1:-1], 1):
        if each.kind == "text" and any(len(str(cell.value)) > _A_SENTENCE for cell in each.cells):
            spans[place] = 3
    return spans


def _lines_by_row(table: Table) -> list[int]:
    """The lines of text in each row. LibreOffice does not make a row taller by itself."""
    lines, spans = [1] * len(table), _spans(table)
    for place, each in enumerate(table.columns[:-1]):
        for row, cell in enumerate(each.cells if each.kind == "text" else ()):
            lines[row] = max(
                lines[row], len(wrap(str(cell.value), 16 * spans[place] if place else 36))
            )
    return lines


def _style(cell: Entry, kind: Kind) -> str:
    kind = cell.kind or kind
    if kind != "figure" or isinstance(cell.value, str):
        return _STYLES[kind]
    return "money" if cell.value % 1 == 0 else "cost" if abs(cell.value) < 1 else "amount"


def document_workbook(document: Document) -> bytes:
    """A workbook that holds only a Document, for a reader who must not get the inputs."""
    sheet = document_sheet(document, document.title, document.kicker)
    return written([sheet], document.title, document.options, sheet.name)
