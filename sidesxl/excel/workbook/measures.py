"""C_ID and expected cost in either flavour: plain formulas, or calls to Python."""

from dataclasses import dataclass

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.excel.formula.grid import Grid, GridColumn
from sidesxl.stats import formulas
from sidesxl.stats.curves import FORMS


@dataclass(frozen=True)
class Measures:
    """Adds columns of C_ID and expected cost to a table.

    A `point` is the base rate, α and γ, and for a cost also the cost ratio. Each must be a single
    cell or a column of the table, never a longer formula.
    """

    with_macros: bool

    def cid(self, table: Grid, heading: str, *point: Cell, key: str = "") -> GridColumn:
        """Add C_ID, exact to the last digit, after a column for each of its steps."""
        if self.with_macros:
            return table.add_at_once(heading, xl.CID(*point), "capability", key)
        base_rate, alpha, gamma = point
        return table.add(
            heading, formulas.cid(base_rate, alpha, gamma, table.add), "capability", key
        )

    def quick_cid(self, table: Grid, heading: str, *point: Cell, key: str = "") -> GridColumn:
        """Add C_ID in fewer columns, for long tables.

        It is (H(Y) - H(Y|X)) / H(X), which is good to six digits for base rates above 1e-10.
        """
        if self.with_macros:
            return self.cid(table, heading, *point, key=key)
        base_rate, alpha, gamma = point
        alarm = table.add_at_once("P(alarm)", formulas.alarm_rate(*point))
        given = base_rate * _entropy(gamma) + (1 - base_rate) * _entropy(alpha)
        share = xl.MAX((_entropy(alarm) - given) / _entropy(base_rate), 0)
        return table.add(heading, share, "capability", key)

    def cost(self, table: Grid, heading: str, *point: Cell, key: str = "") -> GridColumn:
        """Add the expected cost of an event, as one array formula."""
        if self.with_macros:
            return table.add_at_once(heading, xl.EXPCOST(*point), "cost", key)
        spread = (each.spreading for each in point)
        return table.add_at_once(heading, formulas.expected_cost(*spread), "cost", key)


def _entropy(p: Cell) -> Cell:
    """The entropy of a yes or no, in nats. At 0 and 1 the logarithm fails, and it is 0."""
    return xl.IFERROR(-p * xl.LN(p) - (1 - p) * xl.LN(1 - p), 0)


def curve_gamma(form: Cell, alpha: Cell, *parameters: Cell) -> Cell:
    """The share of attacks that a curve misses at α. `form` is a position in FORMS, from 1."""
    detection = xl.CHOOSE(form, *(f.detection(alpha, *parameters) for f in FORMS.values()))
    return 1 - xl.MIN(xl.MAX(detection, 0), 1)
