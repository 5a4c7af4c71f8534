"""The counts on Days: each option's false alarms by the day, with any detector that stays."""

from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.workings.frame import KEPT, pick
from sidesxl.excel.workbook.workings.pasted_tables import Pasted, pasted_table, twice
from sidesxl.readers.study import layout
from sidesxl.stats.bursts import FEWEST_DAYS


@dataclass(frozen=True)
class Daily:
    """The table on Days. Each detector's totals are columns of `detectors`.

    day_count and day_total are its own. shares_days says whether the detector that stays was
    counted on the same days, and if so day_sum, day_squares, day_likeness and worst_day include it.
    """

    pasted: Pasted
    detectors: Grid
    problem: Cell
    checksum: Cell

    def series(self, column: Cell, shares_days: Cell, count: Cell) -> Cell:
        """The counts in a column, plus those of the detector that stays if it shares the days."""
        return _series(self.pasted, self.detectors, column, shares_days, count)


def _series(
    pasted: Pasted, detectors: Grid, column: Cell, shares: Cell, count: Cell, skipping: int = 0
) -> Cell:
    own, kept = (
        xl.TRANSPOSE(pasted.below(at, count, skipping))
        for at in (column, pick(detectors[layout.DAYS], KEPT))
    )
    return own + xl.IF(shares, kept, 0)


def daily_of(detectors: Grid, figures: Figures, columns: Grid) -> Daily:
    """Add the totals of each detector's daily counts."""
    days = pasted_table(layout.DAYS, detectors, figures, columns)
    column, row = detectors[layout.DAYS], detectors["row"]
    table = detectors.where(column > 0, 0)
    count = table.add("Days counted", days.entries(column), key="day_count")
    own = days.below(column, count)
    total = table.add("False alarms on them", xl.IFERROR(xl.SUM(own), 0), key="day_total")
    is_sound = (xl.COUNT(own) == count) & (xl.MIN(own) >= 0) & (total == xl.INT(total))
    # LibreOffice counts TRUE as a number.
    is_sound &= xl.SUM(1 * xl.ISLOGICAL(own)) == 0
    faulty = table.add("Its days are faulty", 1 - xl.IFERROR(is_sound, False), array=True)
    are_sound = figures.add(f"The counts on {layout.DAYS} are sound", xl.SUM(faulty.all) == 0)

    shares = (row != KEPT) & (count >= FEWEST_DAYS) & (count == pick(count, KEPT))
    shares = table.add("Shares its days with the one that stays", 1 * shares, key="shares_days")
    table = detectors.where(are_sound & (column > 0), 0)
    table.add("Days, if all counts are sound", count, key="sound_days")
    both = table.add("False alarms, with those", total + shares * pick(total, KEPT), key="day_sum")

    def off(rows: Cell, skipping: int = 0) -> Cell:
        return _series(days, detectors, column, shares, rows, skipping) - both / count

    squares = table.add(
        "Squared distances from their mean", xl.SUMSQ(off(count)), key="day_squares", array=True
    )
    likeness = xl.IF(squares > 0, xl.SUM(off(count - 1) * off(count - 1, 1)) / squares, 0)
    table.add("Likeness of each day to the next", likeness, key="day_likeness", array=True)
    worst = xl.MAX(_series(days, detectors, column, shares, count))
    table.add("Worst day", worst, key="worst_day", array=True)
    checksum = table.add("Checksum of the days", (xl.SUMSQ(own) + count) * row)

    first, *rest = (xl.COUNTIF(xl.INDEX(days.area, 0, 1), text) for text in layout.TOTAL_ROWS)
    name = detectors["label"].of(xl.IFERROR(xl.MATCH(1, faulty.all, 0), 1))
    needs = "needs a whole number for each day. Start in the first row, and give 0 for a quiet day."
    _, problem = figures.first_true(
        f"Problem on {layout.DAYS}",
        [
            (joined(f"On {layout.DAYS}, ", name, f" {needs}"), ~are_sound),
            (f"On {layout.DAYS}, {layout.TOTAL_ROW}", sum(rest, first) * xl.SUM(count.all) > 0),
            twice(layout.DAYS, detectors),
        ],
    )
    return Daily(days, detectors, problem, xl.SUM(checksum.all))
