"""95% intervals for false alarms, which come in bursts. Days are the independent trials.

All but `DailyCounts` is branch-free, so that a workbook gives the same limits.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaincinv, stdtrit

from sidesxl.stats.formulas import Step, Values, inline
from sidesxl.stats.intervals import LEVEL, Rate, Z
from sidesxl.stats.optima import Floats

ASSUMED_SPREAD = 1.0
"""The coefficient of variation between days, where too few daily counts are known."""
FEWEST_DAYS = 3
"""The daily counts that it takes to measure that spread."""
_MOST_LIKENESS = 0.5
"""A steady trend shows as more, and would leave too few trials to tell anything apart."""
_UPPER = (1 + LEVEL) / 2
_LARGEST_COUNT = 1e6
"""Beyond it an interval is under 0.2% wide, and Excel's GAMMA.INV may fail to converge."""
_TINY = 1e-100


@dataclass(frozen=True)
class Totals:
    """False alarms over several days, as the sums from which their limits follow."""

    count: Values
    exposure: Values
    """What they were counted over: days, or clean events."""
    days: Values
    squares: Values = 0.0
    """The sum of each day's squared distance from the count that the rate gives it."""
    daily_counts: Values = 0
    """How many daily counts there were, or 0 if only their total is known."""
    likeness: Values = 0.0
    """The correlation of each day's count with the next day's."""
    unseen: Values = 0.0
    """The share of a week that the days may have left out, and that may be silent."""

    @property
    def rate(self) -> Values:
        """False alarms a day, or a clean event."""
        return self.count / np.maximum(self.exposure, _TINY)

    def plus_a_day(self, count: Values) -> "Totals":
        """The totals with one more day of this count. Every day must be a whole one."""
        k = self.daily_counts
        squares = self.squares + (count - self.rate) ** 2 * k / (k + 1)
        return Totals(
            self.count + count,
            self.exposure + 1,
            self.days + 1,
            squares,
            k + 1,
            self.likeness,
            self.unseen,
        )

    def variance(self, counted: Values) -> Values:
        """The variance of the count, widened for Student's t.

        It is never less than the Poisson variance of `counted` alarms.
        """
        k = np.maximum(self.daily_counts, FEWEST_DAYS)
        likeness = np.clip(self.likeness, 0, _MOST_LIKENESS)
        # A rate that drifts makes neighbouring days alike, and so worth fewer trials.
        worth = np.maximum(np.floor(k * (1 - likeness) / (1 + likeness) + 0.5), FEWEST_DAYS)
        widening = (stdtrit(worth - 1, _UPPER) / Z) ** 2
        measured = np.maximum(self.squares * k / (worth - 1), counted) * widening
        assumed = counted + (ASSUMED_SPREAD * counted) ** 2 / np.maximum(self.days, 1)
        return np.where(
            self.daily_counts >= FEWEST_DAYS, measured, np.maximum(assumed, 2 * self.squares)
        )


def unseen_share(days: Values) -> Values:
    """The weekend's share of a week, if so many undated days may all be working days; else 0.

    That is so of up to five working weeks. Thirty days is far more often a calendar month.
    """
    return 2 / 7 * ((days < 6) | ((np.floor(days / 5) * 5 == days) & (days < 30)))


def _effective_count(totals: Totals) -> Values:
    """count² / variance: the Poisson count that would be as uncertain.

    Korn and Graubard 1998, Survey Methodology 24(2), 193-201.
    """
    count = totals.count**2 / np.maximum(totals.variance(totals.count), _TINY)
    return np.clip(count, 0.01, _LARGEST_COUNT)


def _upper(totals: Totals, effective: Values) -> Values:
    none_seen = -np.log(1 - LEVEL) / np.maximum(totals.exposure, _TINY)
    return np.where(
        totals.count > 0, totals.rate * gammaincinv(effective + 1, _UPPER) / effective, none_seen
    )


def rate_limits(
    totals: Totals, with_worst_day: Totals, step: Step = inline
) -> tuple[Values, Values]:
    """The lower and upper 95% limit of the rate of false alarms.

    A short test may have missed the next storm, so the upper limit counts the worst day twice.
    """
    effective = step("Effective count", _effective_count(totals))
    again = step("Effective count, worst day twice", _effective_count(with_worst_day))
    least = totals.rate * (1 - totals.unseen)
    low = step("Lower limit", least * gammaincinv(effective, 1 - _UPPER) / effective)
    high = step("Upper limit, days as seen", _upper(totals, effective))
    stormy = step("Upper limit, worst day twice", _upper(with_worst_day, again))
    return low, step("Upper limit", np.maximum(high, stormy))


def likeness_of_a_difference(first: Values, second: Values) -> Values:
    """The day-to-day correlation of a difference: that of the detector that drifts more."""
    return np.maximum(first, second)


def difference_margin(
    differences: Totals, with_worst_day: Totals, counted: Values, step: Step = inline
) -> Values:
    """How far above its estimate a difference of two rates on the same days may lie.

    `counted` is the sum of both detectors' counts.
    """

    def upper(totals: Totals) -> Values:
        # One alarm more keeps the margin above 0 where neither detector raised any.
        spread = Z * np.sqrt(totals.variance(counted + 1))
        return (totals.count + spread) / np.maximum(totals.exposure, _TINY)

    most = np.maximum(
        step("Upper limit, days as seen", upper(differences)),
        step("Upper limit, worst day twice", upper(with_worst_day)),
    )
    return most - np.minimum(most, 0) * differences.unseen - differences.rate


@dataclass(frozen=True, eq=False)
class DailyCounts:
    """False alarms on each day, and what each day exposed: its share of 24 hours, or its events."""

    counts: Floats
    exposure: Floats
    unseen: float = 0.0

    def totals(self) -> tuple[Totals, Totals]:
        """The totals as they were seen, and with the worst day added once more."""
        seen = self.exposure > 0
        counts, exposure = self.counts[seen], self.exposure[seen]
        if not seen.any():
            return Totals(0.0, 0.0, 0.0), Totals(0.0, 0.0, 0.0)
        excess = counts - exposure * counts.sum() / exposure.sum()
        likeness, worst = excess[1:] @ excess[:-1] / max(excess @ excess, _TINY), excess.argmax()
        again = np.r_[counts, counts[worst]], np.r_[exposure, exposure[worst]]
        return self._summed(counts, exposure, likeness), self._summed(*again, likeness)

    def are_busy(self, capacity: float) -> Values:
        """Which days had more false alarms than the `capacity` that analysts can read a day."""
        return (self.counts > capacity * self.exposure) & (self.exposure > 0)

    def margin_over(self, other: "DailyCounts") -> float:
        """How far above its estimate this rate less the other's, on the same days, may lie."""
        likeness = likeness_of_a_difference(self.totals()[0].likeness, other.totals()[0].likeness)
        differences = replace(self, counts=self.counts - other.counts).totals()
        seen, stormy = (replace(totals, likeness=likeness) for totals in differences)
        return float(difference_margin(seen, stormy, self.counts.sum() + other.counts.sum()))

    def shares_days_with(self, other: "DailyCounts") -> bool:
        """Whether both cover the same days, and enough of them to be compared day by day."""
        return (
            self.exposure.shape == other.exposure.shape
            and int(np.count_nonzero(self.exposure)) >= FEWEST_DAYS
            and bool(np.allclose(self.exposure, other.exposure))
        )

    def _summed(self, counts: Floats, exposure: Floats, likeness: float) -> Totals:
        squares = ((counts - exposure * counts.sum() / exposure.sum()) ** 2).sum()
        # A sliver of a day says little about the spread between days.
        days = max(round(exposure.sum() ** 2 / (exposure**2).sum()), 1)
        return Totals(counts.sum(), exposure.sum(), days, squares, days, likeness, self.unseen)


def bursty_rate(totals: Totals, with_worst_day: Totals | None = None) -> Rate:
    """The rate of false alarms and its limits, which are NaN if nothing was exposed."""
    if not totals.exposure > 0:
        return Rate(np.nan, np.nan, np.nan)
    is_daily = with_worst_day is not None and totals.daily_counts >= FEWEST_DAYS
    low, high = rate_limits(totals, with_worst_day if with_worst_day and is_daily else totals)
    return Rate(float(totals.rate), float(low), float(high))
