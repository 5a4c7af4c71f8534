"""The loss of a bad year, by Panjer's recursion on a short ladder of amounts. Branch-free.

The report and the Risk sheet both run these steps, so they print the same figure, and so does the
LAMBDA of IDS_LOSS. Each figure has a ladder of its own, which reaches just past it.

Let r(k) be the missed attacks a year that cost k rungs, d the relative variance of their rate,
and q(z) = 1 - d Σ r(k) (z^k - 1). A year's misses then have the generating function q^(-1/d).
Caught attacks multiply it by Poisson's, and running totals by 1 / (1 - z). Its derivative shows
that a year costs at most n rungs with the chance G(n) = Σ (b(k) / n - q(k)) G(n - k) / q(0),
summed over k from 1 to n. See Panjer (1981), "Recursive evaluation of a family of compound
distributions", https://doi.org/10.1017/S0515036100006796
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import ndtr

from sidesxl.stats.formulas import Step, Values, inline

RUNGS = 160
"""Enough for two printed digits."""
CAPS = 40
"""How many amounts are tried as the largest loss of a bad year, to size its ladder."""
FIXED_COST = 1e-7
"""The spread on a log scale that stands for a fixed cost."""
_POISSON = 1e-7
"""The dispersion that stands for none."""


def lognormal_moment_below(power: int, amount: Values, log_median: Values, sigma: Values) -> Values:
    """The mean of a cost to this power, counting costs above `amount` as 0."""
    whole = np.exp(power * log_median + (power * sigma) ** 2 / 2)
    return whole * ndtr((np.log(amount) - log_median) / sigma - power * sigma)


def chance_of_any(a_year: Values, dispersion: Values) -> Values:
    """The chance of at least one attack in a year, from the negative binomial."""
    spread = np.maximum(dispersion, _POISSON)
    return 1 - np.exp(-np.log1p(spread * a_year) / spread)


@dataclass(frozen=True)
class Year:
    """The attacks of a year. The first three fields have an entry for each threat."""

    missed: Values
    """The attacks a year that get through."""
    log_median: Values
    sigma: Values
    """The spread of a miss's cost on a log scale, at least FIXED_COST."""
    dispersion: Values
    caught: Values
    caught_cost: Values

    @classmethod
    def of(
        cls,
        missed: Values,
        mean: Values,
        sigma: Values,
        others: tuple[Values, Values, Values],
        step: Step = inline,
    ) -> "Year":
        """From a miss's mean cost, and a spread that may be 0. `others` are the last fields."""
        sigma = step("Spread of a miss", np.maximum(sigma, FIXED_COST))
        return cls(
            missed, step("Logarithm of its median", np.log(mean) - sigma**2 / 2), sigma, *others
        )

    def chance_above(self, amount: Values) -> Values:
        """For each threat, the chance that a miss costs more than this."""
        return ndtr((self.log_median - np.log(amount)) / self.sigma)

    def moment_below(self, power: int, amount: Values) -> Values:
        """For each threat, the mean of a miss's cost to this power, with larger ones as 0."""
        return lognormal_moment_below(power, amount, self.log_median, self.sigma)

    def capped_mean(self, amount: Values) -> Values:
        """For each threat, the mean cost of a miss, with larger ones counted as `amount`."""
        return self.moment_below(1, amount) + amount * self.chance_above(amount)


class Rungs(Protocol):
    """Where a ladder is worked out: in arrays, in cells or in a LAMBDA."""

    @property
    def rungs(self) -> int:
        """How many rungs the ladder has."""

    def step(self, label: str, value: Values) -> Values:
        """Keep one figure."""

    def column(self, label: str, last: int, entry: Callable[[Values], Values]) -> Values:
        """Keep an entry for each place from 0 to `last`."""

    def before(self, column: Values, place: Values, by: Values) -> Values:
        """In an entry: a column's value so many places earlier, or 0 beyond its ends."""

    def weighted(self, of_threats: Values, weights: Values) -> Values:
        """In an entry: the weighted sum over the threats."""

    def most(self, values: Values) -> Values:
        """The largest value of a column, or over the threats."""

    def total(self, values: Values) -> Values:
        """The sum of a column, or over the threats."""

    def recursion(self, first: Values, q0: Values, q: Values, b: Values) -> Values:
        """The column G, from G(0) to G(rungs)."""

    def at(self, totals: Values, place: Values) -> Values:
        """One value of G."""


@dataclass(frozen=True)
class Climbed:
    """A ladder that is worked out."""

    loss: Values
    """The loss that a year passes with the chance that was asked for."""
    totals: Values
    """The chance that a year costs at most 0, 1, 2... rungs."""
    foot: Values
    stride: Values
    """So many rungs stand for the amount foot + rungs × stride."""


def climbed(year: Year, chance: Values, work: Rungs) -> Climbed:
    """Find the loss that a year passes with this chance."""
    step, d = work.step, work.step("Dispersion", np.maximum(year.dispersion, _POISSON))
    caught = step("Caught attacks that cost money", year.caught * (year.caught_cost > 0))
    is_fixed = step("Every cost is fixed", work.most(year.sigma) <= FIXED_COST)
    rung = _rung(year, _height(year, d, caught, chance, work), is_fixed, work)
    end = work.rungs + 1

    def capped(size: Values) -> Values:
        return year.capped_mean((size + 1e-12) * rung) / rung

    # Each loss is shared between the two rungs beside it, which keeps the mean.
    means = work.column(
        "Mean, capped", end, lambda k: (k > 0) * work.weighted(capped(k), year.missed)
    )
    before = work.before
    q = work.column(
        "q",
        end,
        lambda k: (
            (k == 0) + d * (before(means, k, -1) - 2 * before(means, k, 0) + before(means, k, 1))
        ),
    )
    size = step("Rungs in a caught attack", np.minimum(year.caught_cost / rung, end))
    lower = step("Whole rungs in it", np.floor(size))
    part = step("The part left over", size - lower)

    def b(k: Values) -> Values:
        of_misses = (1 - 1 / d) * k * before(q, k, 0)
        of_totals = 1 + d * (before(means, k, 0) - before(means, k, 1))
        on_lower, on_upper = (rungs * before(q, k, rungs) for rungs in (lower, lower + 1))
        return of_misses + of_totals + caught * ((1 - part) * on_lower + part * on_upper)

    q0 = step("q(0)", work.most(q))
    first = step("Chance of no rung", np.exp(-np.log(q0) / d - caught * np.minimum(size, 1)))
    totals = work.recursion(first, q0, q, work.column("b", end, b))

    count = step(
        "Rungs below the loss", np.clip(work.total(1 * (totals < 1 - chance)), 1, work.rungs)
    )
    low = work.at(totals, count - 1)
    density = step("Chance of that rung", work.at(totals, count) - low + 1e-100)
    between = np.clip((1 - chance - low) / density, 0, 1) - 0.5
    rungs = step("Rungs in the loss", count + np.where(is_fixed, 0, between))

    # The sharing adds variance, which thousands of small losses would show. This takes it out,
    # though less so where a flat tail shows that one large loss makes the bad year.
    top = step("Top of the ladder", end * rung)
    beyond = step("Misses above it", work.total(year.missed * year.chance_above(top)))
    missed = step("Mean of the others, in rungs", work.most(means) - end * beyond)
    mean = step("Mean, in rungs", missed + caught * size)
    square = step(
        "Their square", (2 * end + 1) * missed + end * (end + 1) * beyond - 2 * work.total(means)
    )
    unshared = work.total(year.missed * year.moment_below(2, top)) / rung**2
    of_sharing = caught * part * (1 - part)
    added = step("Variance added", square - unshared + of_sharing)
    variance = square + d * missed**2 + caught * size**2 + of_sharing + 1e-100
    variance = step("Variance", np.maximum(variance, 0.8 * (rungs - mean) * chance / density))
    shrink = step("Spread to keep", np.sqrt(np.maximum(1 - added / variance, 0)))
    foot = step("Amount at the foot", mean * (1 - shrink) * rung)
    is_clear = (1 - chance_of_any(work.total(year.missed), d)) * np.exp(-caught) >= 1 - chance
    loss = step("Loss", np.where(is_clear, 0, foot + rungs * shrink * rung))
    return Climbed(loss, totals, foot, shrink * rung)


def _height(year: Year, d: Values, caught: Values, chance: Values, work: Rungs) -> Values:
    """An amount that a year passes with less than `chance`.

    Either one loss passes a cap, or the smaller ones add up, as in Bernstein's inequality. Of
    several caps, the one that gives the least amount is taken.
    """
    top = work.step("Logarithm of the highest cap", work.most(year.log_median + 6 * year.sigma))
    low, cost = -work.most(3 * year.sigma - year.log_median), year.caught_cost
    low = work.step("Logarithm of the lowest", np.minimum(low, np.log(cost + 1e100 * (cost == 0))))

    caps = work.column("Cap", CAPS, lambda at: np.exp(low + (top - low) * at / CAPS + 0.001))

    def cap(place: Values) -> Values:
        return work.before(caps, place, 0)

    def spare(place: Values) -> Values:
        return chance - chance_of_any(work.weighted(year.chance_above(cap(place)), year.missed), d)

    def moment(label: str, power: int) -> Values:
        return work.column(
            label, CAPS, lambda at: work.weighted(year.moment_below(power, cap(at)), year.missed)
        )

    kept = work.column("Chance to spare", CAPS, spare), moment("Mean", 1), moment("Square", 2)

    def bound(place: Values) -> Values:
        left, mean, square = (work.before(column, place, 0) for column in kept)
        luck = -np.log(np.maximum(left, 1e-100))
        whole = mean + caught * cost
        variance = square + d * mean**2 + caught * cost**2 + 1.5 * whole**2 / work.rungs
        scale = np.maximum(cap(place), cost) / 3 + d * mean
        amount = whole + np.sqrt(2 * variance * luck) + scale * luck
        return np.where(left > 0, amount, 1e100)

    return work.step("Height of the ladder", -work.most(-work.column("Bound", CAPS, bound)))


def _rung(year: Year, height: Values, is_fixed: Values, work: Rungs) -> Values:
    """One rung. Where costs are fixed, the largest that counts is a whole number of them."""
    median = np.exp(year.log_median)
    largest = work.most(median * (median < height) * (year.missed > 0))
    exact = work.step(
        "Cost to put on a rung", is_fixed * np.where(largest > 0, largest, year.caught_cost)
    )
    rungs = work.step("Rungs in that cost", np.floor(exact * work.rungs / height))
    return work.step(
        "One rung", np.where(rungs > 0, exact / np.maximum(rungs, 1), height / work.rungs)
    )


@dataclass(frozen=True)
class InArrays:
    """The protocol `Rungs` in numpy. Places run down, and threats across."""

    rungs: int = RUNGS

    def step(self, label: str, value: Values) -> Values:
        return value

    def column(self, label: str, last: int, entry: Callable[[Values], Values]) -> Values:
        return entry(np.arange(last + 1)[:, None])

    def before(self, column: Values, place: Values, by: Values) -> Values:
        earlier = place - int(by)
        return column.take(earlier, mode="clip") * (earlier >= 0) * (earlier < len(column))

    def weighted(self, of_threats: Values, weights: Values) -> Values:
        return np.sum(of_threats * weights, axis=1, keepdims=True)

    def most(self, values: Values) -> Values:
        return np.max(values)

    def total(self, values: Values) -> Values:
        return np.sum(values)

    def recursion(self, first: Values, q0: Values, q: Values, b: Values) -> Values:
        totals, weights = np.full(self.rungs + 1, first), np.hstack([b, q]) / q0
        for n in range(1, self.rungs + 1):
            with_b, with_q = totals[:n] @ weights[n:0:-1]
            totals[n] = with_b / n - with_q
        return totals

    def at(self, totals: Values, place: Values) -> Values:
        return totals[int(place)]
