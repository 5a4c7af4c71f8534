"""What each kind of argument may be. Python, the command line, studies and cells share these."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sidesxl.errors import InputError
from sidesxl.stats.formulas import Values

_LARGEST = 1e15


@dataclass(frozen=True)
class Range:
    """The numbers that are allowed. `wanted` says so in words."""

    wanted: str
    low: float
    high: float
    open_low: bool = False
    open_high: bool = False
    whole: bool = False

    @property
    def noun(self) -> str:
        """What to ask for where the value is no number at all."""
        return self.wanted if self.wanted.startswith("a ") else f"a number {self.wanted}"

    def holds(self, value: Values) -> Values:
        """Whether the value is allowed. It is branch-free."""
        above = value > self.low if self.open_low else value >= self.low
        below = value < self.high if self.open_high else value <= self.high
        return above & below & (np.floor(value) == value) if self.whole else above & below

    def complaint(self, value: float) -> str:
        """What is wrong with a value that is not allowed, as a sentence that lacks its subject."""
        if value > self.high >= _LARGEST:
            return f"is {value:.12g}, but must have at most 15 digits."
        hint = f" Did you mean {value:.12g}%?" if self.high == 1 and 1 < value <= 100 else ""
        return f"is {value:.12g}, but must be {self.wanted}.{hint}"

    def check(self, name: str, given: ArrayLike) -> Values:
        """The argument as floats, or an error that names it and its range."""
        try:
            values = np.asarray(given, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"{name} must be {self.noun}.") from error
        if not (valid := self.holds(values)).all():
            raise InputError(f"{name} {self.complaint(values[~valid].flat[0])}")
        return values


RATE = Range("from 0 to 1", 0, 1)
BASE_RATE = Range("above 0 and below 1", 0, 1, open_low=True, open_high=True)
POSITIVE = Range("above 0", 0, _LARGEST, open_low=True)
AMOUNT = Range("from 0 up", 0, _LARGEST)
COUNT = Range("a whole number, 0 or more", 0, _LARGEST, whole=True)
POWER = Range("from 0.5 to 0.999", 0.5, 0.999)
YEAR = Range("a year from 1970 to 2200", 1970, 2200, whole=True)
FINITE = Range("a finite number", -1e300, 1e300)
