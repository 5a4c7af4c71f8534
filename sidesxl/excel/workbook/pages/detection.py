"""Detection: what the Attacks sheet shows, in all, by kind of attack, and pair by pair."""

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ACCENT, REVERSED, RULE
from sidesxl.excel.workbook.texts import counted
from sidesxl.excel.workbook.workings.frame import PROBLEM, READY
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.readers.study import layout

_FIRST = 3
_SHADES = {
    "type": "3_color_scale",
    **{"min_type": "num", "min_value": 0, "min_color": "#f4b6b0"},
    **{"mid_type": "num", "mid_value": 0.5, "mid_color": "#fdf3d7"},
    **{"max_type": "num", "max_value": 1, "max_color": "#cfe9db"},
}


def detection_sheet(judged: Judged) -> Sheet:
    """The sheet Detection, with a column for each detector."""
    note = f"From the sheet {layout.ATTACKS}. Further down, the detectors are compared in pairs."
    sheet = Sheet("Detection", "What each detector caught", note, ACCENT)
    detectors, kinds = judged.detectors, judged.kinds
    room = detectors.rows - 1
    is_there = detectors[layout.ATTACKS].rows(1, room) > 0
    labels = xl.IF(is_there, detectors["label"].rows(1, room), "")
    empty = f"Paste a red team's sheet on {layout.ATTACKS} to fill this page."
    more = xl.IF(kinds.are_too_many, "There are more kinds than this page has room for.", "")
    status = xl.IF(xl.SUM(detectors[layout.ATTACKS].all) > 0, more, empty)
    sheet.put(3, 1, xl.IF(READY, status, PROBLEM), "warning")
    aside = judged.scored.rows.set_aside
    aside = xl.IF(aside > 0, joined(" Set aside as no attack: ", counted(aside, "row"), "."), "")
    sheet.put(4, 1, joined(judged.scored.columns_read, aside), "note")

    def across(row: int, formula: Cell, style: str) -> Cell:
        return sheet.put_array(row, _FIRST, (1, room), xl.TRANSPOSE(formula), style)

    def headings(row: int, title: str, second: str | None = None) -> None:
        sheet.put(row, 1, title, "heading")
        sheet.put(row, 2, second, "heading right" if second else "heading")
        area = across(row, labels, "wrap right bold small")
        sheet.highlight(area, Cell(f"C{row}") != "", REVERSED)
        sheet.heights(54, start=row)

    headings(5, "All attacks")
    caught, tried, trials = (
        judged.weighed.alone[k].rows(1, room) for k in ("caught", "tried", "trials")
    )
    totals = (
        ("Caught", caught, "money"),
        ("Tried", tried, "money"),
        ("Tried, with repeats and variants as less", trials, "money"),
        ("Share caught", xl.IF(tried > 0, caught / tried, ""), "percent bold"),
    )
    for row, (label, formula, style) in enumerate(totals, 6):
        sheet.put(row, 1, label)
        across(row, xl.IF(is_there, formula, ""), style)

    top, rows = 12, kinds.names.table.rows
    headings(top - 1, "Share caught, by kind of attack", "Attacks")
    sheet.put_array(top, 1, (rows, 1), kinds.names.all, "shrink")
    sheet.put_array(top, 2, (rows, 1), kinds.attacks.all, "money")
    rates = sheet.put_array(top, _FIRST, (rows, room), kinds.rates, "percent")
    sheet.call("conditional_format", sheet.address(rates), _SHADES)

    top += rows + 2
    headings(top - 1, "Attacks caught by the detector on the left and missed by the one above")
    sheet.put_array(top, 1, (room, 1), labels, "shrink")
    only, shared = judged.pairs.only_first, judged.pairs.shared
    numbers = detectors["row"].rows(1, room)
    is_pair = (shared > 0) * (numbers != xl.TRANSPOSE(numbers))
    pairs = sheet.put_array(top, _FIRST, (room,) * 2, xl.IF(is_pair, only, ""), "money")
    sheet.highlight(pairs, Cell(f"C{top}") != "", {"border": 1, "border_color": RULE})
    sheet.widths(35, 7, *[10] * room)
    sheet.call("freeze_panes", 0, 2)
    sheet.print_area(top + room - 1, _FIRST + room - 1)
    # Ten detectors a page, since twenty would be too small to read.
    sheet.call("set_portrait")
    sheet.call("fit_to_pages", -(-room // 10), 1)
    sheet.call("repeat_columns", 0, 1)
    return sheet
