"""What the attacks and days that two detectors shared say about their difference."""

from collections.abc import Callable
from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.workings.frame import OPTION, READY, TOP, working_sheet
from sidesxl.excel.workbook.workings.scored import CAUGHT, NOT_RUN, Scored
from sidesxl.excel.workbook.workings.stored import Stored
from sidesxl.model.performance import UNPAIRED, Paired
from sidesxl.readers.study import layout
from sidesxl.rules.costing import catch_margin
from sidesxl.stats.bursts import (
    FEWEST_DAYS,
    Totals,
    difference_margin,
    likeness_of_a_difference,
    unseen_share,
)


@dataclass(frozen=True)
class PairMatrix:
    """A figure for each pair of options: the first has a row, and the second a column."""

    table: Grid

    @property
    def area(self) -> Cell:
        table = self.table
        return table.sheet.ref(table.top, 2, table.top + table.rows - 1, 1 + table.rows)

    @property
    def of_detectors(self) -> Cell:
        """The matrix without the row and the column of having no detector."""
        table = self.table
        return table.sheet.ref(table.top + 1, 3, table.top + table.rows - 1, 1 + table.rows)

    def against(self, second: int) -> Cell:
        """The entry of the row's own option against a second."""
        return self.table["row"].after(1 + second)

    def either_way(self, second: int) -> Cell:
        """The entry of the row's own option and a second, where each pair is held once."""
        row = self.table["row"]
        return xl.INDEX(self.area, xl.MIN(row, second) + 1, xl.MAX(row, second) + 1)

    def reversed(self, second: int) -> Cell:
        """The entry of a second option against the row's own."""
        return xl.INDEX(self.area, second + 1, self.table["row"] + 1)


class Matrices:
    """Writes matrices one under another on a sheet."""

    def __init__(self, sheet: Sheet, options: int) -> None:
        self.sheet, self._top, self._options = sheet, TOP, options
        sheet.call("set_row", TOP - 2, 15)
        sheet.call("freeze_panes", 0, 1)

    def _new(self, heading: str) -> Grid:
        self.sheet.put(self._top - 2, 1, heading, "bold")
        table = Grid(self.sheet, self._top, self._options, subject=OPTION)
        table.values("No.", range(table.rows), key="row")
        self._top += table.rows + 3
        return table

    def at_once(self, heading: str, formula: Cell, first: int = 0) -> PairMatrix:
        """Add a matrix from one array formula, over the options from `first` on."""
        table = self._new(heading)
        for second in range(table.rows):
            table.values(f"No. {second}", [])
        self.sheet.put_array(table.top + first, 2 + first, (table.rows - first,) * 2, formula)
        return PairMatrix(table)

    def of_pairs(
        self,
        heading: str,
        entry: Callable[[int], Cell],
        otherwise: float,
        array: bool = False,
        once: bool = False,
    ) -> PairMatrix:
        """Add a matrix whose `entry` gives the formula of the row's option against a second.

        `once` fills only the upper half, for a figure that is the same either way round.
        """
        table = self._new(heading)
        table.values("No. 0", [otherwise] * table.rows)
        for second in range(1, table.rows):
            column = table.values(f"No. {second}", [])
            rows = [first for first in range(1, second if once else table.rows) if first != second]
            table.put(column, rows, entry(second), array)
            for first in (first for first in range(table.rows) if first not in rows):
                self.sheet.put(table.top + first, column.number, otherwise)
        return PairMatrix(table)


@dataclass(frozen=True)
class Pairs:
    """The sheet Pairs: the margins of each pair, and counts of the attacks that both met."""

    sheet: Sheet
    margins: Paired
    only_first: PairMatrix
    """The attacks that the first caught and the second missed."""
    shared: PairMatrix


def pairs_of(detectors: Grid, options: Grid, scored: Scored, stored: Stored, clean: Cell) -> Pairs:
    """Write the sheet Pairs. `clean` is the clean events of a day."""
    matrices = Matrices(working_sheet("Pairs"), options.rows)
    outcomes, in_use = scored.outcomes, READY & (xl.SUM(detectors[layout.ATTACKS].all) > 0)
    counted = scored.attacks["used"].all * (outcomes != NOT_RUN) * (outcomes != "")

    def overlap(heading: str, first: Cell, second: Cell) -> PairMatrix:
        return matrices.at_once(heading, xl.IF(in_use, xl.MMULT(xl.TRANSPOSE(first), second), 0), 1)

    shared = overlap("Attacks that both met", counted, counted)
    caught = 1 * (outcomes == CAUGHT)
    only = overlap("Caught by the first only", caught, counted * (outcomes != CAUGHT))

    def independent(second: int) -> Cell:
        both = scored.counted(scored.outcomes_of(detectors["row"]))
        both *= scored.columns[second - 1].all != NOT_RUN
        return scored.independent(shared.against(second), both)

    trials = matrices.of_pairs(
        "The same, as independent attacks", independent, 0, array=True, once=True
    )

    def from_files(which: int, second: int, unit: Cell | int) -> Cell | float:
        if not stored.margins:
            return UNPAIRED
        own, other = stored.number, stored.number.at(second)
        return xl.IF(own * other > 0, xl.INDEX(stored.margins[which], own, other) * unit, UNPAIRED)

    def on_attacks(second: int) -> Cell:
        count, detection = shared.against(second), options["detection"]
        shares = only.against(second) / count, only.reversed(second) / count
        margin = catch_margin(*shares, trials.either_way(second), detection.at(second) - detection)
        return xl.IF(count > 0, margin, from_files(0, second, 1))

    detection = matrices.of_pairs("How much more the second may catch", on_attacks, UNPAIRED)
    on_days = _on_days(matrices, detectors, scored)
    unit = xl.IF(options["is_by_event"] == 1, clean, 1)
    noise = matrices.of_pairs(
        "How many more false alarms a day the first may raise",
        lambda second: on_days(second, from_files(1, second, unit)),
        UNPAIRED,
    )
    return Pairs(matrices.sheet, Paired(detection.area, noise.area), only, shared)


def _on_days(
    matrices: Matrices, detectors: Grid, scored: Scored
) -> Callable[[int, Cell | float], Cell]:
    """What gives a pair's margin on false alarms, day by day if both have as many counts."""
    column, count, total = (detectors[key] for key in (layout.DAYS, "day_count", "day_total"))
    likeness = detectors["day_likeness"]

    def of_days(
        heading: str, summary: Callable[[Cell, Cell, int], Cell], **how: bool
    ) -> PairMatrix:
        def entry(second: int) -> Cell:
            own, other = (scored.days.below(at, count) for at in (column, column.at(second)))
            is_paired = (count >= FEWEST_DAYS) * (count == count.at(second)) * READY
            return xl.IF(is_paired, summary(own, other, second), "")

        return matrices.of_pairs(heading, entry, 0, **how)

    def spread(own: Cell, other: Cell, second: int) -> Cell:
        gaps = xl.SUMSQ(own, other) - 2 * xl.SUMPRODUCT(own, other)
        return xl.MAX(gaps - (total - total.at(second)) ** 2 / count, 0)

    def largest(own: Cell, other: Cell, _: int) -> Cell:
        return xl.MAX(xl.TRANSPOSE(own) - xl.TRANSPOSE(other))

    squares = of_days("Daily differences: squared distances from their mean", spread, once=True)
    worst = of_days("Daily differences: the largest", largest, array=True)

    def margin(second: int, unpaired: Cell | float) -> Cell:
        seen = Totals(
            total - total.at(second),
            count,
            count,
            squares.either_way(second),
            count,
            likeness_of_a_difference(likeness, likeness.at(second)),
            unseen_share(count),
        )
        stormy = seen.plus_a_day(worst.against(second))
        paired = difference_margin(seen, stormy, total + total.at(second))
        return xl.IF(worst.against(second) == "", unpaired, paired)

    return margin
