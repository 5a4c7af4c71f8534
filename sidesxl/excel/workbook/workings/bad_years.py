"""The Risk sheet's ladders of losses, laid out in cells: two columns for each figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.excel.formula.sheet import Sheet
from sidesxl.excel.workbook.loss_ladder import Costs, Ladder, Start
from sidesxl.excel.workbook.texts import three_digits
from sidesxl.stats.formulas import Step, Values

DECLINED = "See the note"
_RUNGS = 175
_TOP = 52
_RUNG_COLUMN, _SIZE_COLUMN, _FIRST_COLUMN = 1, 2, 3


class RiskCase(NamedTuple):
    """One bad year to work out: attacks missed and caught a year, and the chance of a worse one."""

    heading: str
    missed: Cell
    caught: Cell
    chance: float


@dataclass(frozen=True)
class BadYear:
    """The loss of one RiskCase."""

    shown: Cell
    """The loss to three digits, or DECLINED."""
    is_accurate: Cell
    loss_at: Callable[[Cell], Cell]
    """The loss for any greater chance, from the same ladder."""


def steps_down(sheet: Sheet, first_row: int, column: int) -> Step:
    """Writes labelled figures down one column, and gives back each one's cell."""
    rows = count(first_row)

    def step(label: str, value: Values) -> Cell:
        row = next(rows)
        if (row, 1) not in sheet.cells:  # Columns side by side share their labels.
            sheet.put(row, 1, label)
        return sheet.put(row, column, value)

    return step


def bad_years(sheet: Sheet, row: int, costs: Costs, cases: Sequence[RiskCase]) -> list[BadYear]:
    """Work out each case's loss. Its steps start at `row`, and its ladder stands below them."""
    sheet.put_row(_TOP - 1, 1, ["Rungs of a year", "Rungs of one loss"], "heading")
    for rungs in range(_RUNGS + 1):
        # Sizes run backwards, so that SUMPRODUCT pairs each with the rest of the year.
        sheet.put_row(_TOP + rungs, _RUNG_COLUMN, [rungs, _RUNGS - rungs])
    years = []
    for column, case in zip(count(_FIRST_COLUMN, 2), cases):
        sheet.put(row, column, case.heading, "heading")
        step = steps_down(sheet, row + 1, column)
        ladder = Ladder(costs, case.missed, case.caught, case.chance, _RUNGS, step)
        start, totals = _recursion(sheet, column, case.heading, ladder)
        loss = step("Loss", ladder.loss(start, totals, case.chance))
        is_accurate = step(
            "The ladder is long and fine enough", ladder.is_accurate(totals, case.chance, loss)
        )
        shown = step("Loss, as shown", xl.IF(is_accurate, three_digits(loss), DECLINED))
        years.append(BadYear(shown, is_accurate, partial(ladder.loss, start, totals)))
    return years


def _recursion(sheet: Sheet, column: int, heading: str, ladder: Ladder) -> tuple[Start, Cell]:
    one_rung_row = _TOP + _RUNGS - 1
    weights = Grid(sheet, _TOP, _RUNGS - 1, column)
    weights.add(f"{heading}: weight", ladder.weight(GridColumn(weights, _SIZE_COLUMN)))
    sheet.put(_TOP - 1, column + 1, f"{heading}: chance of no more", "heading")
    start = ladder.start(*(sheet.ref(_TOP, at, one_rung_row - 1) for at in (_SIZE_COLUMN, column)))
    sheet.put(one_rung_row, column, start.weight_of_one)
    sheet.put(_TOP, column + 1, start.chance_of_none)
    for rungs in range(1, _RUNGS + 1):
        earlier = sheet.ref(_TOP, column + 1, _TOP + rungs - 1)
        paired = sheet.ref(one_rung_row - rungs + 1, column, one_rung_row)
        total = xl.SUMPRODUCT(earlier, paired) / sheet.ref(_TOP + rungs, _RUNG_COLUMN)
        sheet.put(_TOP + rungs, column + 1, total)
    return start, sheet.ref(_TOP, column + 1, _TOP + _RUNGS)
