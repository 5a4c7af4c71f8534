"""The table on Curves: where to set each detector, in the paper's terms."""

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.pages.result import mark_leader
from sidesxl.excel.workbook.workings.basis import Basis
from sidesxl.excel.workbook.workings.frame import pick
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.excel.workbook.workings.sentences import SENTENCE

_TOP = 7


def put_settings(sheet: Sheet, judged: Judged, lineup: Grid) -> Grid:
    """Write a row for each detector, in the order of its rank."""
    sheet.put(3, 1, capability_in_words(judged.basis), "note")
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


def capability_in_words(basis: Basis) -> Cell:
    """What C_ID is, and the kind of event on which it depends."""
    unit = basis.typed["environment.unit"]
    by_second = basis.assumed.has_time & (basis.typed["environment.events_per_day"] == "")
    event = xl.IF(by_second, "second", unit)
    return joined(
        "Capability (C_ID) is 0 for a coin toss and 1 for a detector that is never wrong",
        xl.IF(by_second | (unit != ""), joined(", where an event is one ", event, "."), "."),
    )
