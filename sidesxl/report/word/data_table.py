"""A table of figures, with columns wide enough that no figure is broken."""

from docx.oxml.ns import qn
from docx.shared import Pt

from sidesxl.present.table import Layout, Table
from sidesxl.report.widths import ems
from sidesxl.report.word.markup import Element, run
from sidesxl.report.word.measure import (
    CELL_PADDING,
    column_needs,
    roomy_em,
    shared_out,
    type_size,
)
from sidesxl.report.word.styles import Style, Styles
from sidesxl.report.word.tables import TINT, WordCell, table_of

Needs = list[tuple[float, float]]
"""Each column's least width and the most that it could use, in points."""
_INDENT = 5
_HASH_WIDTH = 64 * 0.61 * 6.5 + CELL_PADDING + _INDENT
"""A SHA-256 in the style for hashes."""
_SMALLEST_TYPE = 5


def data_table(styles: Styles, table: Table, width: float, is_dense: bool) -> Element:
    """A Table in Word. To fit, its type is made small, then intervals wrap, then it shrinks."""
    is_inline = is_dense or table.layout is Layout.COMPACT
    if is_inline and any(each.has_intervals for each in table.columns):
        in_one_line = _needs(
            styles, table, Style.SMALL_CELL if is_dense else Style.CELL, True, False
        )
        is_inline = sum(high for _, high in in_one_line) <= width
    ways = [(Style.CELL, False), (Style.SMALL_CELL, False), (Style.SMALL_CELL, True)]
    for style, wraps_intervals in ways[1:] if is_dense else ways:
        needs = _needs(styles, table, style, is_inline, wraps_intervals)
        if (least := sum(low for low, _ in needs)) <= width:
            break
    rows = _rows(styles, table, style, is_inline)
    element = table_of(styles, Style.TABLE, shared_out(needs, width), rows, headings=1)
    if least > width:
        size = max(int(2 * type_size(styles, style) * width / least) / 2, _SMALLEST_TYPE)
        for each in element.iter(qn("w:r")):
            each.get_or_add_rPr().sz_val = Pt(size)
    return element


def _rows(styles: Styles, table: Table, style: Style, is_inline: bool) -> list[list[WordCell]]:
    hashes = len(table.columns) - 1 if table.layout is Layout.HASHES else None

    def line(place: int, *runs: Element) -> Element:
        align = "left" if table.columns[place].kind == "text" else "right"
        paragraph = styles.paragraph(style, *runs, align=align)
        if _follows_a_number(table, place):
            paragraph.pPr.ind_left = Pt(_INDENT)
        return paragraph

    def cell(value: str, interval: str, place: int, is_marked: bool) -> WordCell:
        look = Style.HASH if place == hashes else Style.STRONG if is_marked else None
        lines = [[styles.run(look, value) if look else run(value)]]
        if interval and is_inline:
            lines[0].append(styles.run(Style.INTERVAL, f" ({interval})"))
        elif interval:
            lines.append([styles.run(Style.INTERVAL, interval)])
        return WordCell([line(place, *runs) for runs in lines], TINT if is_marked else "")

    return [
        [WordCell([line(place, run(each.heading))]) for place, each in enumerate(table.columns)],
        *(
            [cell(*texts, place, number in table.marked_rows) for place, texts in enumerate(row)]
            for number, row in enumerate(table.shown())
        ),
    ]


def _follows_a_number(table: Table, place: int) -> bool:
    """Text that is set to the left would run into a number that is set to the right."""
    return place > 1 and table.columns[place - 1].kind != table.columns[place].kind == "text"


def _needs(
    styles: Styles, table: Table, style: Style, is_inline: bool, wraps_intervals: bool
) -> Needs:
    em, small_em = roomy_em(styles, style), 0.92 * roomy_em(styles, Style.INTERVAL)
    needs = []
    for place, cells in enumerate(zip(*table.shown(), strict=True)):
        values, intervals = zip(*cells, strict=True)
        low, high = column_needs(table.columns[place].heading, values, em)
        if table.columns[place].kind != "text":
            # However long a figure is, it would be misread if it were broken.
            low = max(low, max(map(ems, values)) * em + CELL_PADDING)
            high = max(high, low)
        if any(intervals):
            texts = [f" ({each})" for each in intervals] if is_inline else intervals
            whole = max(map(ems, texts)) * small_em + CELL_PADDING
            word = max(map(ems, " ".join(texts).split(" "))) * small_em + CELL_PADDING
            low = max(low, word if wraps_intervals else whole)
            high = max(high, low, whole + (max(map(ems, values)) * em if is_inline else 0))
        indent = _INDENT if _follows_a_number(table, place) else 0
        needs.append((low + indent, high + indent))
    if table.layout is Layout.HASHES:
        needs[-1] = (_HASH_WIDTH, _HASH_WIDTH)
    return needs
