"""Everything that could be chosen, in one list: each detector as it is set, then its settings."""

from dataclasses import dataclass, replace

import numpy as np

from sidesxl.excel.formula.cell import Cell, of_ranges, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.workings.frame import FAR, OPTIONS, READY, TOP, working_sheet
from sidesxl.excel.workbook.workings.settings import Tunable
from sidesxl.model.performance import Performance
from sidesxl.stats.annual import Exposure

_OWNER, _DETECTION, _BY_DAY, _BY_EVENT, _CHARGE, _BARRED = range(1, 7)
"""The list's columns. False alarms are a day's, or a share of the clean events; the other is 0."""


@dataclass(frozen=True)
class OfferColumns:
    """The first `rows` rows of the list on Cases."""

    sheet: Sheet
    rows: int
    only_runners: bool = False
    """Whether those that do not run in the verdict are left out."""

    def _column(self, number: int) -> Cell:
        return self.sheet.ref(TOP, number, TOP + self.rows - 1).spreading

    @property
    def owner(self) -> Cell:
        """The number of the option that each row belongs to."""
        return self._column(_OWNER)

    def costs(self, situation: Exposure) -> Cell:
        """Each row's cost a year in a situation. A row that is not on offer costs FAR."""
        detection, charge = self._column(_DETECTION), self._column(_CHARGE)
        if self.only_runners:
            charge = charge + self._column(_BARRED)
        false_alarms = self._column(_BY_DAY) + self._column(_BY_EVENT) * situation.clean
        # Exposure.share_read, with no IF.
        alerts, capacity = situation.alerts(detection, false_alarms), situation.capacity
        share_read = capacity / (capacity + (alerts > capacity) * (alerts - capacity))
        return charge + situation.parts(detection, false_alarms, share_read).total

    def least_of(self, option: Cell, situation: Exposure) -> Cell:
        """An option's cost at its cheapest setting in a situation."""
        return of_ranges(xl.MIN(self.costs(situation) + FAR * (self.owner != option)))


def _stack(sheet: Sheet, column: int, heading: str, tunable: Tunable, *parts: Cell) -> None:
    """A column of the list, from a formula over the options and one over their settings."""
    rows = tunable.table.rows
    sheet.put(TOP - 1, column, heading, "heading right")
    for top, size, formula in zip((TOP, TOP + OPTIONS), (OPTIONS, rows), parts, strict=True):
        sheet.put_array(top, column, (size, 1), xl.IF(READY, formula, ""))


def runners_of(offers: OfferColumns, tunable: Tunable, runs: GridColumn) -> OfferColumns:
    """The offers of the options that run in the verdict."""
    runs = tunable.options.where(READY, 0).add("Runs in the verdict", 1 * runs)
    barred = (FAR * (1 - column.all) for column in (runs, tunable.of_owner("Runs", runs)))
    _stack(offers.sheet, _BARRED, "Barred", tunable, *barred)
    return replace(offers, only_runners=True)


def offers_of(
    tunable: Tunable, detectors: Grid, seen: Performance, charge: GridColumn, clean: Cell
) -> OfferColumns:
    """Start the sheet Cases with the list of every option at each of its settings."""
    sheet, options, settings = working_sheet("Cases"), tunable.options, tunable.table
    is_free = 1 * (detectors["detector.threshold"] == "")
    is_free = tunable.of_owner("Its threshold is free", options.add("Threshold is free", is_free))
    hidden, can_meet, by_event, price = (
        tunable.of_owner(heading, column).spread
        for heading, column in {
            "Misses that tuning hid": options["hidden"],
            "Some setting meets the limits": options["can_meet"],
            "False alarms follow the traffic": options["is_by_event"],
            "Price and set-up": charge,
        }.items()
    )
    allowed = is_free.all * (
        can_meet * settings["meets"].all + (1 - can_meet) * settings["usable"].all
    )
    alpha, noise, follows = settings["alpha"].all, seen.false_alarms.all, options["is_by_event"].all
    columns = {
        "Detector no.": (options["row"].all, settings["owner"].all),
        "Share caught": (seen.corrected.all, np.maximum(1 - settings["gamma"].all - hidden, 0)),
        "False alarms a day": (noise * (1 - follows), alpha * clean * (1 - by_event)),
        "Or as a share of the clean events": (noise * follows / clean, alpha * by_event),
        "Price and set-up, if on offer": (
            charge.all + FAR * (1 - detectors["is_present"].all),
            price + FAR * (1 - allowed),
        ),
    }
    for column, (heading, parts) in enumerate(columns.items(), _OWNER):
        _stack(sheet, column, heading, tunable, *parts)
    return OfferColumns(sheet, OPTIONS + settings.rows)
