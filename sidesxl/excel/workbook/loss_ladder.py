"""The loss of a bad year in Excel's formulas: Panjer's recursion on a short ladder of amounts.

Each figure has a ladder of its own, sized to reach just past it. Losses too small for a rung keep
their variance, as extra losses of one rung, and their mean, as a shift of the whole ladder. So
thousands of attacks need no more rungs than two do, and the recursion's start never underflows.

With λ losses a year, of which the share f(k) are k rungs in size, a year costs n rungs with the
chance g(n) = Σ k λ f(k) g(n - k) / n, summed over k from 1 to n. See Panjer (1981), "Recursive
evaluation of a family of compound distributions", https://doi.org/10.1017/S0515036100006796

The recursion itself runs in cells on the Risk sheet's workings, and in REDUCE in the LAMBDA.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from sidesxl.excel.formula.cell import Cell, xl
from sidesxl.stats.annual import loss_sigma
from sidesxl.stats.formulas import Step, Values
from sidesxl.stats.losses import lognormal_moment_below

_HEADROOM = 1.25
_NARROW = 0.1
"""Below this spread, a year's loss comes in steps of one miss."""
_COARSEST = 0.025
"""The largest rung, as a share of the answer, that is trusted. The answer is off by half of it."""


@dataclass(frozen=True)
class Costs:
    """What one attack costs: a lognormal amount if it is missed, a fixed one if it is caught."""

    log_median: Cell
    sigma: Cell
    caught: Cell

    @classmethod
    def of(cls, low: Cell, high: Cell, caught: Cell, step: Step) -> "Costs":
        """A fixed cost has equal ends, and is given a spread too small to matter."""
        return cls(
            step("Logarithm of the median cost", np.log(low * high) / 2),
            step("Spread of the cost", xl.MAX(loss_sigma(low, high), 1e-9)),
            caught,
        )

    def chance_below(self, amount: Values) -> Cell:
        """The chance that a miss costs at most this."""
        return xl.LOGNORM_DIST(amount, self.log_median, self.sigma, True)

    def moment_below(self, power: int, amount: Cell) -> Values:
        """The mean of a miss's cost to this power, counting those above `amount` as 0."""
        return lognormal_moment_below(power, amount, self.log_median, self.sigma)


@dataclass(frozen=True)
class Start:
    """What the recursion needs besides the weights of two rungs and more."""

    weight_of_one: Cell
    chance_of_none: Cell
    shift: Cell


class Ladder:
    """Evenly spaced amounts that reach just past the loss that a year exceeds with `chance`.

    `missed` and `caught` are attacks a year.
    """

    def __init__(
        self, costs: Costs, missed: Cell, caught: Cell, chance: Values, rungs: int, step: Step
    ) -> None:
        self._costs, self._rungs, self._step = costs, rungs, step
        self._missed = step("Missed attacks a year", missed)
        self._caught = step("Caught attacks that cost money", caught * (costs.caught > 0))
        self._any_loss = step("Chance of any loss", 1 - np.exp(-(self._missed + self._caught)))
        self._rung = self._fitted_rung(self._height(chance), chance)
        self._caught_rungs = step("Rungs in a caught attack", costs.caught / self._rung)

    def _height(self, chance: Values) -> Values:
        """The ladder's top: roughly a bad year's largest loss, and an unlucky sum of others."""
        costs, missed, step = self._costs, self._missed, self._step
        rate = -np.log(1 - chance)
        worst_miss = xl.LOGNORM_INV(1 - rate / missed, costs.log_median, costs.sigma)
        least = np.exp(costs.log_median) * 1e-9
        largest = step(
            "Largest loss of such a year",
            xl.MAX(xl.IF(missed > rate, worst_miss, least), costs.caught),
        )
        above = step("Chance that a miss costs more", 1 - costs.chance_below(largest))
        mean, variance = (
            step(
                f"{label}, with no loss above that",
                missed * (costs.moment_below(power, largest) + above * largest**power)
                + self._caught * costs.caught**power,
            )
            for power, label in ((1, "Mean"), (2, "Variance"))
        )
        luck = np.maximum(ndtri(1 - chance), 1)
        reach = step("Reach beyond the mean", largest + luck * np.sqrt(variance))
        # Of the mean, the ladder itself carries at most the variance divided by a rung.
        with_shift = (reach + np.sqrt(reach**2 + 4 * self._rungs * variance)) / 2
        return step("Height of the ladder", _HEADROOM * xl.MIN(reach + mean, with_shift))

    def _fitted_rung(self, height: Cell, chance: Values) -> Values:
        costs, step = self._costs, self._step
        median = np.exp(costs.log_median)
        is_stepped = xl.AND(self._missed > chance / 2, median < height, costs.sigma < _NARROW)
        exact = step("Cost to put exactly on a rung", xl.IF(is_stepped, median, costs.caught))
        rungs = step("Rungs in that cost", np.floor(exact * self._rungs / height))
        return step("One rung", xl.IF(rungs > 0, exact / rungs, height / self._rungs))

    def weight(self, size: Cell) -> Values:
        """1 + k λ f(k) for a loss of k rungs. The 1 makes the recursion give running totals."""
        below = self._costs.chance_below
        of_misses = below((size + 0.5) * self._rung) - below((size - 0.5) * self._rung)
        of_catches = xl.MAX(1 - abs(size - self._caught_rungs), 0)
        return 1 + size * (self._missed * of_misses + self._caught * of_catches)

    def start(self, sizes: Cell, weights: Cell) -> Start:
        """The recursion's first terms. `sizes` and `weights` run from the top down to two rungs."""
        costs, rung, step = self._costs, self._rung, self._step
        end = step("End of the ladder", (self._rungs + 0.5) * rung)
        mean, variance = (
            step(
                f"{label} of the losses up to there, in rungs",
                self._missed * costs.moment_below(power, end) / rung**power
                + self._caught * self._caught_rungs**power,
            )
            for power, label in ((1, "Mean"), (2, "Variance"))
        )
        small = step("Losses of one rung", xl.MAX(variance - xl.SUMPRODUCT(weights - 1, sizes), 0))
        shift = step("Shift", rung * (mean - small - xl.SUMPRODUCT(weights - 1)))
        beyond = self._missed * (1 - costs.chance_below(end))
        losses = step("Losses a year", small + xl.SUMPRODUCT((weights - 1) / sizes) + beyond)
        return Start(1 + small, np.exp(-losses), shift)

    def loss(self, start: Start, totals: Cell, chance: Values) -> Cell:
        """The loss that a year exceeds with this chance.

        `totals` has the chance that a year costs at most the shift and 0, 1, 2... rungs.
        """
        amount = xl.MAX(start.shift + self._rung * _rungs_to(totals, chance), 0)
        return xl.IF(self._any_loss > chance, amount, 0)

    def is_accurate(self, totals: Cell, chance: Values, loss: Cell) -> Values:
        """Whether the ladder was long enough, and fine enough, to give this loss."""
        is_fine = (_rungs_to(totals, chance) <= self._rungs) & (self._rung <= _COARSEST * loss)
        return (self._any_loss <= chance) | is_fine


def _rungs_to(totals: Cell, chance: Values) -> Cell:
    return xl.SUMPRODUCT(1 * (totals < 1 - chance))
