"""Curves: where to set each detector, and detection, C_ID and cost along the ROC of a few."""

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import PAPER_TAB
from sidesxl.excel.workbook.native_charts import add_chart, line, points
from sidesxl.excel.workbook.pages.result import mark_leader
from sidesxl.excel.workbook.validation import offer
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.drawn import CHOICES, LINES, MEASURES, POINTS, Drawn
from sidesxl.excel.workbook.workings.frame import pick
from sidesxl.excel.workbook.workings.given import NAMES
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.sentences import SENTENCE
from sidesxl.present import charts, words
from sidesxl.present.chart_specs import line_style

_SAMPLES = {
    "solid": "——●——",
    "dash": "– – ● – –",
    "dash_dot": "– · ● · –",
    "round_dot": "· · · ● · · ·",
}
_TOP = 7
_WIDTH, _HEIGHT = 600, 19 * 20 - 10
_CHART_ROWS, _KEY_COLUMN = 19, 6
PAPERS_TERMS = (
    "α is the share of clean events that raise an alert. Capability (C_ID) runs from 0, a coin "
    "toss, to 1, never wrong. One unit of cost is a false alarm."
)


def put_key(sheet: Sheet, drawn: Drawn, top: int, left: int) -> None:
    """Write the lines' key in cells, since a chart's own legend would list unused lines too."""
    sheet.put_row(top, left, ["Line", "Detector"], "section")
    for number in range(LINES):
        (colour, dash), name = line_style(number), drawn.lines["name"].at(number)
        sheet.put(top + 1 + number, left, xl.IF(name == "", "", _SAMPLES[dash]), f"bold {colour}")
        sheet.put(top + 1 + number, left + 1, name)


def curves_sheet(judged: Judged, lineup: Grid, drawn: Drawn) -> Sheet:
    """The sheet Curves: the settings, three charts, and cells to pick their detectors in."""
    note = (
        "α is the share of clean events that raise an alert. Costs are per event, before prices "
        "and any limit on alerts. One unit is the cost of a false alarm."
    )
    sheet = Sheet("Curves", "Where to set each detector", note, PAPER_TAB)
    table = _put_settings(sheet, judged, lineup)
    top = table.top + table.rows + 2
    key_row = top + _CHART_ROWS
    marks = (
        "● is the recommended setting and ◆ the highest C_ID. A detector with one setting is a "
        "single dot. A rate of 0 is drawn at the left."
    )
    sheet.put(top - 1, 1, marks, "note")
    places = ((top, 1), (top, _KEY_COLUMN), (key_row, 1))
    for chart, corner in zip((charts.ROC, charts.CAPABILITY, charts.COST), places, strict=True):
        series = []
        for number in range(LINES):
            name, colour = drawn.lines["name"].at(number), line_style(number)[0]
            first = number * POINTS
            along = {key: drawn.along[key].rows(first, first + POINTS - 1) for key in MEASURES}
            series.append(line(chart, name, along, number))
            for optimum, key, shape in (
                ("max_capability", "best_", "diamond"),
                ("recommended", "", "circle"),
            ):
                at = {measure: drawn.lines[key + measure].at(number) for measure in MEASURES}
                series.append(points(chart, words.OPTIMA[optimum], at, shape, colour))
        add_chart(sheet, corner, (_WIDTH, _HEIGHT), chart, series)
    put_key(sheet, drawn, key_row, _KEY_COLUMN)
    column = _KEY_COLUMN + 5
    sheet.put_band(key_row, (column, column + 2), "Draw another instead", "section")
    for row in range(key_row + 1, key_row + 1 + LINES):
        sheet.put_across(row, (column, column + 2), None, "input text")
    choices = sheet.ref(key_row + 1, column, key_row + LINES)
    sheet.names[CHOICES] = choices.text
    offer(sheet, choices, NAMES)
    sheet.put(
        key_row + LINES + 1,
        _KEY_COLUMN,
        f"The first {LINES} in rank are drawn, unless you pick others.",
        "note",
    )
    sheet.print_area(key_row + _CHART_ROWS - 1, table.next_column - 1)
    return sheet


def _put_settings(sheet: Sheet, judged: Judged, lineup: Grid) -> Grid:
    """Write a row for each detector, in the order of its rank."""
    sheet.put(3, 1, _capability_in_words(judged.basis), "note")
    sheet.put(4, 1, SENTENCE, "lead")
    options, option = judged.options, lineup["option"]
    table = Grid(sheet, _TOP, lineup.rows - 1, subject=lineup.subject)
    listed = table.where(xl.N(option) > 0)
    name = listed.add("Detector", lineup["name"], "left shrink")
    finding = listed.add("Finding", lineup["finding"], "left")
    is_known = lineup["is_known"] & (xl.N(option) > 0)
    has_more = xl.IF(is_known, pick(options["count"], option) > 0, False)
    groups = {}
    for title, applies, key, threshold in (
        ("Recommended: the least cost within your limits", is_known, "", "threshold"),
        ("The highest capability, if it has other settings", has_more, "best_", "ablest_threshold"),
    ):
        groups[table.next_column], shown = title, table.where(applies)
        shown.add("Threshold", pick(options[threshold], option), "right")
        shown.add("False-positive rate α", pick(options[f"{key}capped"], option), "rate")
        shown.add("Detection rate", 1 - pick(options[f"{key}gamma"], option), "share")
        shown.add("C_ID", pick(options[f"{key}cid"], option), "capability")
        shown.add("Expected cost", pick(options[f"{key}expected_cost"], option), "cost")
        if not key:
            shown.add("Alerts that are real", pick(options["ppv"], option), "small_share")
    sheet.put_groups(_TOP - 2, range(1, table.next_column), groups)
    mark_leader(sheet, table.area, name, finding)
    sheet.widths(34, 16, *[11] * 11)
    sheet.heights(46, start=_TOP - 1)
    return table


def _capability_in_words(basis: Basis) -> Cell:
    """What C_ID is, and the kind of event on which it depends."""
    unit = basis.typed["environment.unit"]
    by_second = basis.assumed.has_time & (basis.typed["environment.events_per_day"] == "")
    event = xl.IF(by_second, "second", unit)
    return joined(
        "Capability (C_ID) is 0 for a coin toss and 1 for a detector that is never wrong",
        xl.IF(by_second | (unit != ""), joined(", where an event is one ", event, "."), "."),
    )
