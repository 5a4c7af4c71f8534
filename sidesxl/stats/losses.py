"""What attacks may cost in one year.

At a known rate λ they arrive as a Poisson process, and the transform of a year's losses is
exp(z), where z = λ (φ - 1) and φ is the transform of one loss. If the rate is itself uncertain,
with a relative variance d, the count is negative binomial and the transform (1 - d z)^(-1/d).
A fast Fourier transform inverts it.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from sidesxl.errors import InputError
from sidesxl.stats.annual import LATE_SAVES, Z_OF_95_PERCENT, loss_sigma, mean_loss
from sidesxl.stats.formulas import Step, Values, inline
from sidesxl.stats.ladder import (
    InArrays,
    Year,
    chance_of_any,
    climbed,
    lognormal_moment_below,
)
from sidesxl.stats.optima import Floats
from sidesxl.stats.ranges import AMOUNT, POSITIVE, RATE, Range

RETURN_PERIOD = Range("above 1 and at most 10,000", 1, 10_000, open_low=True)
USUAL_PERIOD = 20.0

_POINTS, _MANY_POINTS, _MANY_ATTACKS = 1 << 13, 1 << 17, 100
_WIDEST_RANGE = 1e6
_DAMPING = 20.0
"""Tilts the amounts, so that the sum's far tail does not wrap round onto small amounts."""


@dataclass(frozen=True)
class Losses:
    """Attacks of one kind: how many a year on average, and the lognormal cost of each."""

    a_year: float
    mean: float
    sigma: float = 0.0
    """The spread of the cost on a log scale, which is 0 for a fixed cost."""

    @property
    def high(self) -> float:
        """The 95th percentile of the cost."""
        return float(self.mean * np.exp(self.sigma * (Z_OF_95_PERCENT - self.sigma / 2)))

    def rates_on(self, amounts: Floats) -> Floats:
        """Attacks a year at each amount of a grid, shared between neighbours to keep the mean."""
        capped_means = np.minimum(amounts, self.mean)
        if self.sigma:
            z = np.log(np.maximum(amounts, 1e-300) / self.mean) / self.sigma + self.sigma / 2
            capped_means = self.mean * ndtr(z - self.sigma) + amounts * ndtr(-z)
        return -self.a_year * np.diff(np.r_[1.0, np.diff(capped_means) / amounts[1]])

    def variance_added_below(self, step: float) -> float:
        """The variance, in steps squared, that a grid adds to the costs below its first step.

        A cost of a share x of one step adds x - x².
        """
        sigma = max(self.sigma, 1e-9)
        log_median = np.log(max(self.mean / step, 1e-300)) - sigma**2 / 2
        first, second = (lognormal_moment_below(power, 1.0, log_median, sigma) for power in (1, 2))
        return max(float(self.a_year * (first - second)), 0)


def share_through(stopped: Values, trials: Values) -> Values:
    """The share of attacks expected to get through, allowing for the size of the test.

    It is the mean of Beta(missed + ½, stopped + ½), from Jeffreys' prior. With no test, `trials`
    is 0 and the share stands as it is. Branch-free.
    """
    return 1 - stopped + (trials > 0) * (stopped - 0.5) / (trials + 1)


def dispersion(stopped: Values, trials: Values, attacks_sigma: Values) -> Values:
    """The relative variance of the attacks a year that get through. Branch-free.

    It joins that of the Beta in `share_through` with that of a lognormal number of attacks.
    """
    through = np.maximum(share_through(stopped, trials), 1e-100)
    of_the_test = (trials > 0) * (1 - through) / (through * (trials + 2))
    return (1 + of_the_test) * np.exp(attacks_sigma**2) - 1


@dataclass(frozen=True)
class YearOfLosses:
    """The distribution of what a year's attacks cost in all."""

    missed: tuple[Losses, ...]
    """The attacks that get through, for each threat."""
    caught: Losses
    dispersion: float = 0.0
    """The relative variance of the rate at which attacks get through."""

    @property
    def chance_of_a_loss(self) -> float:
        """The chance that at least one attack gets through."""
        return float(chance_of_any(sum(each.a_year for each in self.missed), self.dispersion))

    @property
    def cost_of_a_loss(self) -> float:
        """What an attack that gets through costs on average."""
        weights = [each.a_year + 1e-100 for each in self.missed]
        return float(np.average([each.mean for each in self.missed], weights=weights))

    def quantile(self, chance: float) -> float:
        """The loss that is passed with at most this chance in a year."""
        costly = [each for each in (*self.missed, self.caught) if each.a_year and each.mean]
        no_clean_up = np.exp(-self.caught.a_year) if self.caught.mean else 1
        if 1 - (1 - self.chance_of_a_loss) * no_clean_up <= chance:
            return 0.0
        top = 2 * max(sum(each.a_year * each.mean for each in costly), *(c.high for c in costly))
        for _ in range(40):
            amounts, passed = self._distribution(top)
            if passed[-1] > chance:
                top *= 4
            elif (loss := amounts[np.argmax(passed <= chance)]) > top / 8:
                break
            else:
                top = 2 * max(loss, amounts[1])
        return float(loss)

    def as_printed(self, chance: float) -> float:
        """The same quantile by the workbook's method, so that both print the same figure."""
        missed, mean, sigma = np.array([astuple(each) for each in self.missed], dtype=float).T
        year = Year.of(missed, mean, sigma, (self.dispersion, self.caught.a_year, self.caught.mean))
        return float(climbed(year, chance, InArrays()).loss)

    def exceedance(self, amounts: Floats) -> Floats:
        """The chance that a year costs more than each amount."""
        grid, passed = self._distribution(float(amounts.max()))
        return passed[np.searchsorted(grid, amounts, side="right") - 1]

    def _distribution(self, top: float) -> tuple[Floats, Floats]:
        """Amounts from 0 to at least `top`, and the chance of passing each."""
        attacks = sum(each.a_year for each in (*self.missed, self.caught))
        points = _POINTS if attacks < _MANY_ATTACKS else _MANY_POINTS
        step = 2 * top / points
        if (fixed := max(0 if each.sigma else each.mean for each in self.missed)) >= step:
            step = fixed / (fixed // step)  # The largest fixed cost then lies on the grid.
        amounts: Floats = np.arange(points + 1, dtype=float) * step
        tilt = np.exp(-_DAMPING * np.arange(points) / points)
        shift = -(_DAMPING + 2j * np.pi * np.arange(points // 2 + 1)) / points

        def log_transform(kinds: Sequence[Losses], dispersion: float) -> Values:
            rates = np.sum([each.rates_on(amounts) for each in kinds], axis=0)
            # Sharing tiny losses between 0 and one step adds variance, which a million of them
            # would show. Making that many one-step losses certain takes it out, and keeps the mean.
            certain = np.floor(sum(each.variance_added_below(step) for each in kinds))
            # An uncertain rate dwarfs that variance, and would turn the shift into ripples.
            certain *= self.dispersion <= 0.05
            rates[1] -= certain
            z = np.fft.rfft(rates * tilt) - sum(k.a_year for k in kinds) + certain * (1 + shift)
            return -np.log(1 - dispersion * z) / dispersion if dispersion > 1e-9 else z

        transform = np.exp(
            log_transform(self.missed, self.dispersion) + log_transform([self.caught], 0)
        )
        chances = (np.fft.irfft(transform) / tilt)[: points // 2 + 1]
        return amounts[: len(chances)], np.clip(1 - chances.cumsum(), 0, 1)


def annual_loss(
    attacks_per_year: ArrayLike,
    detection: ArrayLike,
    loss_low: ArrayLike,
    loss_high: ArrayLike | None = None,
    one_in_years: ArrayLike = USUAL_PERIOD,
    caught_cost: ArrayLike = 0,
    tests: ArrayLike = 0,
    late: ArrayLike = 0,
    late_saves: ArrayLike = LATE_SAVES,
) -> Values:
    """What attacks cost in a bad year: the loss that is passed in only one of `one_in_years`.

    A missed attack costs `loss_low` or, with `loss_high`, nine in ten cost between the two.
    With `tests`, it allows for `detection` having been measured on only so many attacks. `late` is
    the share of all attacks that is caught late, which saves only `late_saves` of their loss.
    """
    loss = loss_once_in(
        AMOUNT.check("attacks_per_year", attacks_per_year),
        RATE.check("detection", detection),
        POSITIVE.check("loss_low", loss_low),
        0 if loss_high is None else POSITIVE.check("loss_high", loss_high),
        RETURN_PERIOD.check("one_in_years", one_in_years),
        AMOUNT.check("caught_cost", caught_cost),
        AMOUNT.check("tests", tests),
        RATE.check("late", late),
        RATE.check("late_saves", late_saves),
    )
    if np.isnan(loss).any():
        raise InputError(
            "loss_high must be from 1 to a million times loss_low, "
            "caught_cost must not be above the mean cost of a miss, and late not above detection."
        )
    return loss.item() if loss.ndim == 0 else loss


def costs_are_in_order(low: Values, high: Values, caught_cost: Values) -> Values:
    """Whether these can be the ends of a miss's cost, and the cost of a catch. Branch-free."""
    return (low <= high) & (high <= _WIDEST_RANGE * low) & (caught_cost <= mean_loss(low, high))


def year_of(*arguments: Values, step: Step = inline) -> tuple[Values, YearOfLosses, Values]:
    """From the arguments of `annual_loss`: whether they are in order, the year, and the chance.

    A high end of 0 means a fixed cost. Branch-free.
    """
    attacks, detection, low, high, years, caught_cost, tests, late, late_saves = arguments
    high = step("High end", np.where(high > 0, high, low))
    stopped = step("Share stopped", detection - late * (1 - late_saves))
    missed = step("Missed", attacks * share_through(stopped, tests))
    year = YearOfLosses(
        (Losses(missed, mean_loss(low, high), loss_sigma(low, high)),),
        Losses(attacks - missed, caught_cost),
        dispersion(stopped, tests, 0),
    )
    return costs_are_in_order(low, high, caught_cost) & (late <= detection), year, 1 / years


def _loss_once_in(*arguments: float) -> float:
    is_sound, year, chance = year_of(*arguments)
    return year.quantile(chance) if is_sound else np.nan


loss_once_in = np.vectorize(_loss_once_in, otypes=[float])
"""`annual_loss`, unchecked. Arguments that are out of order give NaN."""
