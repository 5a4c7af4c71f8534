"""95% intervals for a rate, and for the cost and capability that two rates give.

A rate's limits are Clopper and Pearson's (1934, https://doi.org/10.1093/biomet/26.4.404). Limits
are combined by MOVER, the method of variance estimates recovery (Zou and Donner 2008,
https://doi.org/10.1002/sim.3095): the margins of independent parts add in quadrature.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, betaincinv, ndtri, stdtrit

from sidesxl.stats import formulas
from sidesxl.stats.formulas import Step, Values, inline
from sidesxl.stats.optima import Stakes

LEVEL = 0.95
Z = float(ndtri((1 + LEVEL) / 2))
SEED = 2018
"""The seed of every resampling, so that the same inputs give the same figures."""
Interval = tuple[float, float]
UNKNOWN: Interval = (np.nan, np.nan)


def rate_high(rate: Values, trials: Values, level: Values = LEVEL) -> Values:
    """The upper limit of x / n: the 97.5% point of Beta(x + 1, n - x), or the 95% one if x is 0."""
    quantile = np.where(rate > 0, (1 + level) / 2, level)
    return np.where(rate < 1, betaincinv(rate * trials + 1, (1 - rate) * trials, quantile), 1.0)


def rate_low(rate: Values, trials: Values, level: Values = LEVEL) -> Values:
    """The lower limit of x / n: the 2.5% point of Beta(x, n - x + 1), or the 5% one if x is n."""
    quantile = np.where(rate < 1, (1 - level) / 2, 1 - level)
    return np.where(rate > 0, betaincinv(rate * trials, (1 - rate) * trials + 1, quantile), 0.0)


def independent_trials(sizes: Values) -> float:
    """(Σ size)² / Σ size²: the trials that groups amount to if each succeeds or fails as one.

    This is the effective sample size of Kish, Survey Sampling (1965).
    """
    return float(np.sum(sizes) ** 2 / np.dot(sizes, sizes))


def clustered_trials(
    trials: Values, groups: Values, between: Values, within: Values, effective_groups: Values
) -> Values:
    """The trials that tests amount to where those of one group, such as a technique, are alike.

    With each test's weighted distance from the mean, `between` sums the squares of the groups'
    sums, and `within` the squares that independent tests would give. Their ratio, widened for
    Student's t, is the design effect (Korn and Graubard 1998, Survey Methodology 24(2), 193-201).
    The answer lies between `effective_groups`, which is Kish's count, and `trials`. Branch-free.
    """
    widening = (stdtrit(np.maximum(np.floor(effective_groups - 0.5), 1), (1 + LEVEL) / 2) / Z) ** 2
    ratio = between / np.maximum(within, 1e-100) * groups / np.maximum(groups - 1, 1)
    # Few groups may hide a blind spot, so one more is added whose tests all end alike.
    ratio = ratio + trials / effective_groups**2
    # Where every test ended alike, nothing shows that the tests of a group can differ.
    measured = (within > 1e-20) * (groups > 1) * trials / (ratio * widening)
    return np.minimum(np.maximum(measured, effective_groups), trials)


@dataclass(frozen=True)
class Rate:
    """A rate and its limits, which are NaN where there is no sample size."""

    value: float
    low: float
    high: float

    @classmethod
    def seen(cls, rate: float, trials: float) -> "Rate":
        """A rate that was measured on so many independent trials, with its exact limits."""
        if not (trials > 0 and rate >= 0):
            return cls(rate, *UNKNOWN)
        return cls(rate, float(rate_low(rate, trials)), float(rate_high(rate, trials)))

    def plus(self, other: "Rate") -> "Rate":
        """The sum of two independent rates (MOVER)."""
        value = self.value + other.value
        down = np.hypot(self.value - self.low, other.value - other.low)
        up = np.hypot(self.high - self.value, other.high - other.value)
        return Rate(value, float(value - down), float(value + up))

    def flipped(self) -> "Rate":
        """One less the rate, such as detection from a miss rate."""
        return Rate(1 - self.value, 1 - self.high, 1 - self.low)


def follow_cost_interval(stakes: Stakes, alpha: Rate, gamma: Rate) -> Interval:
    """The interval of an event's cost if analysts respond to every alarm."""
    cost = stakes.follow_cost(alpha.value, gamma.value)
    of_alpha, of_gamma = 1 - stakes.base_rate, stakes.cost_ratio * stakes.base_rate
    down = np.hypot(of_alpha * (alpha.value - alpha.low), of_gamma * (gamma.value - gamma.low))
    up = np.hypot(of_alpha * (alpha.high - alpha.value), of_gamma * (gamma.high - gamma.value))
    return float(cost - down), float(cost + up)


def cost_interval(stakes: Stakes, alpha: Rate, gamma: Rate) -> Interval:
    """The interval of an event's cost under the best response, capped at having no detector."""
    if alpha.value + gamma.value > 1:
        alpha, gamma = alpha.flipped(), gamma.flipped()
    low, high = np.minimum(follow_cost_interval(stakes, alpha, gamma), stakes.blind_cost)
    return float(low), float(high)


_TURN = np.linspace(0, 2 * np.pi, 129)


def ellipse(alpha: Rate, gamma: Rate) -> tuple[Values, Values]:
    """Alphas and gammas on an ellipse through both rates' limits.

    The range of a linear measure over these points is its MOVER interval.
    """

    def around(rate: Rate, reach: Values) -> Values:
        span = np.where(reach > 0, rate.high - rate.value, rate.value - rate.low)
        return np.clip(rate.value + reach * span, 0, 1)

    return around(alpha, np.cos(_TURN)), around(gamma, np.sin(_TURN))


def cid_interval(base_rate: float, alpha: Rate, gamma: Rate) -> Interval:
    """The interval of C_ID. It starts at 0 if the detector may be no better than a coin toss."""
    alphas, gammas = ellipse(alpha, gamma)
    capability, skill = formulas.cid(base_rate, alphas, gammas), 1 - alphas - gammas
    spans_chance = skill.min() <= 0 <= skill.max()
    return 0.0 if spans_chance else float(capability.min()), float(capability.max())


def paired_margin(only_a: Values, only_b: Values, trials: Values, step: Step = inline) -> Values:
    """How far above its estimate the difference a - b of two rates on the same events may lie.

    `only_a` and `only_b` are the shares of events that count for one rate and not for the other.
    """
    up = step("Margin of the first share", rate_high(only_a, trials) - only_a)
    down = step("Margin of the second share", only_b - rate_low(only_b, trials))
    # One event cannot be in both shares, which makes their errors add up a little more.
    link = np.sqrt(only_a * only_b / np.maximum((1 - only_a) * (1 - only_b), 1e-300))
    return np.sqrt(up**2 + down**2 + 2 * link * up * down)


def median_interval(ascending: Sequence[float]) -> Interval:
    """The sign test's exact interval for the median of these lengths of time."""
    count = len(ascending)
    outside = int(np.count_nonzero(bdtr(np.arange(count), count, 0.5) <= (1 - LEVEL) / 2))
    return (ascending[outside - 1], ascending[-outside]) if outside else (0.0, np.inf)
