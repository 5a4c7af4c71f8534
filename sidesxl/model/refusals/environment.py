"""The refusals of what a study assumes: its environment, threats and ranges."""

from collections.abc import Callable

import numpy as np

from sidesxl.model.refusals import SAME, Given, Refusal, has_any, needs, one_or_other
from sidesxl.stats.annual import NEXT_TO_NONE, mean_loss
from sidesxl.stats.formulas import Values


def _needs_days(key: str) -> Refusal[Given]:
    return Refusal(
        key, "needs {environment.events_per_day}.", lambda g: g.has(key) & ~g.assumed.has_time
    )


def _given_by_threats(name: str) -> Refusal[Given]:
    key = f"environment.{name}"
    message = "cannot be given beside threats, each of which has its own. Remove it."
    return Refusal(key, message, lambda given: given.has(key) & given.has("threat"))


def _out_of_order(key: str) -> Refusal[Given]:
    def applies(given: Given) -> Values:
        low, high = given.number(f"{key}.0"), given.number(f"{key}.1")
        return given.has(key) & ((low <= 0) | (low >= high))

    return Refusal(key, "must be two amounts, the lower first.", applies)


def _has_miss(given: Given) -> Values:
    return has_any(given, "environment.miss_cost", "environment.loss_range", "threat")


def _has_false_alarm(given: Given) -> Values:
    return has_any(given, "environment.false_alarm_cost", "environment.analyst_hourly_cost")


def _ratio_disagrees(given: Given) -> Values:
    assumed, ratio = given.assumed, given.number("environment.cost_ratio")
    gap = abs(assumed.miss_cost - ratio * assumed.false_alarm_cost)
    return (ratio > 0) & (gap > SAME * assumed.miss_cost)


_WITH_THREATS = {
    "attacks_per_year": ", which for threats is their total",
    "miss_cost": ", which for threats is the average over all their attacks",
}


def _range_rules(key: str, value: Callable[[Given], Values]) -> tuple[Refusal[Given], ...]:
    def misses_the_value(given: Given) -> Values:
        low, high = (given.number(f"ranges.{key}.{end}") for end in (0, 1))
        return given.has(f"ranges.{key}") & (
            (low > value(given) * (1 + SAME)) | (high + NEXT_TO_NONE < value(given) * (1 - SAME))
        )

    return (
        Refusal(
            f"ranges.{key}",
            "has a range but no value.",
            lambda g: g.has(f"ranges.{key}") & (value(g) <= 0),
        ),
        Refusal(
            f"ranges.{key}",
            "has a range that must run from low to high and include the study's own value"
            f"{_WITH_THREATS.get(key, '')}.",
            misses_the_value,
        ),
    )


RANGED: dict[str, Callable[[Given], Values]] = {
    "attacks_per_year": lambda g: g.assumed.exposure.attacks * g.assumed.has_time,
    "base_rate": lambda g: g.number("environment.base_rate"),
    "miss_cost": lambda g: g.assumed.miss_cost,
    "cost_ratio": lambda g: g.assumed.gross_cost_ratio,
    "false_alarm_cost": lambda g: g.assumed.false_alarm_cost,
    "analyst_hourly_cost": lambda g: g.number("environment.analyst_hourly_cost"),
    "events_per_day": lambda g: g.number("environment.events_per_day"),
    "late_saves": lambda g: g.assumed.exposure.late_saves,
}
"""The study's own value of each key that may have a range; 0 if it has none."""

OF_THE_ENVIRONMENT: tuple[Refusal[Given], ...] = (
    Refusal(
        "environment.attacks_per_year",
        "is missing. Give it, or {environment.base_rate}.",
        lambda g: ~has_any(g, "environment.attacks_per_year", "environment.base_rate", "threat"),
    ),
    *map(_given_by_threats, ("attacks_per_year", "base_rate", "miss_cost", "loss_range")),
    one_or_other("environment.base_rate", "environment.attacks_per_year"),
    one_or_other("environment.loss_range", "environment.miss_cost"),
    one_or_other("environment.false_alarm_cost", "environment.analyst_hourly_cost"),
    one_or_other("environment.max_alerts_per_day", "environment.analyst_hours_per_day"),
    needs(
        "environment.analyst_hourly_cost",
        "environment.minutes_per_alert",
        "to give the cost of a false alarm",
    ),
    needs(
        "environment.analyst_hours_per_day",
        "environment.minutes_per_alert",
        "to give the alerts that the team can read",
    ),
    Refusal(
        "environment.miss_cost",
        "is missing. Give it, or {environment.loss_range}, or {environment.cost_ratio}.",
        lambda g: ~_has_miss(g) & ~g.has("environment.cost_ratio"),
    ),
    Refusal(
        "environment.analyst_hourly_cost",
        "is missing. Give it with {environment.minutes_per_alert}, or give "
        "{environment.false_alarm_cost} or {environment.cost_ratio}.",
        lambda g: ~_has_false_alarm(g) & ~g.has("environment.cost_ratio"),
    ),
    _out_of_order("environment.loss_range"),
)
"""The refusals to try first. While one holds, nothing follows from the environment."""

OF_WHAT_FOLLOWS: tuple[Refusal[Given], ...] = (
    Refusal(
        "environment.cost_ratio",
        "disagrees with the costs of a miss and of a false alarm. Remove one of the three.",
        _ratio_disagrees,
    ),
    Refusal(
        "environment.caught_cost",
        "needs the cost of a missed attack in money, and must be below it.",
        lambda g: (
            (g.number("environment.caught_cost") > 0)
            & (g.number("environment.caught_cost") >= g.assumed.miss_cost)
        ),
    ),
    Refusal(
        "environment.attacks_per_year",
        "must be fewer than the events in a year.",
        lambda g: g.assumed.stakes.base_rate >= 1,
    ),
    needs("delivery.host", "delivery.sender", "to mail a report"),
    needs("delivery.host", "delivery.to", "to mail a report"),
    Refusal(
        "delivery.host",
        "is missing. Give it to mail each report, or give only {delivery.webhook}.",
        lambda g: (
            g.has("delivery")
            & ~g.has("delivery.host")
            & (g.has("delivery.to") | ~g.has("delivery.webhook"))
        ),
    ),
    _needs_days("environment.max_alerts_per_day"),
    _needs_days("environment.analyst_hours_per_day"),
    _needs_days("policy.max_false_alarms_per_day"),
    Refusal(
        "policy.max_annual_cost",
        "needs costs in money, and {environment.attacks_per_year} or {environment.events_per_day}.",
        lambda g: g.has("policy.max_annual_cost") & ~g.assumed.has_money,
    ),
    *(refusal for key, value in RANGED.items() for refusal in _range_rules(key, value)),
)
"""The refusals of figures that are derived from the environment."""


def _threats_loss(given: Given) -> Values:
    low, high = (np.maximum(given.number(f"threat.loss_range.{end}"), 1e-100) for end in (0, 1))
    return given.number("threat.miss_cost") + mean_loss(low, high)


OF_A_THREAT: tuple[Refusal[Given], ...] = (
    Refusal(
        "threat.miss_cost",
        "is missing. Give it, or {threat.loss_range}.",
        lambda g: ~has_any(g, "threat.miss_cost", "threat.loss_range"),
    ),
    one_or_other("threat.loss_range", "threat.miss_cost"),
    _out_of_order("threat.loss_range"),
    Refusal(
        "threat.miss_cost",
        "must be above {environment.caught_cost}.",
        lambda g: g.number("environment.caught_cost") >= _threats_loss(g),
    ),
)
"""The refusals to try on each threat. A key under `threat` is that of the threat at hand."""
