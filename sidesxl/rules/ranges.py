"""The cases in which a lead must hold: each range's ends alone, and every corner of them all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from sidesxl.model.environment import DRIVERS
from sidesxl.stats.annual import Driver
from sidesxl.stats.formulas import Values

TOGETHER = "together"
"""The name of a case that moves every range at once."""


@dataclass(frozen=True)
class Case:
    """One situation to try, in which some assumptions stand at an end of their range."""

    name: str
    """The driver that it moves, or TOGETHER."""
    ends: Mapping[Driver, int]
    """0 for the low end of a driver's range, and 1 for the high."""

    def factors(self, ranges: Mapping[Driver, tuple[Values, Values]]) -> dict[Driver, Values]:
        """The multiple of the study's value at which this case puts each driver that it moves."""
        return {driver: ranges[driver][end] for driver, end in self.ends.items()}


@dataclass(frozen=True)
class CaseCosts:
    """The options' costs in one case, and how it scales the margins of their tests."""

    name: str
    costs: Values
    """A column, with a row for each option."""
    stake: Values = 1.0
    """The loss at stake, as a multiple of the study's own."""
    noise: Values = 1.0
    """The cost of a detector's false alarms, as a multiple of the study's own."""


CASES = (
    *(Case(driver, {driver: end}) for driver in Driver for end in (0, 1)),
    *(
        Case(TOGETHER, dict(zip(Driver, ends, strict=True)))
        for ends in product((0, 1), repeat=len(Driver))
    ),
)


def range_factors(
    end_of: Callable[[str, int], Values], value_of: Callable[[str], Values]
) -> dict[Driver, tuple[Values, Values]]:
    """Each driver's lowest and highest multiple of the study's value; 1 where it has no range.

    Both callables take a key of `[ranges]`, and give 0 for what the study leaves out.
    """

    def factor(key: str, end: int) -> Values:
        return np.where(end_of(key, 1) > 0, end_of(key, end) / np.maximum(value_of(key), 1e-100), 1)

    def ends(keys: list[str]) -> tuple[Values, Values]:
        low = reduce(np.minimum, [factor(key, 0) for key in keys])
        return low, reduce(np.maximum, [factor(key, 1) for key in keys])

    return {driver: ends([key for key in DRIVERS if DRIVERS[key] == driver]) for driver in Driver}
