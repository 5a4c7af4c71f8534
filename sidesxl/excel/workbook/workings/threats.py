"""The threats that are typed on Environment, listed with no gaps."""

from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, joined, xl
from sidesxl.excel.formula.figures import Figures
from sidesxl.excel.formula.grid import Grid
from sidesxl.excel.workbook.texts import folded, replaced
from sidesxl.excel.workbook.validation import as_entered
from sidesxl.excel.workbook.workings.frame import TOP
from sidesxl.model.environment import MAX_THREATS
from sidesxl.readers.study import layout
from sidesxl.stats.annual import mean_loss

TYPED = Cell("threats")
"""The table as it is typed, with its headings."""
THREAT_INPUTS = {key: layout.input_of(key.rstrip(".01")) for key in layout.THREAT_COLUMNS}
"""The input of each column. The two ends of a range, `key.0` and `key.1`, share one."""


@dataclass(frozen=True)
class Threats:
    """A row for each threat, and their totals. With no threats, the totals are 0."""

    table: Grid
    """A column for each of `layout.THREAT_COLUMNS`, and: number, name, attacks, miss, and low and
    high, which are the range of its loss or else `miss`. Past the last threat, numbers are 0.
    `share` is its share of the loss at stake, and `kinds` lists its tests between semicolons."""
    count: Cell
    attacks: Cell
    miss: Cell
    """Their mean loss."""


def threats_of(figures: Figures, left: int, caught: Cell) -> Threats:
    """Write the table of threats, and add their totals. `caught` is a caught attack's cost."""
    table = Grid(figures.sheet, TOP, MAX_THREATS, left, "threat")
    number = table.values("No.", range(1, MAX_THREATS + 1), key="number")
    is_filled = xl.IF(number < xl.ROWS(TYPED), xl.COUNTA(xl.INDEX(TYPED, number + 1, 0)) > 0, False)
    is_filled = table.add("This row is filled in", 1 * is_filled)
    so_far = table.add("Rows so far", xl.SUMPRODUCT(is_filled.all * (number.all <= number)))
    count = figures.add("Threats", xl.SUM(is_filled.all))
    listed = table.where(number <= count)
    row = listed.add("Its row, as typed", xl.MATCH(number, so_far.all, 0) + 1)
    for column, (key, heading) in enumerate(layout.THREAT_COLUMNS.items(), 1):
        listed.add(heading, as_entered(xl.INDEX(TYPED, row, column), THREAT_INPUTS[key]), key=key)
    table.columns["name"] = table["threat.name"]
    low, high = (xl.N(table[f"threat.loss_range.{end}"]) for end in (0, 1))
    attacks = table.add("Attacks a year", xl.N(table["threat.attacks_per_year"]), key="attacks")
    has_range = (low > 0) & (high > 0)
    miss = xl.IF(has_range, mean_loss(low, high), xl.N(table["threat.miss_cost"]))
    miss = table.add("Cost of a miss", miss, key="miss")
    table.add("At the low end", xl.IF(has_range, low, miss), key="low")
    table.add("At the high end", xl.IF(has_range, high, miss), key="high")
    stake = table.add("At stake", xl.MAX(attacks * (miss - caught), 0))
    table.add("Its share of the stake", xl.IFERROR(stake / xl.SUM(stake.all), 0), key="share")
    tests = table["threat.tests"]
    kinds = folded(xl.IF(tests == "", table["name"], tests))
    kinds = joined(";", replaced(kinds, ("; ", " ;"), ";"), ";")
    listed.add("Its kinds, for matching", kinds, "left", "kinds")
    total = figures.add("Their attacks a year", xl.SUM(attacks.all))
    mean = xl.IF(total > 0, xl.SUMPRODUCT(attacks.all, miss.all) / total, 0)
    return Threats(table, count, total, figures.add("Their mean loss", mean))
