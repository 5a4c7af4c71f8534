"""Curves: detection, C_ID and cost along the ROC of a few detectors, with both optima marked."""

from sidesxl.excel.formula.cell import xl
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import PAPER_TAB
from sidesxl.excel.workbook.native_charts import add_chart, line, points
from sidesxl.excel.workbook.validation import offer
from sidesxl.excel.workbook.workings.drawn import CHOICES, LINES, MEASURES, POINTS, Drawn
from sidesxl.excel.workbook.workings.given import NAMES
from sidesxl.present import charts, words
from sidesxl.present.chart_specs import line_style

_SAMPLES = {
    "solid": "——●——",
    "dash": "– – ● – –",
    "dash_dot": "– · ● · –",
    "round_dot": "· · · ● · · ·",
}
_WIDTH, _HEIGHT = 600, 19 * 20 - 10
_KEY_ROW, _KEY_COLUMN = 23, 3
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


def curves_sheet(drawn: Drawn) -> Sheet:
    """The sheet Curves: three charts, and cells in which to pick their detectors."""
    note = (
        "● is the recommended setting and ◆ the highest C_ID. A detector with one setting is a "
        "single dot. A rate of 0 is drawn at the left."
    )
    sheet = Sheet("Curves", "Along each detector's ROC curve", note, PAPER_TAB)
    sheet.put(3, 1, PAPERS_TERMS, "note")
    places = ((4, 1), (4, _KEY_COLUMN), (_KEY_ROW, 1))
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
    put_key(sheet, drawn, _KEY_ROW, _KEY_COLUMN)
    column = _KEY_COLUMN + 2
    sheet.put(_KEY_ROW, column, "Draw another instead", "section")
    for row in range(_KEY_ROW + 1, _KEY_ROW + 1 + LINES):
        sheet.put(row, column, None, "input text")
    choices = sheet.ref(_KEY_ROW + 1, column, _KEY_ROW + LINES)
    sheet.names[CHOICES] = choices.text
    offer(sheet, choices, NAMES)
    sheet.put(
        _KEY_ROW + LINES + 1,
        _KEY_COLUMN,
        f"The first {LINES} in rank are drawn, unless you pick others.",
        "note",
    )
    sheet.widths(85, 1, 12, 46, 27)
    sheet.print_area(_KEY_ROW + 18, column)
    return sheet
