"""Result: one page with the verdict, what would change it, and each option's cost."""

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ACCENT, DOUBTFUL, RULE, SOFT
from sidesxl.excel.workbook.native_charts import add_cost_bars
from sidesxl.excel.workbook.texts import in_currency, three_digits
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import EXAMPLE, READY, pick
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.sentences import (
    ADVICE,
    CAVEATS,
    CHANGES,
    HEADLINE,
    RESTS_ON,
    SAVING,
    SENTENCE,
)
from sidesxl.model.codes import Remark, Status
from sidesxl.present.verdict_words import REMARKS

COST_HEADING = Cell("cost_heading")
_TOP, _LAST = 15, 10
_HEADING_PIXELS, _ROW_PIXELS, _CHART_WIDTH = 44, 34, 26
_LEFT, _RIGHT = (1, 4), (6, _LAST)


def example_notice(advice: str, *otherwise: Cell | str) -> Cell:
    """A notice while the example is shown, and after that `otherwise` and the classification."""
    example = f"EXAMPLE: this is the answer for a synthetic bank. {advice}"
    return xl.IF(EXAMPLE, example, xl.TRIM(joined(*otherwise, Cell("classification"))))


def colour_verdict(sheet: Sheet, area: Cell) -> None:
    """Tint an area orange while there is no verdict, and green for a clear winner."""
    sheet.highlight(area, ~READY, {"bg_color": "#fdf0e3"})
    sheet.highlight(area, Cell("verdict_code") == str(Status.CLEAR), {"bg_color": "#e3f2ea"})


def mark_leader(sheet: Sheet, rows: Cell, name: GridColumn, finding: GridColumn) -> None:
    """Rules the rows that are in use, and sets the one to choose in bold."""
    leads = [finding.first == REMARKS[remark] for remark in (Remark.CHEAPEST, Remark.CHOOSE_NOW)]
    rule = {"bottom": 1, "bottom_color": RULE}
    sheet.highlight(rows, xl.OR(*leads), rule | {"bold": True})
    sheet.highlight(rows, name.first != "", rule)


def result_sheet(judged: Judged, lineup: Grid) -> Sheet:
    """The sheet Result."""
    sheet, assumed = Sheet("Result", "", tab=ACCENT), judged.basis.assumed
    currency, title = judged.basis.typed["environment.currency"], judged.basis.typed["title"]
    in_money = in_currency("Cost a year", currency)
    heading = xl.IF(assumed.has_money | ~READY, in_money, "Cost of an event")
    judged.basis.figures.add("Heading of the costs", heading, COST_HEADING.text)
    sheet.put_across(
        1,
        (1, _LAST - 3),
        xl.IF(title == "", "Which intrusion detector should you buy?", title),
        "title",
    )
    sheet.put(2, 1, joined(Cell("organisation"), ""), "note")
    sheet.put_across(
        1, (_LAST - 2, _LAST), example_notice("Give your own figures on Start."), "notice", rows=2
    )
    sheet.highlight(sheet.ref(1, _LAST - 2, 2, _LAST), EXAMPLE, DOUBTFUL)

    sheet.put_across(4, (1, _LAST), HEADLINE, "headline tint indent")
    sheet.put_across(5, (1, _LAST), SENTENCE, "large tint indent")
    sheet.put_across(6, (1, _LAST), xl.TRIM(joined(ADVICE, " ", SAVING)), "tint top indent")
    colour_verdict(sheet, sheet.ref(4, 1, 6, _LAST))
    sheet.put_across(7, (1, _LAST), RESTS_ON, "note indent")
    for (first, last), text, lines in (
        (_LEFT, "What would change the answer", CHANGES),
        (_RIGHT, "Bear in mind", CAVEATS),
    ):
        sheet.put_band(9, (first, last), text, "section")
        sheet.put_across(11, (first, last), lines, "top small")
    sheet.put_across(_TOP - 2, (1, _LAST), _key(judged), "note")
    _options(sheet, judged, lineup)
    sheet.widths(5, 27, 15, 7.5, 11, 12.5, 11, 11, 5.5, _CHART_WIDTH)
    heights = (40, 14, 2, 22, 42, 46, 28, 2, 18, 3, 118, 2, 30)
    sheet.heights(*heights, _HEADING_PIXELS * 0.75, *[_ROW_PIXELS * 0.75] * lineup.rows)
    sheet.call("set_portrait")
    sheet.print_area(_TOP + lineup.rows - 1, _LAST)
    return sheet


def capability_in_words(basis: Basis) -> Cell:
    """What C_ID is, and the kind of event on which it depends."""
    unit = basis.typed["environment.unit"]
    by_second = basis.assumed.has_time & (basis.typed["environment.events_per_day"] == "")
    event = xl.IF(by_second, "second", unit)
    return joined(
        "Capability (C_ID) is 0 for a coin toss and 1 for a detector that is never wrong",
        xl.IF(by_second | (unit != ""), joined(", where an event is one ", event, "."), "."),
    )


def _key(judged: Judged) -> Cell:
    """The sentences that explain the table's columns."""
    costs = xl.IF(
        judged.basis.assumed.has_money | ~READY,
        "The cost a year adds up the price, the analysts' time on false alarms, and the attacks. ",
        "Costs are per event, and one unit is the cost of a false alarm. ",
    )
    interval = "Low and High are the ends of its 95% interval. "
    return joined(costs, interval, capability_in_words(judged.basis))


def _options(sheet: Sheet, judged: Judged, lineup: Grid) -> None:
    options, prices, option = judged.options, judged.prices, lineup["option"]
    table = Grid(sheet, _TOP, lineup.rows, subject=lineup.subject)
    is_detector = lineup["is_known"] & (xl.N(option) > 0)
    table.where(xl.N(option) > 0).add("Rank", lineup["rank"], "centre")
    name = table.add("Option", lineup["name"], "left wrap")
    finding = table.add("Finding", lineup["finding"], "left shrink")
    known = table.where(is_detector)
    known.add("Attacks caught", pick(options["detection"], option), "percent")
    has_time = judged.basis.assumed.has_time
    noise = xl.IF(has_time, pick(options["noise"], option), pick(options["alpha"], option))
    known.add(
        xl.IF(has_time | ~READY, "False alarms a\N{NO-BREAK SPACE}day", "False-positive rate"),
        three_digits(noise),
        "typed",
    )
    table.add(COST_HEADING, lineup["shown_cost"], "estimate bold")
    for heading, limit in (("Low", prices.low), ("High", prices.high)):
        shown = xl.IF(
            pick(options["is_tested"], option),
            three_digits(pick(limit, option)),
            "not tested" if heading == "Low" else "",
        )
        known.add(heading, shown, f"estimate {SOFT}")
    known.add("C_ID", pick(options["cid"], option), "hundredths")
    mark_leader(sheet, table.area, name, finding)
    add_cost_bars(sheet, lineup, (_TOP - 1, _LAST), _CHART_WIDTH, _HEADING_PIXELS, _ROW_PIXELS)
