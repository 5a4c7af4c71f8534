"""What attacks may cost in one year.

They arrive as a Poisson process, so the transform of a year's losses is exp(λ (φ - 1)), where λ is
attacks a year and φ the transform of one loss. A fast Fourier transform inverts it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from sidesxl.errors import InputError
from sidesxl.stats.annual import loss_sigma, mean_loss
from sidesxl.stats.formulas import Values
from sidesxl.stats.optima import Floats
from sidesxl.stats.ranges import AMOUNT, POSITIVE, RATE, Range

RETURN_PERIOD = Range("above 1 and at most 10,000", 1, 10_000, open_low=True)
USUAL_PERIOD = 20.0

_POINTS, _MANY_POINTS, _MANY_ATTACKS = 1 << 13, 1 << 17, 100
_WIDEST_RANGE = 1e6
_DAMPING = 20.0
"""Tilts the amounts, so that the sum's far tail does not wrap round onto small amounts."""


@dataclass(frozen=True)
class YearOfLosses:
    """The distribution of what a year's attacks cost in all."""

    missed: float
    """Missed attacks a year, on average. `caught` is the caught ones."""
    caught: float
    miss_range: tuple[float, float]
    """The 5th and 95th percentiles of a missed attack's cost; equal for a fixed cost."""
    caught_cost: float

    @property
    def mean(self) -> float:
        """What the attacks of an average year cost."""
        return float(self.missed * mean_loss(*self.miss_range) + self.caught * self.caught_cost)

    def quantile(self, chance: float) -> float:
        """The loss that is passed with at most this chance in a year."""
        costly = self.missed + (self.caught if self.caught_cost else 0)
        if -np.expm1(-costly) <= chance:
            return 0.0
        top = 2 * max(self.mean, self.miss_range[1] if self.missed else self.caught_cost)
        for _ in range(40):
            amounts, passed = self._distribution(top)
            if passed[-1] > chance:
                top *= 4
            elif (loss := amounts[np.argmax(passed <= chance)]) > top / 8:
                break
            else:
                top = 2 * max(loss, amounts[1])
        return float(loss)

    def exceedance(self, amounts: Floats) -> Floats:
        """The chance that a year costs more than each amount."""
        grid, passed = self._distribution(float(amounts.max()))
        return passed[np.searchsorted(grid, amounts, side="right") - 1]

    def _distribution(self, top: float) -> tuple[Floats, Floats]:
        """Amounts from 0 to at least `top`, and the chance of passing each."""
        points = _POINTS if self.missed + self.caught < _MANY_ATTACKS else _MANY_POINTS
        step, (low, high) = 2 * top / points, self.miss_range
        if low == high >= step:
            step = low / (low // step)  # A fixed cost then lies on the grid.
        amounts: Floats = np.arange(points + 1, dtype=float) * step
        rates = self.missed * _spread(_capped_mean(amounts, low, high), step)
        rates += self.caught * _spread(np.minimum(amounts, self.caught_cost), step)
        # Sharing a tiny loss between 0 and one step adds variance, which a million of them would
        # show. Making that many of the one-step losses certain takes it out, and keeps the mean.
        certain = np.floor(self._variance_added_below(step))
        rates[1] -= certain
        tilt = np.exp(-_DAMPING * np.arange(points) / points)
        shift = -certain * (_DAMPING + 2j * np.pi * np.arange(points // 2 + 1)) / points
        transform = np.exp(np.fft.rfft(rates * tilt) - self.missed - self.caught + certain + shift)
        chances = (np.fft.irfft(transform) / tilt)[: points // 2 + 1]
        return amounts[: len(chances)], np.clip(1 - chances.cumsum(), 0, 1)

    def _variance_added_below(self, step: float) -> float:
        """The variance, in steps squared, that the grid adds to losses smaller than one step.

        A loss of a share x of one step adds x - x².
        """
        low, high = self.miss_range
        median, sigma = np.sqrt(low * high) / step, max(loss_sigma(low, high), 1e-9)
        first, second = (
            lognormal_moment_below(power, 1.0, np.log(median), sigma) for power in (1, 2)
        )
        caught = min(self.caught_cost / step, 1)
        return max(float(self.missed * (first - second) + self.caught * caught * (1 - caught)), 0)


def lognormal_moment_below(power: int, amount: Values, log_median: Values, sigma: Values) -> Values:
    """The mean of a cost to this power, counting costs above `amount` as 0. Branch-free."""
    whole = np.exp(power * log_median + (power * sigma) ** 2 / 2)
    return whole * ndtr((np.log(amount) - log_median) / sigma - power * sigma)


def annual_loss(
    attacks_per_year: ArrayLike,
    detection: ArrayLike,
    loss_low: ArrayLike,
    loss_high: ArrayLike | None = None,
    one_in_years: ArrayLike = USUAL_PERIOD,
    caught_cost: ArrayLike = 0,
) -> Values:
    """What attacks cost in a bad year: the loss that is passed in only one of `one_in_years`.

    A missed attack costs `loss_low` or, with `loss_high`, nine in ten cost between the two.
    """
    loss = loss_once_in(
        AMOUNT.check("attacks_per_year", attacks_per_year),
        RATE.check("detection", detection),
        POSITIVE.check("loss_low", loss_low),
        0 if loss_high is None else POSITIVE.check("loss_high", loss_high),
        RETURN_PERIOD.check("one_in_years", one_in_years),
        AMOUNT.check("caught_cost", caught_cost),
    )
    if np.isnan(loss).any():
        raise InputError(
            "loss_high must be from 1 to a million times loss_low, "
            "and caught_cost must not be above the mean cost of a miss."
        )
    return loss.item() if loss.ndim == 0 else loss


def costs_are_in_order(low: Values, high: Values, caught_cost: Values) -> Values:
    """Whether these can be the ends of a miss's cost, and the cost of a catch. Branch-free."""
    return (low <= high) & (high <= _WIDEST_RANGE * low) & (caught_cost <= mean_loss(low, high))


def _loss_once_in(
    attacks: float, detection: float, low: float, high: float, years: float, caught_cost: float
) -> float:
    high = high or low
    if not costs_are_in_order(low, high, caught_cost):
        return np.nan
    year = YearOfLosses(attacks * (1 - detection), attacks * detection, (low, high), caught_cost)
    return year.quantile(1 / years)


loss_once_in = np.vectorize(_loss_once_in, otypes=[float])
"""`annual_loss`, unchecked. A `high` of 0 means a fixed cost; costs out of order give NaN."""


def _capped_mean(caps: Floats, low: float, high: float) -> Floats:
    """The mean of a lognormal cost when it is capped at each amount."""
    if low == high:
        return np.minimum(caps, low)
    sigma = loss_sigma(low, high)
    z = np.log(np.maximum(caps, 1e-300) / np.sqrt(low * high)) / sigma
    return mean_loss(low, high) * ndtr(z - sigma) + caps * ndtr(-z)


def _spread(capped_means: Floats, step: float) -> Floats:
    """A cost's chances on the grid, shared between neighbours so that its mean is kept."""
    return -np.diff(np.r_[1.0, np.diff(capped_means) / step])
