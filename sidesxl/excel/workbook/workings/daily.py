"""The counts on Days: each option's false alarms by the day, with any detector that stays."""

from typing import NamedTuple

from sidesxl.excel.formula.cell import Cell, joined, sum_of, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.workbook.workings.frame import KEPT, pick
from sidesxl.excel.workbook.workings.pasted_tables import pasted_table, twice
from sidesxl.readers.study import layout
from sidesxl.stats.bursts import FEWEST_DAYS


class DailySpread(NamedTuple):
    """How each option's daily counts vary. `stats.bursts.Totals` explains the first two."""

    squares: GridColumn
    likeness: GridColumn
    worst_day: GridColumn


class Daily:
    """The table on Days. Each detector's totals are added to `detectors` as columns.

    day_count and day_total are its own. shares_days says whether the detector that stays was
    counted on the same days, and if so day_sum and `spread` include it.
    """

    def __init__(self, detectors: Grid, figures: Figures, columns: Grid) -> None:
        self.detectors = detectors
        self._pasted = days = pasted_table(layout.DAYS, detectors, figures, columns)
        column, row = detectors[layout.DAYS], detectors["row"]
        table = detectors.where(column > 0, 0)
        count = table.add("Days counted", days.entries(column), key="day_count")
        own = days.below(column, count)
        total = table.add("False alarms on them", xl.IFERROR(xl.SUM(own), 0), key="day_total")
        is_sound = (xl.COUNT(own) == count) & (xl.MIN(own) >= 0)
        is_sound &= total == xl.SUM(xl.INT(days.cells(column, count)))
        # LibreOffice takes TRUE and FALSE for numbers. Only a search for their letters finds them.
        is_sound &= xl.COUNTIF(own, "*a*") + xl.COUNTIF(own, "*e*") == 0
        faulty = table.add("Its days are faulty", 1 - xl.IFERROR(is_sound, False), array=True)
        are_sound = figures.add(f"The counts on {layout.DAYS} are sound", xl.SUM(faulty.all) == 0)

        shares = (row != KEPT) & (count >= FEWEST_DAYS) & (count == pick(count, KEPT))
        shares = table.add("Shares its days with the one that stays", 1 * shares, key="shares_days")
        table = detectors.where(are_sound & (column > 0), 0)
        table.add("Days, if all counts are sound", count, key="sound_days")
        both = total + shares * pick(total, KEPT)
        both = table.add("False alarms, with those", both, key="day_sum")
        self.spread = self.add_spread(table, both, shares)
        self.checksum = xl.SUM(table.add("Checksum of the days", (xl.SUMSQ(own) + count) * row).all)

        totals = sum_of(xl.COUNTIF(xl.INDEX(days.area, 0, 1), text) for text in layout.TOTAL_ROWS)
        name = detectors["label"].of(xl.IFERROR(xl.MATCH(1, faulty.all, 0), 1))
        needs = (
            "needs a whole number for each day. Start in the first row, and give 0 for a quiet day."
        )
        _, self.problem = figures.first_true(
            f"Problem on {layout.DAYS}",
            [
                (joined(f"On {layout.DAYS}, ", name, f" {needs}"), ~are_sound),
                (f"On {layout.DAYS}, {layout.TOTAL_ROW}", totals * xl.SUM(count.all) > 0),
                twice(layout.DAYS, detectors),
            ],
        )

    def series(self, column: Cell, shares_days: Cell | int, count: Cell, skipping: int = 0) -> Cell:
        """The counts in a column, plus those of the detector that stays if it shares the days."""
        own, kept = (
            xl.TRANSPOSE(self._pasted.below(at, count, skipping))
            for at in (column, pick(self.detectors[layout.DAYS], KEPT))
        )
        return own + xl.IF(shares_days, kept, 0)

    def add_spread(self, table: Grid, total: Cell, shares_days: Cell | int) -> DailySpread:
        """Add how the daily counts of each option vary. `total` is their sum."""
        column, count = self.detectors[layout.DAYS], self.detectors["day_count"]

        def off(rows: Cell, skipping: int = 0) -> Cell:
            return self.series(column, shares_days, rows, skipping) - total / count

        squares = table.add("Squared distances from their mean", xl.SUMSQ(off(count)), array=True)
        likeness = xl.IF(squares > 0, xl.SUM(off(count - 1) * off(count - 1, 1)) / squares, 0)
        return DailySpread(
            squares,
            table.add("Likeness of each day to the next", likeness, array=True),
            table.add("Worst day", xl.MAX(self.series(column, shares_days, count)), array=True),
        )
