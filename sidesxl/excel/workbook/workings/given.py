"""Each detector's inputs, gathered in one row.

They are fetched by position and by name, so that cutting, sorting or deleting rows is safe.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, as_array, as_typed, between, joined, sum_of, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.study_values import StudyValues
from sidesxl.excel.workbook.texts import folded, is_one_of
from sidesxl.excel.workbook.validation import as_entered, complaint, is_wrong
from sidesxl.excel.workbook.workings.frame import (
    EXAMPLE,
    KEPT,
    SCHEDULED,
    TOP,
    option_table,
    position,
    working_sheet,
)
from sidesxl.model.fields import YES_NO
from sidesxl.model.tender import BidKind
from sidesxl.present.words import NO_DETECTOR
from sidesxl.readers.study import layout
from sidesxl.stats.curves import FORMS

SPARE_ROWS = 2000
"""How far formulas read below an input table, so that they survive the deletion of rows."""
POINTS_APART = 100_000
"""A point's key is its detector's number times this, plus its place in its ROC."""
NAMES = "detector_names"
FLAGS = {"detector.incumbent": "is_incumbent", "detector.stays": "stays"}
"""For each key that is yes or no, the column that has it as 1 or 0."""
_UNKNOWN = f"names no detector that is on {layout.START}."


@dataclass(frozen=True)
class Gathered:
    """The tables on Given and Listed, and what is wrong with the rows that they were read from."""

    detectors: Grid
    """A column for each key of a detector, and: label, key, is_present, listed, form and FLAGS."""
    points: Grid
    problems: list[Cell]
    """The first problem of each further sheet. Empty text if it has none."""


def input_range(typed: Grid, key: str, last_key: str = "") -> Cell:
    """Input columns from their heading down, well past the rows that count."""
    bottom = typed.top + typed.rows + SPARE_ROWS
    return typed.sheet.ref(typed.top - 1, typed[key].number, bottom, typed[last_key or key].number)


def number_of(name: Cell, keys: GridColumn) -> Cell:
    """The number of the detector with this name, or 0."""
    return xl.MAX(position(keys.all == folded(name)) - 1, 0)


def copied_column(typed: Grid, key: str) -> Cell:
    """In an array formula: an input column's yellow cells, with empty text for empty ones."""
    ends = (xl.INDEX(input_range(typed, key), row) for row in (2, typed.rows + 1))
    column = as_array(between(*ends))
    return xl.IF(column == "", "", column)


def gather_inputs(typed: Mapping[str, Grid], values: StudyValues) -> Gathered:
    """Write the sheets Given and Listed. `typed` holds each input sheet's table."""
    table, listed = option_table(working_sheet("Given"), 1 + values.room), working_sheet("Listed")
    row, start = table["row"], typed[layout.START]
    rows = {layout.START: row}
    first = table.upcoming
    for key in layout.TABLES[layout.START]:
        _fetch(table, start, key, row, values)
    is_used = xl.SUMPRODUCT(1 * (first.through(table.upcoming.after(-1)) != "")) > 0
    name = xl.TRIM(joined(table[layout.NAME], ""))

    # The columns that are typed come first, so that one area holds them all.
    further = {sheet: layout.TABLES[sheet][1:] for sheet in (layout.DETECTORS, layout.EVIDENCE)}
    helpers = table.upcoming.after(sum(map(len, further.values())))
    for offset, (sheet, keys) in enumerate(further.items(), 1):
        rows[sheet] = helpers.after(offset + 2)
        for key in keys:
            _fetch(table, typed[sheet], key, rows[sheet], values)
    table.add("Name, for matching", folded(name), "left", "key")
    # What is matched by these need not be worked out again whenever the example comes or goes.
    own_name = joined(as_typed(xl.INDEX(input_range(start, layout.NAME), row + 1)), "")
    own_name = table.where(row > 0).add("Name, as typed", own_name, "left", "typed_name")
    key_of = table.add("The same, for matching", folded(own_name), "left", "typed_key")

    problems, left = [], 1
    for sheet in further:
        links = _links(listed, left, typed[sheet], key_of)
        table.add(f"Its row on {sheet}", position(links["owner"].all == row) * (row > 0))
        problems.append(_first_problem(links, typed[sheet]))
        left = links.next_column + 1
    points = _points(listed, left, typed[layout.POINTS], key_of)
    problems.append(_first_problem(points, typed[layout.POINTS]))

    is_untested = xl.LOWER(xl.TRIM(table["detector.bid"])) == str(BidKind.UNTESTED)
    table.add("Is a detector", is_used & ~is_untested, key="is_present")
    unnamed = xl.IF(table["is_present"], joined("Detector no. ", row), "")
    label = xl.IF(row == 0, NO_DETECTOR, xl.IF(name == "", unnamed, name))
    label = table.add("Name", label, "left", "label")
    table.sheet.names[NAMES] = label.rows(1, table.rows - 1).text
    table.add("Points listed", xl.COUNTIF(points["owner"].all, row) * (row > 0), key="listed")
    for key, flag in FLAGS.items():
        says_yes = is_one_of(table[key], (word for word, yes in YES_NO.items() if yes))
        table.add(f"{layout.input_of(key).label}: 1 for yes", 1 * says_yes, key=flag)
    kept = xl.IFERROR(xl.MATCH(1, table["stays"].all, 0) - 1, 0)
    table.sheet.put(TOP + table.rows + 1, 1, "Stays: no.")
    table.sheet.put(TOP + table.rows + 1, 2, kept, name=KEPT.text)
    form = xl.LOWER(xl.TRIM(table["detector.curve.form"]))
    form = sum_of((form == each) * n for n, each in enumerate(FORMS, 1))
    table.add("Curve form no.", form, key="form")
    return Gathered(table, points, problems)


def _fetch(table: Grid, typed: Grid, key: str, row: Cell, values: StudyValues) -> None:
    """Add a column that copies one input of each detector from its row of an input table."""
    cell = as_entered(xl.INDEX(input_range(typed, key), row + 1), layout.input_of(key))
    examples = [values.given(key, each) for each in values.study.detectors if values.is_blank]
    formula = xl.IF(row > 0, cell, "")
    if values.has_a_tender and key in SCHEDULED:
        cell = formula = xl.IF(formula == "", xl.INDEX(SCHEDULED[key], table["row"] + 1), cell)
    formulas = [formula] * table.rows
    for option, example in enumerate(examples, 1):
        if example is not None:
            formulas[option] = xl.IF(EXAMPLE, example, cell)
    table.values(layout.input_of(key).label, formulas, key=key)


def _owned_rows(sheet: Sheet, left: int, typed: Grid, keys: GridColumn, with_name: bool) -> Grid:
    """For each row of an input table, the number of its detector: 0 if unknown, empty if unused."""
    table = Grid(sheet, TOP, typed.rows, left)
    row = table.values(f"Row on {typed.sheet.name}", range(1, typed.rows + 1), key="row")
    _, second, *_, last = typed.columns
    cells = xl.INDEX(input_range(typed, layout.NAME if with_name else second, last), row + 1, 0)
    owner = number_of(xl.INDEX(input_range(typed, layout.NAME), row + 1), keys)
    table.where(xl.COUNTA(cells) > 0).add("Detector no.", owner, key="owner")
    return table


def _links(sheet: Sheet, left: int, typed: Grid, keys: GridColumn) -> Grid:
    """The rows of Detectors or Evidence, each with its detector and any problem."""
    table = _owned_rows(sheet, left, typed, keys, with_name=False)
    owner = table["owner"]
    repeats = xl.IF(xl.COUNTIF(owner.all, owner) > 1, "names a detector that has two rows.", "")
    problem = xl.IF(owner == 0, _UNKNOWN, repeats)
    table.where(owner != "").add("Problem", problem, "left", "problem")
    return table


def _points(sheet: Sheet, left: int, typed: Grid, keys: GridColumn) -> Grid:
    """The rows of Points, each with its detector, its rates, any problem and its key."""
    table = _owned_rows(sheet, left, typed, keys, with_name=True)
    owner, used = table["owner"], table.where(table["owner"] != "")
    for key in layout.POINT_COLUMNS[1:]:
        field = layout.input_of(key)
        table.add_at_once(field.label, copied_column(typed, key), key=key.rpartition(".")[2])
    alpha, detection = table["alpha"], table["detection"]
    rates = [layout.input_of(key) for key in layout.POINT_COLUMNS[1:3]]
    are_rates = xl.COUNT(alpha, detection) == 2
    are_rates &= (xl.MIN(alpha, detection) >= 0) & (xl.MAX(alpha, detection) <= 1)
    threshold = layout.input_of(layout.POINT_COLUMNS[3])
    bad_threshold = xl.IF(is_wrong(table["threshold"], threshold), f": {complaint(threshold)}", "")
    needs = f"needs both '{rates[0].label}' and '{rates[1].label}', each from 0 to 1."
    problem = xl.IF(owner == 0, _UNKNOWN, xl.IF(are_rates, bad_threshold, needs))
    used.add("Problem", xl.IFERROR(problem, needs), "left", "problem")
    earlier = xl.SUMPRODUCT((owner.all == owner) * table.precedes([alpha, detection, table["row"]]))
    used.add("Key", xl.IFERROR(owner * POINTS_APART + 1 + earlier, ""), key="key")
    return table


def _first_problem(table: Grid, typed: Grid) -> Cell:
    """The sentence about an input table's first faulty row, or empty text."""
    at, name = position(table["problem"].all != ""), typed.sheet.name
    found = joined("Row ", at + typed.top - 1, f" of {name} ", table["problem"].of(at))
    return xl.IF(at > 0, found, overflow_complaint(typed))


def overflow_complaint(typed: Grid) -> Cell:
    """A sentence if an input table has rows below its yellow ones, or else empty text."""
    return xl.IF(overflows(typed), f"{typed.sheet.name} has rows below the yellow ones.", "")


def overflows(typed: Grid) -> Cell:
    """Whether anything stands in the first column, below the rows that count."""
    names = input_range(typed, next(iter(typed.columns)))
    return xl.COUNTA(names) > xl.COUNTA(
        between(xl.INDEX(names, 1), xl.INDEX(names, typed.rows + 1))
    )
