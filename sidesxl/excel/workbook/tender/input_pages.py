"""Criteria, Marks and Clarifications: what a tender scores, and what each bid offered and got."""

from collections.abc import Iterator
from datetime import datetime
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
from sidesxl.model.tender import (
    MAX_CRITERIA,
    MAX_EVALUATORS,
    MAX_ITEMS,
    MAX_REQUIREMENTS,
    Tender,
    entry_for,
)
from sidesxl.readers.study import layout
from sidesxl.text.names import folded

_TOP = 6
_FEWEST_MARK_ROWS, _SPARE_ROWS = 200, 50


def tender_tables(values: StudyValues) -> dict[str, Grid]:
    """The input tables of a tender, on their new sheets."""
    tender = None if values.is_blank else values.study.tender
    note = (
        "The panel marks a criterion, or the test measures it. The schedule is optional. "
        "Select a cell to see what it means."
    )
    sheet = input_sheet(
        layout.CRITERIA, "What a tender scores, requires and prices", note, INPUT_TAB
    )
    criteria = Grid(sheet, _TOP, MAX_CRITERIA)
    for key in layout.CRITERION_COLUMNS:
        name = layout.input_of(key).name
        _column(
            criteria, key, [getattr(c, name) for c in tender.criterion] if tender else [], values
        )
    requirements = Grid(sheet, _TOP, MAX_REQUIREMENTS, left=criteria.next_column + 1)
    _column(requirements, layout.REQUIREMENTS, list(tender.requirements) if tender else [], values)
    items = Grid(sheet, _TOP, MAX_ITEMS, left=requirements.next_column + 1)
    for key in layout.ITEM_COLUMNS:
        name = layout.input_of(key).name
        _column(items, key, [getattr(i, name) for i in tender.item] if tender else [], values)
    groups = {1: "Each criterion", 3: "Marked", 4: "or measured", requirements.left: "Yes or no"}
    used = (
        *range(1, criteria.next_column),
        requirements.left,
        *range(items.left, items.next_column),
    )
    sheet.put_groups(_TOP - 2, used, groups | {items.left: "The price schedule"})
    sheet.widths(17, 7.5, 8, 20, 7, 7, 13, 26, 1, 29, 1, 18, 9, 8)
    sheet.heights(32, start=_TOP - 1)
    sheet.call("freeze_panes", _TOP - 1, 0)
    sheet.print_area(_TOP + requirements.rows - 1, items.next_column - 1)
    return {
        layout.CRITERIA: criteria,
        layout.REQUIREMENTS: requirements,
        layout.ITEMS: items,
        layout.MARKS: _marks(tender, values),
        layout.CLARIFICATIONS: _clarifications(values),
    }


def _column(table: Grid, key: str, given: list[Any], values: StudyValues) -> None:
    column = input_column(table, key, given, "wrap")
    for item in range(len(given)):
        values.annotate(table.sheet, table.top + item, column.number, Anchor(key, item=item))


def _marks(tender: Tender | None, values: StudyValues) -> Grid:
    note = (
        "A row for each bid and each requirement, item of the schedule and marked criterion. The "
        "mean of the marks counts, unless one is moderated. The bidder's letter quotes the reason."
    )
    sheet = input_sheet(layout.MARKS, "Answers, prices, marks and reasons", note, INPUT_TAB)
    rows = [row for each in values.detectors for row in _rows_of(each, tender)] if tender else []
    table = Grid(sheet, _TOP, max(_FEWEST_MARK_ROWS, len(rows) + _SPARE_ROWS))
    styles = {layout.NAME: "left text shrink", "unit_price": "typed"}
    styles |= dict.fromkeys(("item", "reason"), "left text wrap")
    for index, (key, heading) in enumerate(layout.MARK_HEADINGS.items()):
        cells = [row[index] for row in rows]
        table.inputs(heading, cells, f"input {styles.get(key, 'centre')}", key)
    columns = ("value", "value", "moderated", "unit_price", "reason")
    for row, (name, item, *_) in enumerate(rows, _TOP):
        for key, column in zip(layout.MARK_KEYS, columns, strict=True):
            values.annotate(sheet, row, table[column].number, Anchor(f"{key}.{folded(item)}", name))
    offer(sheet, table[layout.NAME].all, NAMES)
    offer(sheet, table["item"].all, ITEMS)
    sheet.widths(16, 27, 10, *[9.5] * len(layout.FURTHER_MARKS), 11, 10, 42)
    sheet.heights(32, start=_TOP - 1)
    sheet.call("freeze_panes", _TOP - 1, 2)
    sheet.print_area(_TOP + table.rows - 1, table.next_column - 1, 0)
    return table


def _rows_of(bid: Detector, tender: Tender) -> Iterator[tuple[Any, ...]]:
    """A bid's rows on Marks: what it has, and an empty row for each mark that it lacks."""
    answers = {item: (YES_OR_NO[not answer],) for item, answer in bid.meets.items()}
    marked = [each.name for each in tender.criterion if each.out_of]
    for item in (
        *tender.requirements,
        *(i.name for i in tender.item),
        *(c.name for c in tender.criterion),
    ):
        marks = entry_for(item, answers) or bid.marks_on(item)
        others = [entry_for(item, each) for each in (bid.moderated, bid.unit_prices, bid.reasons)]
        if item in marked or marks or others != [None] * len(others):
            yield bid.name, item, *marks, *[None] * (MAX_EVALUATORS - len(marks)), *others


def _clarifications(values: StudyValues) -> Grid:
    note = (
        "A row for each query on a bid. You never edit a bidder's form. For a bid with no form, "
        "type the answer that counts where it belongs too."
    )
    sheet = input_sheet(
        layout.CLARIFICATIONS, "Queries, and how they were settled", note, INPUT_TAB
    )
    rows = [
        (bid.name, at, each)
        for bid in values.detectors
        for at, each in enumerate(bid.clarification)
    ]
    table = Grid(sheet, _TOP, len(rows) + _SPARE_ROWS)
    input_column(table, layout.NAME, [name for name, *_ in rows])
    for key in layout.CLARIFICATION_COLUMNS:
        given = [_as_cell(getattr(each, layout.input_of(key).name)) for *_, each in rows]
        column = input_column(table, key, given, "wrap")
        for row, (name, at, _) in enumerate(rows, _TOP):
            values.annotate(sheet, row, column.number, Anchor(key, name, at))
    sheet.widths(16, 24, 16, 30, 16, 10, 64)
    sheet.heights(32, *[44] * table.rows, start=_TOP - 1)
    sheet.call("freeze_panes", _TOP - 1, 0)
    sheet.print_area(_TOP + table.rows - 1, table.next_column - 1, 0)
    return table


def _as_cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return YES_OR_NO[0] if value is True else value or None
