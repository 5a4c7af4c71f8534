"""What the working sheets share: their look, a row for each option, and a few names."""

from collections.abc import Iterable
from typing import Any

from sidesxl.excel.formula.cell import Cell, of_ranges, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet

TOP = 5
OPTION = "option"
"""Having no detector is option 0, and the detectors follow in the order of Start."""
FAR = 1e100
"""A cost that never wins."""
RUN_REPORT = "Save this workbook and run sidesxl report on it"

READY, FRESH = Cell("inputs_are_valid"), Cell("report_is_current")
EXAMPLE = Cell("shows_the_example")
"""Nothing is typed, so the example stands in. Only a blank workbook has one."""
PROBLEM = Cell("input_problem")
KEPT = Cell("detector_that_stays")
"""Its number, or 0 if none does."""
HAS_TENDER, TENDER_PROBLEM = Cell("has_a_tender"), Cell("tender_problem")
TENDER_HAS_CHANGED = Cell("tender_has_changed")
SCHEDULED = {f"detector.{key}": Cell(f"scheduled_{key}") for key in ("annual_price", "setup_cost")}
"""In a tender, what each option's unit prices come to. Empty unless it has priced every item."""

WORKINGS = {
    "Basis": "The forms' inputs, what follows from them, and the first reason to give no verdict.",
    "Given": "Each detector's inputs gathered in one row, and the reasons to refuse them.",
    "Listed": "The rows of Detectors, Evidence and Points, each matched to its detector.",
    "Scored": (
        "Attacks and Days, counted. 4 is blocked, 3 alerted, 2 late, 1 missed, 0 not run, -1 "
        "empty and -2 unknown."
    ),
    "Pairs": "The share of the loss that each option stops, and what two say of their difference.",
    "Settings": "Every setting of every detector that has more than one, with its cost.",
    "Search": "For curves: two bisections, each halving its bracket on a log scale.",
    "Optima": "Each detector's setting, and its two rates with their 95% limits.",
    "Ranking": "From the two rates to the cost of a year, the rank and the finding.",
    "Margins": "How much more each option (a row) may cost than each other (a column).",
    "Verdict": "The steps from the costs to the verdict, and its words.",
    "Cases": "The cheapest option in other circumstances, for the break-evens and the Map.",
    "Scoring": "A tender's criteria and marks, the reasons to refuse them, its gates and points.",
    "Printed": "The lines of Result, which close up on its page, and the sentences of Risk.",
    "RiskSteps": "The chance of each year's loss, by Panjer's recursion on ladders of amounts.",
    "Drawn": "The figures behind the charts.",
    "Stored": (
        "What sidesxl report read from files. It is typed in, and does not follow the inputs."
    ),
}
"""What each hidden sheet is for."""


def working_sheet(name: str) -> Sheet:
    """A new hidden sheet for one of WORKINGS."""
    sheet = Sheet(name, f"Workings: {name}", WORKINGS[name])
    sheet.call("set_column", 0, 250, 14)
    sheet.call("set_row", TOP - 2, 76)
    sheet.call("freeze_panes", TOP - 1, 1)
    return sheet


def option_table(sheet: Sheet, options: int, left: int = 1) -> Grid:
    """A new table with a row for each option, whose column `row` numbers them from 0."""
    table = Grid(sheet, TOP, options, left, OPTION)
    table.values("No.", range(options), key="row")
    return table


def pick(column: GridColumn, option: Any) -> Cell:
    """An option's cell in a column."""
    return column.of(option + 1)


def position(condition: Cell) -> Cell:
    """The place of the first cell that meets a condition, or 0."""
    return xl.IFERROR(of_ranges(xl.MATCH(1, 1 * condition, 0)), 0)


def catalogue(table: Grid, entries: Iterable[tuple[Any, Any]], *headings: str) -> Cell:
    """Write a list of keys and values as a table's next two columns, and return its area."""
    keys, values = zip(*entries, strict=True)
    listed = Grid(table.sheet, table.top, len(keys), table.next_column)
    listed.values(headings[0], keys, "left")
    listed.values(headings[1], values, "left")
    table.reserve(3)
    return listed.area


def looked_up(key: Cell, area: Cell, otherwise: Cell | str | int) -> Cell:
    """A catalogue's value for a key that holds no wildcard."""
    return xl.IFERROR(xl.VLOOKUP(key, area, 2, False), otherwise)
