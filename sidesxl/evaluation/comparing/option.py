"""A detector as the buyer weighs it: at its recommended setting, with its price."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan

import numpy as np

from sidesxl.evaluation.measuring.profile import Profile
from sidesxl.evaluation.measuring.settings import Choice, Choices
from sidesxl.model.environment import Environment
from sidesxl.model.performance import Performance
from sidesxl.rules.costing import Costing, costed
from sidesxl.stats.annual import Exposure
from sidesxl.stats.intervals import rate_high
from sidesxl.stats.optima import Floats, Settings
from sidesxl.stats.prices import Contract


def performance_of(choice: Choice, profile: Profile, exposure: Exposure) -> Performance:
    """A choice's two rates and their limits, as the rules take them.

    A claim stands at face value. A test that lacks attacks or normal traffic gives its best case.
    """
    alpha, gamma, missed = choice.alpha, choice.gamma, choice.gamma.value + choice.extra_misses
    if profile.has_one_class:
        detection = 1 - np.nan_to_num(gamma.low)
        false_alarms = np.nan_to_num(alpha.low) * exposure.clean
        return Performance(*[detection] * 4, *[false_alarms] * 3)
    if not profile.is_measured:
        return Performance(*[1 - gamma.value] * 4, *[alpha.value * exposure.clean] * 3)
    most_missed = min(gamma.high + choice.extra_misses, 1)
    if choice.extra_misses and not choice.observed:
        most_missed = float(rate_high(missed, profile.independent_attacks))
    false_alarms = (rate * exposure.clean for rate in (alpha.value, alpha.low, alpha.high))
    return Performance(1 - gamma.value, 1 - gamma.low, 1 - missed, 1 - most_missed, *false_alarms)


@dataclass(frozen=True, eq=False)
class Option:
    """A detector at its recommended setting and with its price, as the verdict compares it."""

    profile: Profile
    choices: Choices
    contract: Contract
    environment: Environment

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def choice(self) -> Choice:
        return self.choices.recommended

    @cached_property
    def yearly_charge(self) -> float:
        """Its average price and its share of the set-up, for one year."""
        return float(self.contract.mean_price + self.contract.yearly_setup)

    @property
    def charge(self) -> float:
        """The yearly charge, or 0 where the study cannot weigh money against errors."""
        return self.yearly_charge if self.environment.has_money else 0.0

    @cached_property
    def performance(self) -> Performance:
        return performance_of(self.choice, self.profile, self.environment.exposure)

    @cached_property
    def costing(self) -> Costing:
        return costed(self.environment.exposure, self.charge, self.performance)

    @property
    def cost(self) -> float:
        return float(self.costing.cost)

    @property
    def is_worse_than_chance(self) -> bool:
        return (
            not isnan(self.choice.alpha.value + self.choice.gamma.value)
            and self.choice.is_worse_than_chance
        )

    @cached_property
    def unlimited(self) -> Performance:
        """Its rates at the setting that it would have if every alert could be read."""
        if self.choices.allowed is None:
            return self.performance
        cheapest = replace(self.choices.min_cost, extra_misses=self.choice.extra_misses)
        return performance_of(cheapest, self.profile, self.environment.exposure)

    def cost_in(self, situations: Exposure) -> Floats:
        """Its cost in other situations, with its threshold reset for each unless that is fixed."""
        allowed, seen, hidden = self.choices.allowed, self.performance, self.choice.extra_misses
        clean = situations.clean if self.profile.is_by_event else self.environment.exposure.clean
        if allowed is None:
            false_alarms = seen.false_alarms * (clean / self.environment.exposure.clean)
            return self.charge + situations.cost(seen.corrected, false_alarms)
        if self.profile.is_observed:
            assert isinstance(allowed, Settings)
            levels = zip(allowed.alpha, allowed.gamma, strict=True)
            costs = [
                situations.cost(max(1 - gamma - hidden, 0), alpha * clean)
                for alpha, gamma in levels
            ]
            return self.charge + np.min(costs, axis=0)
        least = situations.of_a_year(allowed.least_cost(situations.stakes))
        return self.charge + least + hidden * situations.at_stake
