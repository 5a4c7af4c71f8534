"""Choosing among the settings that a detector offers."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from math import isqrt
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sidesxl.stats import formulas
from sidesxl.stats.formulas import TIE, Values

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
_SAMPLED_FROM = 20_000


@dataclass(frozen=True)
class Stakes:
    """The paper's terms on which the choice of a setting depends.

    The fields may be arrays, to price many situations at once.
    """

    base_rate: Values
    cost_ratio: Values
    max_alarm_rate: Values = 1.0
    has_base_rate: Values = True
    """False where attacks come so many a year: checking every event is then no option."""

    @property
    def can_check_all(self) -> Values:
        """Whether analysts could check every event, and so catch every attack with no detector."""
        return self.has_base_rate & (self.max_alarm_rate >= 1)

    @property
    def blind_cost(self) -> Values:
        """The cost of an event with no detector."""
        return formulas.blind_cost(self.base_rate, self.cost_ratio, self.can_check_all)

    def unlimited(self) -> "Stakes":
        """The same stakes with analysts enough for every alarm."""
        return replace(self, max_alarm_rate=1.0)

    def follow_cost(self, alpha: Values, gamma: Values) -> Values:
        """The cost of an event if analysts respond to every alarm and to nothing else."""
        return formulas.follow_cost(self.base_rate, alpha, gamma, self.cost_ratio)

    def read_cost(self, alpha: Values, gamma: Values) -> Values:
        """The cost of following those alarms that the analysts have time to read."""
        alarms = formulas.alarm_rate(self.base_rate, alpha, gamma)
        read = self.max_alarm_rate / np.maximum(alarms, self.max_alarm_rate)
        return self.follow_cost(read * alpha, gamma + (1 - read) * (1 - gamma))

    def cost(self, alpha: Values, gamma: Values) -> Values:
        """The cost of a setting no worse than chance, whose alarms are followed if it helps."""
        return np.minimum(self.read_cost(alpha, gamma), self.blind_cost)

    def fits(self, alpha: Values, gamma: Values) -> Values:
        """Whether analysts can read every alarm of this setting."""
        return formulas.alarm_rate(self.base_rate, alpha, gamma) <= self.max_alarm_rate * (1 + TIE)

    def columns(self) -> "Stakes":
        """The stakes as columns with a situation in each row, to broadcast against settings."""
        fields = np.broadcast_arrays(self.base_rate, self.cost_ratio, self.max_alarm_rate)
        base_rate, cost_ratio, limit = (np.reshape(field, (-1, 1)) for field in fields)
        return Stakes(base_rate, cost_ratio, limit, self.has_base_rate)

    def row(self, index: int) -> "Stakes":
        """One of the situations that `columns` gave."""
        fields = (self.base_rate, self.cost_ratio, self.max_alarm_rate)
        base_rate, cost_ratio, limit = (float(field[index, 0]) for field in fields)
        return Stakes(base_rate, cost_ratio, limit, self.has_base_rate)


@dataclass(frozen=True)
class Setting:
    """A false-positive rate, a false-negative rate, and any threshold that gives them."""

    alpha: float
    gamma: float
    threshold: float = np.nan


@dataclass(frozen=True, eq=False)
class Settings:
    """Operating points, from the fewest alarms to the most. A threshold is NaN if there is none."""

    alpha: Floats
    gamma: Floats
    threshold: Floats

    @classmethod
    def of(cls, *settings: Setting) -> Self:
        rows = [(s.alpha, s.gamma, s.threshold) for s in settings]
        return cls(*np.array(rows, dtype=float).reshape(-1, 3).T)

    @classmethod
    def on_offer(cls, alpha: Floats, gamma: Floats, threshold: Values = np.nan) -> Self:
        """Never alarming, then the points (sorted by alpha) that no quieter point out-detects.

        Points worse than chance are left out: both formulas would reward them for being wrong.
        """
        keep = (alpha + gamma <= 1) & (gamma < 1)
        if (gamma[1:] > gamma[:-1]).any():
            keep &= gamma <= np.minimum.accumulate(gamma)
        threshold = np.broadcast_to(threshold, alpha.shape)
        return cls(np.r_[0.0, alpha[keep]], np.r_[1.0, gamma[keep]], np.r_[np.nan, threshold[keep]])

    def __len__(self) -> int:
        return len(self.alpha)

    def __getitem__(self, index: int) -> Setting:
        return Setting(*(float(a[index]) for a in (self.alpha, self.gamma, self.threshold)))

    def take(self, which: Values) -> "Settings":
        """The settings at these positions."""
        return Settings(self.alpha[which], self.gamma[which], self.threshold[which])

    def settings(self, stakes: Stakes) -> "Settings":
        """The settings to choose from, which are these. A `Curve` has to work its own out."""
        return self

    def within(self, stakes: Stakes) -> "Settings":
        """The settings whose alarms analysts can all read."""
        return self.take(slice(self._count_within(stakes)))

    def contenders(self, stakes: Stakes) -> Indices:
        """The positions of the settings that can be cheapest.

        They are the hull's corners within capacity, and the best setting beyond it.
        """
        count = self._count_within(stakes)
        if count == len(self):
            return self.hull
        within = self.take(slice(count)).hull if count else np.empty(0, np.intp)
        return np.r_[within, self._most_precise_from[count]]

    @cached_property
    def _most_precise_from(self) -> Indices:
        """For each setting, the one no quieter whose alarms are most often real.

        Beyond capacity a fixed number of alarms is read, so that one is the cheapest there.
        """
        precision = ((1 - self.gamma) / np.maximum(self.alpha, 1e-300))[::-1]
        is_best = precision >= np.maximum.accumulate(precision)
        best = np.maximum.accumulate(np.where(is_best, np.arange(len(self)), 0))
        return len(self) - 1 - best[::-1]

    def _count_within(self, stakes: Stakes) -> int:
        return bisect_right(
            range(len(self)), False, key=lambda i: not stakes.fits(self.alpha[i], self.gamma[i])
        )

    @cached_property
    def hull(self) -> Indices:
        """The positions of the corners of the ROC's convex hull, which hold both optima.

        Provost and Fawcett 2001, https://doi.org/10.1023/A:1007601015854.
        """
        corners = [0, len(self) - 1]
        spans = [(0, len(self) - 1, self._possible_corners())]
        while spans:
            left, right, inside = spans.pop()
            run, fall = self.alpha[right] - self.alpha[left], self.gamma[left] - self.gamma[right]
            height = (self.gamma[left] - self.gamma[inside]) * run
            height -= (self.alpha[inside] - self.alpha[left]) * fall
            if (above := inside[height > 0]).size:
                peak = int(inside[height.argmax()])
                corners.append(peak)
                spans += [(left, peak, above[above < peak]), (peak, right, above[above > peak])]
        return np.unique(corners)

    def _possible_corners(self) -> Indices:
        """The positions that may be corners. Of many, only those that reach a sample's hull."""
        if len(self) < _SAMPLED_FROM:
            return np.arange(1, len(self) - 1)
        sample = self.take(np.r_[0 : len(self) - 1 : isqrt(len(self)) // 8, -1])
        edge = sample.take(sample.hull)
        reaches = self.gamma <= np.interp(self.alpha, edge.alpha, edge.gamma)
        return 1 + np.flatnonzero(reaches[1:-1])

    def max_capability(self, stakes: Stakes) -> Setting:
        """The setting with the highest C_ID; among equals the cheapest, then the quietest."""
        corners = self.take(self.hull)
        capability, cost = corners._scored(stakes)
        return corners[first_best(-capability, cost)]

    def min_cost(self, stakes: Stakes) -> Setting:
        """The cheapest setting; among equals that with the highest C_ID, then the quietest."""
        corners = self.take(self.contenders(stakes))
        capability, cost = corners._scored(stakes)
        return corners[first_best(cost, -capability)]

    def _scored(self, stakes: Stakes) -> tuple[Floats, Floats]:
        capability = formulas.cid(stakes.base_rate, self.alpha, self.gamma)
        return capability, stakes.cost(self.alpha, self.gamma)

    def least_cost(self, situations: Stakes) -> Floats:
        """For each situation, the cost of following the cheapest setting."""
        stakes, corners = situations.columns(), self.take(self.hull)
        least = stakes.read_cost(corners.alpha, corners.gamma).min(axis=1)
        fitting = stakes.fits(corners.alpha, corners.gamma).sum(axis=1)
        # Where capacity cuts a hull edge short, a point under that edge may be the cheapest.
        unlimited = stakes.follow_cost(corners.alpha, corners.gamma).min(axis=1)
        for row in np.flatnonzero(np.abs(least - unlimited) > TIE * unlimited):
            one = stakes.row(int(row))
            count = self._count_within(one)
            edge = np.arange(self.hull[max(fitting[row] - 1, 0)], count)
            edge = np.r_[edge, self._most_precise_from[min(count, len(self) - 1)]]
            least[row] = min(least[row], one.read_cost(self.alpha[edge], self.gamma[edge]).min())
        return least


def first_best(*criteria: Floats) -> int:
    """The first position that minimises each criterion in turn, ties within rounding."""
    best = np.arange(len(criteria[0]))
    for criterion in criteria:
        least = criterion[best].min()
        best = best[criterion[best] <= least + abs(least) * TIE]
    return int(best[0])
