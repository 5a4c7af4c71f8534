"""Trace: each step from one detector's inputs to its cost a year."""

from itertools import count
from typing import NamedTuple

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.formula.styles import ACCENT
from sidesxl.excel.workbook.texts import CURRENCY
from sidesxl.excel.workbook.validation import offer
from sidesxl.excel.workbook.workings.drawn import FIRST
from sidesxl.excel.workbook.workings.frame import KEPT, PROBLEM, READY, pick
from sidesxl.excel.workbook.workings.given import NAMES, number_of
from sidesxl.excel.workbook.workings.judged import Judged
from sidesxl.stats.annual import NO_LIMIT
from sidesxl.stats.formulas import DAYS_A_YEAR, Values
from sidesxl.stats.prices import Contract

_FIRST_ROW = 7
_NOT_COUNTED = "not counted here"


class _Row(NamedTuple):
    label: str
    figure: Cell
    style: str
    how: str
    """A number in brackets is an earlier row's."""


def trace_sheet(judged: Judged) -> Sheet:
    """The sheet Trace, for the detector that the user picks or else the first choice."""
    note = (
        "These are the figures that the verdict uses, before they are rounded. A number in "
        "brackets stands for the step with that number."
    )
    sheet = Sheet("Trace", "From the inputs to the cost a year", note, ACCENT)
    sheet.put(3, 1, _unit(judged), "note")
    sheet.put(4, 2, "Detector to trace", "bold")
    chosen = sheet.put(4, 3, None, "input text shrink", "detector_to_trace")
    offer(sheet, sheet.ref(4, 3), NAMES)
    sheet.put(4, 4, "Pick one from the list, or leave it empty for the best one.", "note indent")
    option = xl.IF(chosen == "", FIRST, number_of(chosen, judged.detectors["key"]))
    option = judged.basis.figures.add("Detector to trace: no.", xl.IF(READY, option, 0), array=True)
    unknown = xl.IF(READY, "No detector has that name.", PROBLEM)
    label = judged.detectors["label"]
    kept = xl.IF((KEPT > 0) & (option != KEPT), joined(pick(label, KEPT), " plus "), "")
    sheet.put(5, 2, xl.IF(option > 0, joined(kept, pick(label, option)), unknown), "lead")
    row, numbers = _FIRST_ROW - 1, count(1)
    for title, steps in _Steps(judged, option).parts().items():
        row += 1
        sheet.put_band(row, (1, 4), title, "group")
        for step in steps:
            row += 1
            sheet.put(row, 1, next(numbers), "note ruled centre")
            sheet.put(row, 2, step.label, "ruled bold" if "bold" in step.style else "ruled")
            sheet.put(row, 3, xl.IF(option > 0, step.figure, ""), f"ruled {step.style}")
            sheet.put(row, 4, step.how, "note ruled indent")
    sheet.widths(4, 38, 22, 96)
    sheet.call("freeze_panes", 5, 0)
    sheet.print_area(row, 4)
    return sheet


def _unit(judged: Judged) -> Cell:
    in_money = xl.IF(CURRENCY == "", "", joined("Amounts are in ", CURRENCY, "."))
    scaled = "With no costs in money, they are scaled: the total is one event's, in false alarms."
    return xl.IF(READY, xl.IF(judged.basis.assumed.has_money, in_money, scaled), "")


class _Steps:
    """The steps of one option, part by part."""

    def __init__(self, judged: Judged, option: Cell) -> None:
        self.judged, self.option, self.options = judged, option, judged.options
        self.prices, self.seen, self.assumed = judged.prices, judged.seen, judged.basis.assumed

    def parts(self) -> dict[str, list[_Row]]:
        return {
            "Your situation": self._situation(),
            "Its test": self._test(),
            "Your analysts": self._analysts(),
            "Its cost a year": self._cost(),
            "The 95% intervals": self._intervals(),
            "What its vendor is paid": self._payments(),
        }

    def own(self, column: Values) -> Cell:
        return pick(column, self.option)

    def counted(self, key: str) -> Cell:
        is_counted = self.own(self.options["is_counted"])
        return xl.IF(is_counted, self.own(self.options[key]), _NOT_COUNTED)

    def limit(self, column: Values) -> Cell:
        return xl.IF(self.own(self.options["is_tested"]), self.own(column), "not tested")

    def timed(self, value: Cell) -> Cell:
        return xl.IF(self.assumed.has_time, value, "needs events a day")

    def _situation(self) -> list[_Row]:
        exposure = self.assumed.exposure
        attacks, miss, alarm = self.timed(exposure.attacks), exposure.miss, exposure.false_alarm
        capacity = xl.IF(exposure.capacity < NO_LIMIT, exposure.capacity, "no limit")
        of_attacks = "From Start, or the sum of the threats, or base rate × events a year."
        of_miss = "From Start, or its range's mean, or the threats' mean."
        return [
            _Row("Attacks a year", attacks, "typed", of_attacks),
            _Row("Cost of a missed attack", miss, "unit_cost", of_miss),
            _Row("Cost of a caught attack", exposure.caught, "typed", "From Environment, or 0."),
            _Row("Cost of a false alarm", alarm, "unit_cost", "Minutes ÷ 60 × the hourly cost."),
            _Row("Alerts you can read a day", capacity, "typed", "Hours × 60 ÷ minutes an alert."),
        ]

    def _test(self) -> list[_Row]:
        seen, (caught, tried) = self.seen, map(self.counted, ("caught", "tried"))
        noise = self.timed(self.own(seen.false_alarms))
        blocked = self.own(seen.corrected) * self.own(seen.blocking.share)
        of_share = (
            "(6) ÷ (7), or its stated rate, with each test weighted by its threat. A late alert "
            "counts only in part."
        )
        of_noise = "False alarms ÷ days, or its false-positive rate × the clean events of a day."
        of_tried = "A campaign is one attack. Those that were not run are left out."
        return [
            _Row("Attacks caught", caught, "typed", "Blocked, alerted or late."),
            _Row("Attacks tried", tried, "typed", of_tried),
            _Row("Share of the loss that it can stop", self.own(seen.corrected), "share", of_share),
            _Row("Part of that which it blocks", blocked, "share", "Blocks need no analyst."),
            _Row("False alarms a day", noise, "figure", of_noise),
            _Row("False blocks a day", self.own(seen.blocking.false_blocks), "figure", ""),
        ]

    def _analysts(self) -> list[_Row]:
        costing, exposure = self.prices.costing, self.assumed.exposure
        read = self.own(self.prices.parts.false_alarms) / (DAYS_A_YEAR * exposure.false_alarm)
        of_read = (
            "(5) ÷ the day's alerts, at most 100%, averaged over the days. An unread alert stops "
            "nothing."
        )
        of_alarms = "Each day's false alarms, as far as (5), averaged over the days."
        of_stopped = "(9) + ((8) − (9)) × (12)."
        return [
            _Row("Share of alerts that are read", self.own(costing.share_read), "share", of_read),
            _Row("False alarms read a day", self.timed(read), "figure", of_alarms),
            _Row("Share of the loss stopped", self.own(costing.stopped), "share", of_stopped),
        ]

    def _cost(self) -> list[_Row]:
        parts, costing = self.prices.parts, self.prices.costing
        cost, blocks = self.own(costing.cost), self.own(costing.false_blocks)
        saving = xl.IF(self.assumed.has_money, costing.cost.at(0) - cost, "needs money")
        of_price = "The average price over the contract, plus the set-up cost ÷ the contract years."
        of_saving = "(1) × (2) − (20), unless checking every event would cost less than (1) × (2)."
        of_blocks = "365 × (11) × the cost of a false block, from Environment."
        is_alone = self.judged.given.is_on_detection_alone
        cost, saving = (xl.IF(is_alone, "needs false alarms", each) for each in (cost, saving))
        return [
            _Row("Missed attacks", self.own(parts.missed), "total", "(1) × (100% − (14)) × (2)."),
            _Row("Caught attacks", self.own(parts.caught), "total", "(1) × (14) × (3)."),
            _Row("False alarms", self.own(parts.false_alarms), "total", "365 × (13) × (4)."),
            _Row("False blocks", blocks, "total", of_blocks),
            _Row("Price and set-up", self.own(self.prices.charge), "total", of_price),
            _Row("Total", cost, "total bold", "(15) + (16) + (17) + (18) + (19)."),
            _Row("Saving on having no detector", saving, "money", of_saving),
        ]

    def _intervals(self) -> list[_Row]:
        seen, prices = self.seen, self.prices
        fewest = self.timed(self.limit(seen.false_alarms_low))
        most = self.timed(self.limit(seen.false_alarms_high))
        of_trials = "(7), or fewer for repeats, variants of one technique and uneven threats."
        of_share = "The exact interval for (8), on (22) trials."
        of_noise = (
            "False alarms come in bursts. Without daily counts, a day is taken to vary by as much "
            "as the average."
        )
        of_total = "(20), moved by what these limits would change. The effects add as squares."
        low, high = (
            xl.IF(self.judged.given.is_on_detection_alone, "", self.limit(end))
            for end in (prices.low, prices.high)
        )
        return [
            _Row("Independent attacks", self.limit(self.judged.trials), "figure", of_trials),
            _Row("It can stop at least", self.limit(seen.corrected_low), "share", of_share),
            _Row("and at most", self.limit(seen.stoppable_high), "share", ""),
            _Row("False alarms a day are at least", fewest, "figure", of_noise),
            _Row("and at most", most, "figure", ""),
            _Row("The total is at least", low, "total", of_total),
            _Row("and at most", high, "total", ""),
        ]

    def _payments(self) -> list[_Row]:
        price, offered = self.own(self.judged.work.table["break_even"]), self.prices.contract
        discount = self.judged.basis.numbers["environment.discount_rate"]
        paid = Contract(
            self.own(offered.price),
            self.own(offered.setup),
            offered.years,
            self.own(offered.escalation),
        )
        of_price = "The first year's price below which it is the cheapest option, on the estimates."
        of_sum = "The set-up cost and each year's price, over the contract years on Environment."
        of_value = "The same, with each later year discounted at the rate on Environment."
        return [
            _Row("Break-even price", xl.IF(price > 0, price, "none"), "money", of_price),
            _Row("Over the contract", paid.present_value(0), "money", of_sum),
            _Row("Its present value", paid.present_value(discount), "money", of_value),
        ]
