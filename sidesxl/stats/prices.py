"""What a contract pays its vendor. Everything here is branch-free."""

from dataclasses import dataclass

import numpy as np

from sidesxl.stats.formulas import Values

_LEVEL = 1e-9


def _sum_of_powers(growth: Values, years: Values) -> Values:
    """1 + growth + growth² + … for so many years."""
    is_level = abs(growth - 1) < _LEVEL
    return np.where(is_level, years, (growth**years - 1) / (growth - 1 + 1 * is_level))


@dataclass(frozen=True)
class Contract:
    """A vendor's prices. Set-up is paid at the start, and each year's price as that year starts."""

    price: Values
    setup: Values
    years: Values
    escalation: Values

    @property
    def mean_price(self) -> Values:
        """The price of a year, averaged over the contract as it rises."""
        return self.price * (_sum_of_powers(1 + self.escalation, self.years) / self.years)

    @property
    def yearly_setup(self) -> Values:
        """The set-up cost, spread evenly over the contract."""
        return self.setup / self.years

    def payment(self, year: int) -> Values:
        """What is paid at the start of a year. The first is year 0."""
        return self.price * (1 + self.escalation) ** year + (self.setup if year == 0 else 0)

    def present_value(self, discount: Values = 0.0) -> Values:
        """setup + Σ price × ((1 + escalation) / (1 + discount))^year, from year 0.

        With no discount, this is the contract's value.
        """
        growth = (1 + self.escalation) / (1 + discount)
        return self.setup + self.price * _sum_of_powers(growth, self.years)
