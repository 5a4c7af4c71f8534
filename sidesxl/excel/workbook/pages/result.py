"""Result: one page for the board, with the decision and all that it rests on."""

from typing import Any

from sidesxl.excel.formula.cell import Cell, first_of, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ACCENT, ALERT, DOUBTFUL, REVERSED, RULED_ROW, SOFT, TINT
from sidesxl.excel.workbook.native_charts import add_cost_bars
from sidesxl.excel.workbook.pages import result_lines as lines
from sidesxl.excel.workbook.pages.checks import A_CHECK_FAILS
from sidesxl.excel.workbook.pages.risk import Risk
from sidesxl.excel.workbook.texts import figure, filled, in_currency, to_digits
from sidesxl.excel.workbook.workings.drawn import is_to_be_chosen
from sidesxl.excel.workbook.workings.frame import EXAMPLE, READY
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.sentences import (
    ADVICE,
    CAVEATS,
    CHANGES,
    HEADLINE,
    SAVING,
    SENTENCE,
)
from sidesxl.model.codes import Status
from sidesxl.present import verdict_words as words

COST_HEADING = Cell("cost_heading")
_WIDTHS = (23.5, 14.3, 6.9, 8.1, 9.5, 10.4, 18.8)
_TOP, _LAST = 9, len(_WIDTHS)
_ACROSS = (1, _LAST)
_HEADING_PIXELS, _ROW_PIXELS = 48, 17
_STYLES = {
    "a": "small left shrink",
    **dict.fromkeys("bcdef", "small estimate"),
    "g": "small indent shrink",
}
_LOOKS: dict[str, dict[str, Any]] = {
    lines.HEADING: {"bold": True, **REVERSED},
    lines.LEADS: {"bold": True, "bg_color": TINT},
    lines.RULED: RULED_ROW,
    lines.SMALL: {"font_color": SOFT},
    lines.SMALL_RULED: {"font_color": SOFT, **RULED_ROW},
}


def example_notice(advice: str, *otherwise: Cell | str) -> Cell:
    """A notice while the example is shown, and after that `otherwise` and the classification."""
    example = f"EXAMPLE: this is the answer for a synthetic bank. {advice}"
    usual = xl.IF(EXAMPLE, example, xl.TRIM(joined(*otherwise, Cell("classification"))))
    return xl.IF(A_CHECK_FAILS, Cell("checks_result"), usual)


def colour_notice(sheet: Sheet, area: Cell) -> None:
    """Make a notice stand out while it tells of a failed check, or of the example."""
    sheet.highlight(area, A_CHECK_FAILS, ALERT)
    sheet.highlight(area, EXAMPLE, DOUBTFUL)


def colour_verdict(sheet: Sheet, area: Cell) -> None:
    """Tint an area orange while there is no verdict, and green for a clear winner."""
    sheet.highlight(area, ~READY, {"bg_color": "#fdf0e3"})
    sheet.highlight(area, Cell("verdict_code") == str(Status.CLEAR), {"bg_color": "#e3f2ea"})


def mark_leader(sheet: Sheet, rows: Cell, name: GridColumn, finding: GridColumn) -> None:
    """Rule the rows that are in use, and set the one to choose in bold."""
    sheet.highlight(rows, is_to_be_chosen(finding.first), RULED_ROW | {"bold": True})
    sheet.highlight(rows, name.first != "", RULED_ROW)


def result_sheet(judged: Judged, lineup: Grid, risk: Risk, figures: Figures) -> Sheet:
    """The sheet Result. Its lines are worked out in `figures` and beside them."""
    sheet, title = Sheet("Result", "", tab=ACCENT), judged.basis.typed["title"]
    title = xl.IF(title == "", "Which intrusion detector should you buy?", title)
    sheet.put(1, 1, title, "title shrink")
    sheet.merges[1, 1] = 1, _LAST - 2
    sheet.put(2, 1, joined(Cell("organisation"), ""), "note")
    notice = example_notice("See Start.")
    sheet.put_across(1, (_LAST - 1, _LAST), notice, "notice", rows=2)
    colour_notice(sheet, sheet.ref(1, _LAST - 1, 2, _LAST))
    sheet.put_across(4, _ACROSS, HEADLINE, "headline tint indent")
    sheet.put_across(5, _ACROSS, SENTENCE, "lead tint indent")
    sheet.put_across(6, _ACROSS, xl.TRIM(joined(ADVICE, " ", SAVING)), "tint top indent")
    colour_verdict(sheet, sheet.ref(4, 1, 6, _LAST))

    table = lines.result_lines(figures, judged, lineup, risk).put(sheet, _TOP, lines.ROWS, _STYLES)
    _headings(sheet, judged)
    row = _TOP + lines.ROWS
    gap = {"bg_color": "white", "bottom": 1, "bottom_color": "white"}
    sheet.highlight(sheet.ref(_TOP, 3, row - 1, 4), table["c"].first == lines.GUTTER, gap)
    for look, style in _LOOKS.items():
        sheet.highlight(sheet.ref(_TOP, 1, row - 1, _LAST), table["look"].first == look, style)
    down, up, *parts = (
        table[key].rows(0, lines.BAR_ROWS - 1) for key in ("down", "up", *lines.BARS)
    )
    size = _WIDTHS[-1], _HEADING_PIXELS, _ROW_PIXELS, lines.BAR_ROWS
    add_cost_bars(sheet, parts, (_TOP - 1, _LAST), size, (down, up))

    sheet.put_across(row, _ACROSS, xl.IF(READY, _notes(judged, risk, figures), ""), "small")
    for columns, heading, text, room in (
        ((1, 2), "What would change the answer", CHANGES, 260),
        ((3, _LAST), "Bear in mind", CAVEATS, 470),
    ):
        indent = " indent" * (columns[0] > 1)
        sheet.put_band(row + 1, columns, heading, f"section{indent}")
        cut = _end_of_lines(figures, heading, text, room)
        sheet.put_across(row + 2, columns, xl.MID(text, 1, cut), f"small top{indent}")
        rest = xl.MID(text, cut + 2, 2000)
        sheet.put(row + 3, columns[0], xl.IF(rest == "", "", "More, which is not printed"), "note")
        sheet.put_across(row + 4, columns, rest, "note top")
    sheet.widths(*_WIDTHS)
    rows = [_ROW_PIXELS * 0.75] * lines.ROWS
    sheet.heights(24, 14, 2, 17, 32, 64, 2, _HEADING_PIXELS * 0.75, *rows, 48, 15, 92, 15, 130)
    sheet.print_in_full(row + 2, _LAST)
    return sheet


def _headings(sheet: Sheet, judged: Judged) -> None:
    assumed = judged.basis.assumed
    cost = xl.IF(assumed.has_money | ~READY, in_currency("Cost a year"), "Cost of an event")
    judged.basis.figures.add("Heading of the costs", cost, COST_HEADING.text)
    noise = xl.IF(
        assumed.has_time | ~READY, "False alarms a\N{NO-BREAK SPACE}day", "False-positive rate"
    )
    price = in_currency("Price and set-up a\N{NO-BREAK SPACE}year")
    sheet.put(_TOP - 1, 1, "Option", "heading small")
    headings = ["Finding", "Loss stopped", noise, price, COST_HEADING]
    sheet.put_row(_TOP - 1, 2, headings, "heading small right")


def _notes(judged: Judged, risk: Risk, figures: Figures) -> Cell:
    """The bad year, a check on the inputs, and how to read the costs."""
    a_year = judged.today.attacks_through
    often = first_of(
        (a_year < words.ONCE_A_CENTURY, words.HOW_OFTEN["never"]),
        (
            a_year < 1 / words.ABOUT_YEARLY,
            filled(words.HOW_OFTEN["rarely"], years=xl.ROUND(to_digits(1 / a_year, 2), 0)),
        ),
        (a_year <= words.ABOUT_YEARLY, words.HOW_OFTEN["yearly"]),
        otherwise=filled(words.HOW_OFTEN["often"], times=figure(to_digits(a_year, 2))),
    )
    implied = xl.IF(xl.ISNUMBER(a_year), filled(words.INPUTS_IMPLY, often=often), "")
    key = xl.IF(
        judged.basis.assumed.has_money,
        f"The cost a year adds up the price, the false alarms and the attacks. {words.NOT_CASH}",
        "Costs are per event, and one unit is the cost of a false alarm.",
    )
    implied = figures.add("What the inputs imply", implied)
    return xl.TRIM(
        joined(risk.sentence, " ", implied, " ", key, " Lines on the bars are 95% intervals.")
    )


def _end_of_lines(figures: Figures, heading: str, text: Cell, room: int) -> Cell:
    """The length of as many whole lines of a list as fit in so many characters."""
    head, end = xl.MID(text, 1, room), xl.CHAR(10)
    count = figures.add(f"{heading}: lines", xl.LEN(head) - xl.LEN(xl.SUBSTITUTE(head, end, "")))
    cut = xl.FIND(xl.CHAR(9), xl.SUBSTITUTE(head, end, xl.CHAR(9), count))
    return figures.add(f"{heading}: length", xl.IF(count > 0, cut - 1, xl.LEN(text)))
