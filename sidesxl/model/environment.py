"""What a study assumes about attacks, money and analysts."""

from collections.abc import Sequence
from functools import lru_cache
from math import nan
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from sidesxl.model.fields import (
    Amount,
    BaseRate,
    Name,
    Positive,
    Rate,
    StudySection,
    Symbol,
    Words,
    ask,
)
from sidesxl.stats.annual import (
    LATE_SAVES,
    NO_LIMIT,
    Assumed,
    Driver,
    Exposure,
    loss_sigma,
    mean_loss,
)
from sidesxl.stats.optima import Stakes


def _two_ends(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("must be two numbers, the lower first, written as [low, high].")
    return value


Span = Annotated[tuple[Positive, Positive], BeforeValidator(_two_ends)]


MAX_THREATS = 8


class Threat(StudySection):
    """One `[[threat]]`: a kind of attack with its own frequency and loss."""

    name: Name = ask("Threat", "What you fear, such as ransomware.", ...)
    attacks_per_year: Positive = ask(
        "Its attacks a year", "How many reach the detector in a year, such as 0.1.", ...
    )
    miss_cost: Positive | None = ask("Its cost if missed", "What one costs on average.")
    loss_range: Span | None = ask(
        "Range of its cost", "In place of one cost: nine in ten cost between these two amounts."
    )
    tests: Words = ask(
        "Tests that stand for it", "The kinds of test attack. Default: the threat's name.", ()
    )

    @property
    def miss(self) -> float:
        """What one of its attacks costs on average, if it is missed."""
        return float(mean_loss(*self.loss_range)) if self.loss_range else self.miss_cost or 0.0

    @property
    def sigma(self) -> float:
        """The spread of that cost on a log scale."""
        return float(loss_sigma(*self.loss_range)) if self.loss_range else 0.0

    @property
    def kinds(self) -> tuple[str, ...]:
        """The categories of the tests that stand for it."""
        return self.tests or (self.name,)


class Environment(StudySection):
    """The `[environment]` of a study. Most figures can be given in two ways."""

    attacks_per_year: Positive | None = ask(
        "Attacks a year",
        "How many serious attacks reach the detector in a year, caught or not, such as 2.",
    )
    miss_cost: Positive | None = ask(
        "Cost of a missed attack",
        "What one attack costs on average when nobody catches it, such as 2,600,000.",
    )
    loss_range: Span | None = ask(
        "Range of a missed attack's cost",
        "In place of one cost: nine in ten missed attacks cost between these two amounts.",
    )
    caught_cost: Amount = ask(
        "Cost of a caught attack", "What an attack costs even when it is caught. Default: 0.", 0.0
    )
    in_time_minutes: Positive = ask(
        "Minutes until an alert is late",
        "An attack's first alert is late if it comes after this. Default: 60.",
        60.0,
    )
    late_saves: Rate = ask(
        "Share that a late catch saves",
        "The share of an attack's loss that a late alert still saves. Default: 20%.",
        LATE_SAVES,
    )
    false_block_cost: Amount | None = ask(
        "Cost of a false block", "What it costs to block something harmless, such as 2,000."
    )
    minutes_per_alert: Positive | None = ask(
        "Minutes an alert", "How long an analyst spends on one alert, such as 15."
    )
    analyst_hourly_cost: Positive | None = ask(
        "Cost of an analyst's hour", "Pay and overheads for one hour, such as 70."
    )
    analyst_hours_per_day: Positive | None = ask(
        "Analyst hours a day",
        "The hours that the whole team can spend on alerts each day, such as 32.",
    )
    contract_years: Positive | None = ask(
        "Contract years", "Set-up costs are spread over these years."
    )
    discount_rate: Rate = ask(
        "Discount rate", "Gives the present value of the prices, such as 5%. Default: 0.", 0.0
    )
    currency: Symbol = ask("Currency", "A symbol or code, such as € or USD.", "")
    base_rate: BaseRate | None = ask(
        "Base rate",
        "In place of attacks a year: the share of events in production that are attacks. It is "
        "not the share in a test.",
    )
    events_per_day: Positive | None = ask(
        "Events a day", "How many sessions, flows or log lines a detector judges each day."
    )
    unit: Name | None = ask(
        "Name of an event", "What one event is, such as a session. The report prints it."
    )
    cost_ratio: Positive | None = ask(
        "Cost ratio", "In place of money: how many false alarms cost as much as one missed attack."
    )
    false_alarm_cost: Positive | None = ask(
        "Cost of a false alarm", "In place of the analyst's minutes and hourly cost."
    )
    max_alerts_per_day: Positive | None = ask(
        "Most alerts a day",
        "In place of analyst hours: how many alerts the team can read each day.",
    )
    partial_auc_alpha: BaseRate = ask(
        "Partial AUC limit",
        "The largest false-positive rate that the partial AUC covers. Default: 1%.",
        0.01,
    )

    def facing(self, threats: Sequence[Threat]) -> "Environment":
        """The environment with the threats' total attacks a year, and their mean loss."""
        if not threats:
            return self
        attacks = sum(threat.attacks_per_year for threat in threats)
        miss = sum(threat.attacks_per_year * threat.miss for threat in threats) / attacks
        return self.model_copy(update={"attacks_per_year": attacks, "miss_cost": miss})

    def number(self, key: str) -> float:
        """A key's value as typed, or 0 if it was left out. `loss_range.0` is the low end."""
        name, _, end = key.partition(".")
        value = getattr(self, name)
        return (value[int(end)] if value and end else value) or 0.0

    @property
    def assumed(self) -> Assumed:
        """What follows from the keys, whichever way each figure was given."""
        return _assumed(self)

    @property
    def exposure(self) -> Exposure:
        return self.assumed.exposure

    @property
    def stakes(self) -> Stakes:
        return self.assumed.stakes

    @property
    def has_money(self) -> bool:
        """Whether options are compared in money a year, rather than in an event's expected cost."""
        return bool(self.assumed.has_money)

    @property
    def has_time(self) -> bool:
        """Whether anything can be said of a day or a year."""
        return bool(self.assumed.has_time)

    def a_day(self, count: float) -> float:
        """A count that comes from the exposure, or NaN where the study has no days."""
        return float(count) if self.has_time else nan

    def in_money(self, cost: float) -> float:
        """A cost that comes from the exposure, or NaN where that is not money."""
        return float(cost) if self.has_money else nan

    def value_of(self, key: str) -> float:
        """An input's value, whether it was given or follows from the others; NaN if neither."""
        assumed, capacity = self.assumed, self.exposure.capacity
        derived = {
            "attacks_per_year": self.a_day(assumed.exposure.attacks),
            "base_rate": assumed.stakes.base_rate,
            "cost_ratio": assumed.gross_cost_ratio,
            "miss_cost": assumed.miss_cost,
            "late_saves": assumed.exposure.late_saves,
            "false_alarm_cost": assumed.false_alarm_cost,
            "max_alerts_per_day": capacity if capacity < NO_LIMIT else nan,
        }
        return float(getattr(self, key) or derived.get(key) or nan)

    def derived(self) -> dict[str, float]:
        """The main figures that were given or follow from the others."""
        keys = (
            "attacks_per_year",
            "base_rate",
            "miss_cost",
            "false_alarm_cost",
            "max_alerts_per_day",
        )
        return {key: value for key in keys if (value := self.value_of(key)) > 0}


@lru_cache(maxsize=32)
def _assumed(environment: Environment) -> Assumed:
    return Assumed.of(environment.number, lambda _, value: np.asarray(value)[()])


class Ranges(StudySection):
    """The lowest and highest believable values. A clear verdict holds throughout them."""

    attacks_per_year: Span | None = None
    base_rate: Annotated[tuple[BaseRate, BaseRate], BeforeValidator(_two_ends)] | None = None
    miss_cost: Span | None = None
    cost_ratio: Span | None = None
    false_alarm_cost: Span | None = None
    analyst_hourly_cost: Span | None = None
    events_per_day: Span | None = None
    late_saves: Annotated[tuple[Rate, Rate], BeforeValidator(_two_ends)] | None = None


DRIVERS = {
    "attacks_per_year": Driver.ATTACKS,
    "base_rate": Driver.ATTACKS,
    "miss_cost": Driver.MISS,
    "cost_ratio": Driver.MISS,
    "false_alarm_cost": Driver.FALSE_ALARM,
    "analyst_hourly_cost": Driver.FALSE_ALARM,
    "events_per_day": Driver.TRAFFIC,
    "late_saves": Driver.LATE_SAVES,
}
"""The assumption that each key of `[ranges]` moves."""
