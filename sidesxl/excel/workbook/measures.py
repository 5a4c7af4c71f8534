"""C_ID and expected cost in either flavour: plain formulas, or calls to Python."""

from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.stats import formulas
from sidesxl.stats.curves import FORMS


@dataclass(frozen=True)
class Measures:
    """Arguments are single cells or columns of the table, never longer formulas."""

    with_macros: bool

    def cid(self, table: Grid, heading: str, *point: Cell, key: str = "") -> GridColumn:
        """To the last digit, in a column for each step."""
        if self.with_macros:
            return table.add_at_once(heading, xl.CID(*point), "capability", key)
        base_rate, alpha, gamma = point
        return table.add(
            heading, formulas.cid(base_rate, alpha, gamma, table.add), "capability", key
        )

    def quick_cid(self, table: Grid, heading: str, *point: Cell, key: str = "") -> GridColumn:
        """For long tables: (H(Y) - H(Y|X)) / H(X), good to six digits for B above 1e-10."""
        if self.with_macros:
            return self.cid(table, heading, *point, key=key)
        base_rate, alpha, gamma = point
        alarm = table.add_at_once("P(alarm)", formulas.alarm_rate(*point))
        given = base_rate * _entropy(gamma) + (1 - base_rate) * _entropy(alpha)
        share = xl.MAX((_entropy(alarm) - given) / _entropy(base_rate), 0)
        return table.add(heading, share, "capability", key)

    def cost(self, table: Grid, heading: str, *point: Cell, key: str = "") -> GridColumn:
        if self.with_macros:
            return table.add_at_once(heading, xl.EXPCOST(*point), "cost", key)
        spread = (each.spreading for each in point)
        return table.add_at_once(heading, formulas.expected_cost(*spread), "cost", key)


def _entropy(p: Cell) -> Cell:
    """At 0 and 1 the logarithm fails, and the entropy is 0."""
    return xl.IFERROR(-p * xl.LN(p) - (1 - p) * xl.LN(1 - p), 0)


def curve_gamma(form: Cell, alpha: Cell, *parameters: Cell) -> Cell:
    """`form` is a position in FORMS, from 1."""
    detection = xl.CHOOSE(form, *(f.detection(alpha, *parameters) for f in FORMS.values()))
    return 1 - xl.MIN(xl.MAX(detection, 0), 1)
