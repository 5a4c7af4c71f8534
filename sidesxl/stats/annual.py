"""The cost of a year, from the share of the loss that is stopped, and false alarms a day.

This is the expected cost of Imoize et al. 2018 (eq. 16, https://doi.org/10.4236/cn.2018.104017)
times the events in a year, in which their number cancels. Everything here is branch-free.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto

import numpy as np

from sidesxl.stats.formulas import DAYS_A_YEAR, Step, Values, inline
from sidesxl.stats.optima import Stakes

SECONDS_A_DAY = 86_400
NO_LIMIT = 1e18
"""A capacity that no detector reaches. A workbook has no infinity."""
NEXT_TO_NONE = 1e-15
"""Stands for a share of 0 where a range must be a multiple of it."""
LATE_SAVES = 0.2
"""The share of an attack's loss that a late alert saves, unless the user says otherwise."""
Z_OF_95_PERCENT = 1.6448536269514722
_TINY = 1e-100


class Driver(StrEnum):
    """The assumptions that a range or a what-if can move."""

    ATTACKS = auto()
    MISS = auto()
    FALSE_ALARM = auto()
    TRAFFIC = auto()
    LATE_SAVES = auto()


def loss_sigma(low: Values, high: Values) -> Values:
    """The log-scale spread of the lognormal cost with these 5th and 95th percentiles."""
    return np.log(high / low) / (2 * Z_OF_95_PERCENT)


def mean_loss(low: Values, high: Values) -> Values:
    """The mean of the lognormal cost with these 5th and 95th percentiles."""
    return np.sqrt(low * high) * np.exp(loss_sigma(low, high) ** 2 / 2)


@dataclass(frozen=True)
class Parts:
    """What a year costs before any price."""

    false_alarms: Values
    missed: Values
    caught: Values

    @property
    def total(self) -> Values:
        return self.false_alarms + self.missed + self.caught


@dataclass(frozen=True)
class Exposure:
    """What a year puts at stake. The fields may be arrays, to price many situations at once.

    Costs are in money where the study has it. Otherwise they are scaled so that a year costs the
    paper's expected cost of one event.
    """

    attacks: Values
    """Attacks a year. `miss`, `caught` and `false_alarm` are what one of each costs."""
    miss: Values
    caught: Values
    false_alarm: Values
    capacity: Values = NO_LIMIT
    """The alerts that analysts can read in a day."""
    events: Values = SECONDS_A_DAY
    """Events a day. Only evidence that counts events needs it."""
    has_base_rate: Values = False
    """Whether attacks are a share of the events, so that checking every event catches them all."""
    false_block: Values = 0.0
    """What it costs to block something harmless, on top of the false alarm."""
    late_saves: Values = 0.0
    """The share of an attack's loss that a late alert still saves."""

    @property
    def clean(self) -> Values:
        """Events a day that are no attack."""
        return self.events - self.attacks / DAYS_A_YEAR

    def alerts(self, alerted: Values, false_alarms: Values) -> Values:
        """Alerts a day. An attack that is alerted is one alert, and one that is blocked is none."""
        return false_alarms + alerted * self.attacks / DAYS_A_YEAR

    def share_read(self, alerted: Values, false_alarms: Values) -> Values:
        """The share of the alerts that analysts read, which is below 1 beyond their capacity."""
        return self.capacity / np.maximum(self.alerts(alerted, false_alarms), self.capacity)

    def parts(self, stopped: Values, false_alarms_read: Values) -> Parts:
        """What a year costs, given the share of the loss that is stopped."""
        return Parts(
            DAYS_A_YEAR * false_alarms_read * self.false_alarm,
            self.attacks * (1 - stopped) * self.miss,
            self.attacks * stopped * self.caught,
        )

    def cost(self, alerted: Values, false_alarms: Values) -> Values:
        """What a year costs before any price, with a detector that alerts and never blocks."""
        read = self.share_read(alerted, false_alarms)
        return self.parts(read * alerted, read * false_alarms).total

    @property
    def at_stake(self) -> Values:
        """What catching every attack would save."""
        return self.attacks * (self.miss - self.caught)

    @property
    def can_check_all(self) -> Values:
        """Whether analysts could catch every attack with no detector, by checking every event."""
        return self.has_base_rate & (self.capacity >= self.events)

    @property
    def checks_all(self) -> Values:
        """Whether, with no detector, checking every event is cheaper than checking none."""
        return self.can_check_all & (DAYS_A_YEAR * self.clean * self.false_alarm < self.at_stake)

    @property
    def blind_cost(self) -> Values:
        """What a year costs with no detector."""
        checked = self.parts(1, self.clean).total
        return np.where(self.checks_all, checked, self.attacks * self.miss)

    @property
    def stakes(self) -> Stakes:
        """The same situation in the paper's terms."""
        return Stakes(
            self.attacks / (DAYS_A_YEAR * self.events),
            (self.miss - self.caught) / self.false_alarm,
            np.minimum(self.capacity / self.events, 1),
            self.has_base_rate,
        )

    def of_a_year(self, expected_cost: Values) -> Values:
        """The paper's expected cost of an event, as the cost of a year."""
        return (
            expected_cost * self.false_alarm * DAYS_A_YEAR * self.events
            + self.attacks * self.caught
        )

    def of_an_event(self, cost: Values) -> Values:
        """The cost of a year, as the paper's expected cost of an event."""
        return (cost - self.attacks * self.caught) / (self.false_alarm * DAYS_A_YEAR * self.events)

    def unlimited(self) -> "Exposure":
        """The same situation with analysts enough for every alert."""
        return replace(self, capacity=NO_LIMIT)

    def scaled(self, factors: Mapping[Driver, Values]) -> "Exposure":
        """The same situation with some assumptions multiplied by their factors.

        Under a base rate, more traffic brings more attacks.
        """
        attacks, miss, false_alarm, traffic, late = (factors.get(each, 1.0) for each in Driver)
        return replace(
            self,
            attacks=self.attacks * attacks * np.where(self.has_base_rate, traffic, 1),
            miss=self.miss * miss,
            caught=np.minimum(self.caught, self.miss * miss * (1 - 1e-9)),
            false_alarm=self.false_alarm * false_alarm,
            events=self.events * traffic,
            late_saves=self.late_saves * late,
        )


@dataclass(frozen=True)
class Assumed:
    """What follows from an environment, whichever way each figure was given."""

    exposure: Exposure
    stakes: Stakes
    miss_cost: Values
    """In money, like `false_alarm_cost`. Both are 0 if the study gives only a cost ratio."""
    false_alarm_cost: Values
    gross_cost_ratio: Values
    """A miss in false alarms, before taking off what a caught attack costs."""
    has_time: Values
    has_money: Values

    @classmethod
    def of(cls, number: Callable[[str], Values], step: Step = inline) -> "Assumed":
        """Derive it from `number`, which gives an environment key's value, or 0 if left out."""

        def either(first: Values, second: Values) -> Values:
            return np.where(first > 0, first, second)

        minutes, ratio = number("minutes_per_alert"), number("cost_ratio")
        low, high = (np.maximum(number(f"loss_range.{end}"), _TINY) for end in (0, 1))
        of_range = step("Mean of the range of losses", mean_loss(low, high) * (low > _TINY))
        typed_miss = step("Cost of a miss, as given", number("miss_cost") + of_range)
        by_analyst = minutes / 60 * number("analyst_hourly_cost")
        typed_alarm = step(
            "Cost of a false alarm, as given", number("false_alarm_cost") + by_analyst
        )
        miss = step("Cost of a miss", either(typed_miss, ratio * typed_alarm))
        alarm = step(
            "Cost of a false alarm", either(typed_alarm, typed_miss / np.maximum(ratio, _TINY))
        )
        caught = number("caught_cost")
        in_money = step("Cost ratio, from the costs", (miss - caught) / np.maximum(alarm, _TINY))
        net_ratio = step("Cost ratio", np.where((ratio > 0) & (caught == 0), ratio, in_money))

        typed_attacks, base_rate = number("attacks_per_year"), number("base_rate")
        has_time = step(
            "The study has days and years", typed_attacks + number("events_per_day") > 0
        )
        has_money = step("Costs are in money a year", has_time & (alarm > 0))
        # With no traffic given, a year of one event gives the paper's cost of an event.
        usual_events = step(
            "Events a day, if not given", np.where(has_time, SECONDS_A_DAY, 1 / DAYS_A_YEAR)
        )
        events = step("Events a day", either(number("events_per_day"), usual_events))
        attacks = step("Attacks a year", either(typed_attacks, base_rate * DAYS_A_YEAR * events))
        by_hours = number("analyst_hours_per_day") * 60 / np.maximum(minutes, _TINY)
        typed_capacity = step("Alerts a day, as limited", number("max_alerts_per_day") + by_hours)
        capacity = step("Most alerts a day", either(typed_capacity, NO_LIMIT))
        unit = step(
            "A false alarm, as compared", np.where(has_money, alarm, 1 / (DAYS_A_YEAR * events))
        )
        exposure = Exposure(
            attacks,
            step("A miss, as compared", np.where(has_money, miss, net_ratio * unit)),
            step("A caught attack, as compared", np.where(has_money, caught, 0)),
            unit,
            capacity,
            events,
            step("Attacks are a share of the events", base_rate > 0),
            step("A false block, as compared", number("false_block_cost") * has_money),
            step("Share that a late catch saves", np.maximum(number("late_saves"), NEXT_TO_NONE)),
        )
        stakes = Stakes(
            step("Base rate", either(base_rate, attacks / (DAYS_A_YEAR * events))),
            net_ratio,
            step("Share of events that may alarm", np.minimum(capacity / events, 1)),
            exposure.has_base_rate,
        )
        gross = step("Cost ratio, gross", either(ratio, miss / np.maximum(alarm, _TINY)))
        return cls(exposure, stakes, miss, alarm, gross, has_time, has_money)
