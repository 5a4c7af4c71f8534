"""Detectors, Evidence, Points and Files: tables that say more of the detectors on Start."""

from collections.abc import Sequence
from typing import Any

from sidesxl.excel.formula.cell import xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import FURTHER_TAB, INPUT_TAB
from sidesxl.excel.workbook.pages.forms import input_sheet
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.validation import input_style, offer, validate
from sidesxl.excel.workbook.workings.given import NAMES
from sidesxl.model.annotations import Anchor
from sidesxl.model.study import Detector
from sidesxl.readers.study import layout

_TOP = 6
_FEWEST_POINT_ROWS, _FEWEST_FILE_ROWS = 150, 30
_PICK = f"Pick a detector from {layout.START}"
_SHEETS = {
    layout.DETECTORS: (
        "More about each detector",
        f"{_PICK}, then fill in what you know. Select a cell to see what it means.",
        INPUT_TAB,
        {
            2: "Its contract",
            4: "Do you have it?",
            6: "More of its counts on Start",
            9: "What its vendor claims",
            13: "For files and points",
            15: "In a tender",
        },
    ),
    layout.EVIDENCE: (
        "Evidence that counts events",
        f"In place of a test on Start. Pick a detector, then fill in one of the three groups. "
        f"They need events a day or a base rate, on {layout.ENVIRONMENT}.",
        FURTHER_TAB,
        {
            2: "Rates from a datasheet",
            5: "or counts from a test",
            10: "or a curve, as in the Guide",
        },
    ),
}


def input_column(table: Grid, key: str, given: Sequence[Any], style: str = "") -> GridColumn:
    """Add a column of yellow cells that accept what the key allows, starting with `given`."""
    field = layout.input_of(key)
    style = f"{input_style(field)} {'shrink' if key == layout.NAME else style}"
    column = table.inputs(layout.label_of(key), given, style, key)
    if key == layout.NAME and table.sheet.name != layout.START:
        offer(table.sheet, column.all, NAMES)
    else:
        validate(table.sheet, column.all, field, stops=table.sheet.name not in layout.TABLES)
    return column


def detector_rows(table: Grid, detectors: Sequence[Detector], values: StudyValues) -> None:
    """Add the input columns that the layout gives a sheet, with a row for each detector."""
    for key in layout.TABLES[table.sheet.name]:
        input_column(table, key, [values.typed(key, detector) for detector in detectors])
        for row, detector in enumerate(detectors, table.top):
            values.annotate(table.sheet, row, table[key].number, Anchor(key, detector.name))


def further_table(name: str, values: StudyValues) -> Grid:
    """The table on a new sheet Detectors or Evidence."""
    title, note, tab, groups = _SHEETS[name]
    sheet, keys = input_sheet(name, title, note, tab), layout.TABLES[name][1:]
    table = Grid(sheet, _TOP, values.room)
    described = [
        detector
        for detector in values.detectors
        if any(values.typed(k, detector) is not None or values.has_note(k, detector) for k in keys)
    ]
    detector_rows(table, described, values)
    sheet.put_groups(_TOP - 2, range(1, table.next_column), groups)
    width = min(11, 148 / len(keys)) if values.has_a_tender else 11
    sheet.widths(20, *[width] * len(keys))
    if name == layout.DETECTORS and not values.has_a_tender:
        sheet.hide_columns(table["detector.bid"].number, table["detector.fingerprint"].number)
    sheet.heights(61, start=_TOP - 1)
    sheet.call("freeze_panes", _TOP - 1, 0)
    sheet.print_area(_TOP + table.rows - 1, table.next_column - 1)
    return table


def points_table(values: StudyValues) -> Grid:
    """The table on a new sheet Points."""
    note = (
        "In place of a test on Start: a row for each point of a vendor's table, in any "
        "order. Pick its detector in every row."
    )
    sheet = input_sheet(layout.POINTS, "Points of an ROC curve", note, FURTHER_TAB)
    points = values.points()
    table = Grid(sheet, _TOP, max(_FEWEST_POINT_ROWS, len(points) + 50))
    for index, key in enumerate(layout.POINT_COLUMNS):
        input_column(table, key, [point[index] for point in points])
        for row, (name, *_) in enumerate(points):
            item = row - next(first for first, point in enumerate(points) if point[0] == name)
            values.annotate(sheet, _TOP + row, index + 1, Anchor(key, name, item))
    sheet.widths(34, 20, 20, 20, 30)
    sheet.call("freeze_panes", _TOP - 1, 0)
    sheet.call("set_portrait")
    sheet.print_area(_TOP + table.rows - 1, 5, 0)
    return table


def files_table(values: StudyValues) -> Grid:
    """The table on a new sheet Files."""
    note = (
        "Scores, alert logs and tickets, which sidesxl report reads. Pick a key in each row. A key "
        "that starts with 'truth' describes the attacks, and needs no detector."
    )
    sheet, rows = input_sheet(layout.FILES, "Evidence in files", note, FURTHER_TAB), values.files()
    table = Grid(sheet, _TOP, max(_FEWEST_FILE_ROWS, len(rows) + 10))
    for index, heading in enumerate(layout.FILE_HEADINGS):
        table.inputs(heading, [row[index] for row in rows], "input left text")
    for row, (name, key, _) in enumerate(rows, _TOP):
        values.annotate(sheet, row, 3, Anchor(layout.FILE_KEYS[key], name or ""))
    sheet.widths(22, 26, 40, 86)
    sheet.call("freeze_panes", _TOP - 1, 0)
    sheet.print_area(_TOP + table.rows - 1, 4, 0)
    return table


def explain_files(table: Grid, sheet: Sheet, top: int) -> None:
    """Puts the keys on a working sheet, for the drop-down list and for each row's hint."""
    known = Grid(sheet, top, len(layout.FILE_KEYS))
    keys = known.values("Key on Files", list(layout.FILE_KEYS), "left")
    fields = map(layout.input_of, layout.FILE_KEYS.values())
    hints = known.values("What it means", [f"{f.label}. {f.hint}" for f in fields], "left")
    sheet.names["file_keys"] = keys.all.text
    name, key, _ = (table[heading] for heading in layout.FILE_HEADINGS)
    offer(table.sheet, name.all, NAMES)
    offer(table.sheet, key.all, "file_keys")
    hint = xl.IFERROR(hints.of(xl.MATCH(xl.TRIM(key), keys.all, 0)), "This key is not known.")
    table.where(key != "").add("What it means", hint, "note indent")
