"""How many attacks, clean events or days a test needs.

Sizes follow from the same intervals that judge the result. Those in days come from seeded trials.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import betaincc, ndtri

from sidesxl.stats.bursts import Totals, rate_limits
from sidesxl.stats.formulas import Values
from sidesxl.stats.intervals import SEED, Z, rate_high, rate_low

USUAL_POWER = 0.8
PLANNED_SPREAD = 0.5
"""How much a plan expects daily counts to vary, as a share of their average."""
LARGEST_TEST = 10**13


def smallest(is_enough: Callable[[int], bool], start: int = 1) -> float:
    """The least whole number from `start` that is enough, or NaN if no real test could be."""
    low, high = start - 1, start
    while not is_enough(high):
        low, high = high, 2 * high + 1
        if low > LARGEST_TEST:
            return np.nan
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


def trials_to_show(
    limit: float, expected: float = 0.0, power: float = USUAL_POWER
) -> tuple[float, float]:
    """Trials, and the errors allowed in them, to show an error rate of at most `limit`.

    A detector whose true error rate is `expected` passes with probability `power`.
    """
    if expected >= limit:
        return np.nan, np.nan

    def trials_for(errors: int) -> float:
        return smallest(lambda n: bool(rate_high(errors / n, n) <= limit), errors + 1)

    def passes_often(errors: int) -> bool:
        return bool(betaincc(errors + 1, trials_for(errors) - errors, expected) >= power)

    errors = smallest(passes_often, 0)
    return (np.nan, np.nan) if np.isnan(errors) else (trials_for(int(errors)), errors)


def margin_to_detect(difference: Values, power: float = USUAL_POWER) -> Values:
    """The interval margin at which a true difference shows with probability `power`."""
    return abs(difference) * float(Z / (Z + ndtri(power)))


def trials_to_separate(rate_a: float, rate_b: float, power: float = USUAL_POWER) -> float:
    """Trials for each of two detectors to tell two true rates apart."""
    lower, higher = sorted((rate_a, rate_b))
    allowed = margin_to_detect(higher - lower, power)

    def separates(trials: int) -> bool:
        up, down = rate_high(lower, trials) - lower, higher - rate_low(higher, trials)
        return bool(np.hypot(up, down) <= allowed)

    return smallest(separates)


WEEK, LONGEST = 7, 364
_TRIALS = 2000


def _limits(rate: float, days: int, stream: int) -> tuple[Values, Values, Values]:
    """The estimate and its limits, in each of many trials of this length."""
    generator, shape = np.random.default_rng([SEED, stream]), PLANNED_SPREAD**-2
    counts = generator.poisson(generator.gamma(shape, min(rate, 1e12) / shape, (_TRIALS, days)))
    excess = counts - counts.mean(axis=1, keepdims=True)
    squares = (excess**2).sum(axis=1)
    likeness = (excess[:, 1:] * excess[:, :-1]).sum(axis=1) / np.maximum(squares, 1e-9)
    totals = Totals(counts.sum(axis=1).astype(float), days, days, squares, days, likeness)
    return totals.rate, *rate_limits(totals, totals.plus_a_day(counts.max(axis=1)))


def _whole_weeks(succeeds: Callable[[int], Values], power: float) -> float:
    """The fewest days, in whole weeks, that succeed with this power. NaN if a year is too short."""
    if np.mean(succeeds(LONGEST)) < power:
        return np.nan
    return next(days for days in range(WEEK, LONGEST + 1, WEEK) if np.mean(succeeds(days)) >= power)


def days_to_show(limit: float, expected: float, power: float) -> float:
    """Days after which a detector with `expected` false alarms a day is shown to meet the limit."""
    return _whole_weeks(lambda days: _limits(expected, days, 0)[2] <= limit, power)


def days_to_separate(rate_a: float, rate_b: float, power: float) -> float:
    """Days for each of two detectors to tell their false alarms a day apart."""

    def separates(days: int) -> Values:
        quiet, _, most = _limits(min(rate_a, rate_b), days, 0)
        loud, least, _ = _limits(max(rate_a, rate_b), days, 1)
        return loud - quiet > np.hypot(most - quiet, loud - least)

    return _whole_weeks(separates, power)
