"""Criteria and Marks: what a tender scores, and what each bid was given."""

from typing import Any

from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.styles import INPUT_TAB
from sidesxl.excel.workbook.pages.forms import input_sheet
from sidesxl.excel.workbook.pages.tables import input_column
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.tender.lists import ITEMS
from sidesxl.excel.workbook.validation import offer
from sidesxl.excel.workbook.workings.given import NAMES
from sidesxl.model.annotations import Anchor
from sidesxl.model.fields import YES_OR_NO
from sidesxl.model.study import Detector
from sidesxl.model.tender import MAX_CRITERIA, MAX_REQUIREMENTS, Tender, entry_for
from sidesxl.readers.study import layout
from sidesxl.text.names import folded

_TOP = 6
_FEWEST_MARK_ROWS = 100


def tender_tables(values: StudyValues) -> dict[str, Grid]:
    """The input tables of the criteria, the requirements and the marks, on their new sheets."""
    tender = None if values.is_blank else values.study.tender
    note = (
        "Only for a tender. The panel marks a criterion, or the test measures it. Select a cell "
        "to see what it means."
    )
    sheet = input_sheet(layout.CRITERIA, "What a tender scores and requires", note, INPUT_TAB)
    criteria = Grid(sheet, _TOP, MAX_CRITERIA)
    for key in layout.CRITERION_COLUMNS:
        name = layout.input_of(key).name
        _column(
            criteria, key, [getattr(c, name) for c in tender.criterion] if tender else [], values
        )
    requirements = Grid(sheet, _TOP, MAX_REQUIREMENTS, left=criteria.next_column + 1)
    _column(requirements, layout.REQUIREMENTS, list(tender.requirements) if tender else [], values)
    groups = {1: "Each criterion", 3: "Marked", 4: "or measured", requirements.left: "Yes or no"}
    sheet.put_groups(_TOP - 2, (*range(1, criteria.next_column), requirements.left), groups)
    sheet.widths(19, 8, 9, 21, 8, 8, 16, 38, 1, 46)
    sheet.heights(32, start=_TOP - 1)
    sheet.call("freeze_panes", _TOP - 1, 0)
    sheet.print_area(_TOP + requirements.rows - 1, requirements.left)
    return {
        layout.CRITERIA: criteria,
        layout.REQUIREMENTS: requirements,
        layout.MARKS: _marks(tender, values),
    }


def _column(table: Grid, key: str, given: list[Any], values: StudyValues) -> None:
    column = input_column(table, key, given, "wrap")
    for item in range(len(given)):
        values.annotate(table.sheet, table.top + item, column.number, Anchor(key, item=item))


def _marks(tender: Tender | None, values: StudyValues) -> Grid:
    note = (
        "Only for a tender. A row for each bid and requirement, and for each bid and marked "
        "criterion. The bidder's letter quotes the reason."
    )
    sheet = input_sheet(layout.MARKS, "Answers, marks and reasons", note, INPUT_TAB)
    rows = [row for each in values.detectors for row in _rows_of(each, tender)] if tender else []
    table = Grid(sheet, _TOP, max(_FEWEST_MARK_ROWS, len(rows) + _FEWEST_MARK_ROWS // 2))
    styles = ("left text shrink", "left text wrap", "centre", "left text wrap")
    for index, ((key, heading), style) in enumerate(
        zip(layout.MARK_HEADINGS.items(), styles, strict=True)
    ):
        table.inputs(heading, [row[index] for row in rows], f"input {style}", key)
    for row, (name, item, *_) in enumerate(rows, _TOP):
        for key, column in zip(layout.MARK_KEYS, ("value", "value", "reason"), strict=True):
            values.annotate(sheet, row, table[column].number, Anchor(f"{key}.{folded(item)}", name))
    offer(sheet, table[layout.NAME].all, NAMES)
    offer(sheet, table["item"].all, ITEMS)
    sheet.widths(24, 44, 18, 90)
    sheet.call("freeze_panes", _TOP - 1, 0)
    sheet.print_area(_TOP + table.rows - 1, len(styles), 0)
    return table


def _rows_of(detector: Detector, tender: Tender) -> list[tuple[str, str, Any, str | None]]:
    """A bid's rows on Marks: its answers and marks, and an empty row for each that it lacks."""
    answers = {item: YES_OR_NO[not answer] for item, answer in detector.meets.items()}
    marked = [each.name for each in tender.criterion if each.out_of]
    rows = [
        (
            detector.name,
            item,
            entry_for(item, {**answers, **detector.marks}),
            entry_for(item, detector.reasons),
        )
        for item in (*tender.requirements, *(each.name for each in tender.criterion))
    ]
    return [row for row in rows if row[1] in marked or row[2:] != (None, None)]
