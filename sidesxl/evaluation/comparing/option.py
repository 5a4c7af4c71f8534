"""A detector as the buyer weighs it: at its recommended setting, with its price."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sidesxl.evaluation.measuring.outcomes import Outcomes
from sidesxl.evaluation.measuring.profile import Profile
from sidesxl.evaluation.measuring.settings import Choice, Choices
from sidesxl.evaluation.measuring.stopped import (
    against_threats,
    observed_performance,
    scored_against_threats,
    stoppable_of,
)
from sidesxl.model.environment import Environment
from sidesxl.model.performance import Performance, Stoppable
from sidesxl.model.study import Study
from sidesxl.rules.costing import Costing, costed, effect_of
from sidesxl.stats.annual import Exposure
from sidesxl.stats.formulas import informedness
from sidesxl.stats.intervals import rate_high
from sidesxl.stats.optima import Floats
from sidesxl.stats.prices import Contract


@dataclass(frozen=True, eq=False)
class Option:
    """A detector at its recommended setting and with its price, as the verdict compares it."""

    profile: Profile
    choices: Choices
    study: Study
    kept: "Option | None" = None
    """The detector that stays, if this option is that one and a new one together."""

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def choice(self) -> Choice:
        return self.choices.recommended

    @property
    def outcomes(self) -> Outcomes | None:
        """What became of each attack, where its evidence shows that."""
        return self.choice.observed.outcomes if self.choice.observed else None

    @property
    def environment(self) -> Environment:
        return self.study.environment

    @property
    def contract(self) -> Contract:
        """What its own vendor is paid."""
        return self.study.contract(self.profile.detector)

    @property
    def contracts(self) -> list[Contract]:
        """What every vendor of the option is paid."""
        return [each.contract for each in (self, self.kept) if each]

    @cached_property
    def yearly_charge(self) -> float:
        """Its average prices and its share of the set-up, for one year."""
        return float(sum(each.mean_price + each.yearly_setup for each in self.contracts))

    @property
    def has_a_cost(self) -> bool:
        """Whether its test, and the study, give all that its cost needs."""
        return not (self.profile.has_one_class or self.study.is_on_detection_alone)

    @property
    def charge(self) -> float:
        """The yearly charge, or 0 where the study cannot weigh money against errors."""
        counts = self.environment.has_money and not self.study.is_on_detection_alone
        return self.yearly_charge if counts else 0.0

    @cached_property
    def _stoppable(self) -> tuple[Stoppable, list[Stoppable]]:
        return self._stoppable_at(self.choice)

    @property
    def stoppable(self) -> Stoppable:
        """What it would stop of the loss at stake, if analysts read every alert."""
        return self._stoppable[0]

    @property
    def by_threat(self) -> list[Stoppable]:
        """What it would stop of each threat's loss, if analysts read every alert."""
        return self._stoppable[1]

    @property
    def weighs_its_events(self) -> bool:
        """Whether threats put weights on the attacks among its scored events."""
        events = self.profile.events
        has_kinds = events and events.categories is not None and not self.profile.has_one_class
        return bool(self.study.threats and has_kinds)

    def _stoppable_at(self, choice: Choice) -> tuple[Stoppable, list[Stoppable]]:
        if seen := choice.observed:
            return stoppable_of(seen, self.environment), against_threats(seen, self.study)
        if self.weighs_its_events and (events := self.profile.events):
            return scored_against_threats(events, self.name, choice.threshold, self.study)
        alike = Stoppable(choice.gamma.flipped(), self.profile.independent_attacks)
        return alike, [alike] * len(self.study.threats)

    def _performance_at(self, choice: Choice) -> Performance:
        """A claim stands at face value. A test that lacks a class gives its best case."""
        clean, alpha, hidden = self.environment.exposure.clean, choice.alpha, choice.extra_misses
        if choice.observed and not self.profile.has_one_class:
            return observed_performance(choice.observed, self.environment, hidden)
        stoppable = self._stoppable_at(choice)[0]
        share = stoppable.share
        if self.profile.has_one_class:
            most, fewest = np.nan_to_num(share.high, nan=1), np.nan_to_num(alpha.low) * clean
            return Performance.certain(most, fewest)
        if not self.profile.is_measured:
            return Performance.certain(share.value, alpha.value * clean)
        corrected = max(share.value - hidden, 0)
        least = 1 - float(rate_high(1 - corrected, stoppable.trials))
        false_alarms = (rate * clean for rate in (alpha.value, alpha.low, alpha.high))
        return Performance(share.value, share.high, corrected, least, *false_alarms)

    @cached_property
    def performance(self) -> Performance:
        """Its rates, as the rules take them. On detection alone, false alarms are left out."""
        seen = self._performance_at(self.choice)
        if not self.study.is_on_detection_alone:
            return seen
        shares = seen.stoppable, seen.stoppable_high, seen.corrected, seen.corrected_low
        return Performance(*shares, 0.0, 0.0, 0.0, seen.late)

    @cached_property
    def costing(self) -> Costing:
        return costed(self.environment.exposure, self.charge, self.performance)

    @property
    def cost(self) -> float:
        return float(self.costing.cost)

    @property
    def is_worse_than_chance(self) -> bool:
        """Whether it alarms more on clean events than on attacks. Only events can show that."""
        choice = self.choice
        return not choice.observed and bool(
            informedness(choice.alpha.value, choice.gamma.value) < 0
        )

    @cached_property
    def unlimited(self) -> Performance:
        """Its rates at the setting that it would have if every alert could be read."""
        if self.choices.allowed is None and not self.choices.levels:
            return self.performance
        return self._performance_at(
            replace(self.choices.min_cost, extra_misses=self.choice.extra_misses)
        )

    @cached_property
    def _of_each_level(self) -> list[Performance]:
        hidden = self.choice.extra_misses
        levels = [observed_performance(o, self.environment, hidden) for o in self.choices.levels]
        return levels or [self.performance]

    def cost_in(self, situations: Exposure) -> Floats:
        """Its cost in other situations, with its threshold reset for each unless that is fixed."""
        exposure, fixed = self.environment.exposure, self.charge + self.costing.false_blocks
        if (allowed := self.choices.allowed) is not None:
            # Tuning moves the share stopped away from detection.
            shortfall = 1 - self.choice.gamma.value - self.performance.corrected
            least = situations.of_a_year(allowed.least_cost(situations.stakes))
            return fixed + least + shortfall * situations.at_stake
        traffic = situations.clean / exposure.clean if self.profile.is_by_event else 1
        costs = []
        for seen in self._of_each_level:
            effect = effect_of(exposure, seen, seen.corrected, seen.false_alarms)
            effect = replace(effect, false_alarms=effect.false_alarms * traffic)
            costs.append(effect.cost_in(situations, exposure.late_saves))
        return fixed + np.min(costs, axis=0)
