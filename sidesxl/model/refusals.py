"""Why a study is refused although each value is valid by itself.

The conditions are branch-free, so Python and the workbook's cells apply the very same ones. A
message continues from the name of its key, and names other keys in braces.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Protocol

import numpy as np

from sidesxl.model.kinds import BY_EVENT, CLAIMS, FALSE_SHARE, Kind
from sidesxl.stats.annual import NEXT_TO_NONE, Assumed, mean_loss
from sidesxl.stats.formulas import Values

_SAME = 1e-9


class Given(Protocol):
    """A study as typed, by dotted key. For a key under `detector`, the detector at hand."""

    @property
    def assumed(self) -> Assumed:
        """What follows from the environment."""

    def has(self, key: str) -> Values:
        """Whether the key, or any key under it, was given. It must allow ~, & and |."""

    def number(self, key: str) -> Values:
        """Its value; 0 if it was left out, and 1 for yes. `key.0` is the first of two ends."""

    def namesakes(self) -> Values:
        """How many earlier detectors have this one's name, letter case and separators aside."""

    def earlier(self, key: str) -> Values:
        """How many earlier detectors say yes to this key."""

    def anywhere(self, key: str) -> Values:
        """Whether any detector says yes to this key."""

    def counts_the_truths_events(self) -> Values:
        """Whether `unit` names the truth's slots or flows."""


@dataclass(frozen=True)
class Refusal:
    """One reason to refuse a study: the key at fault, the message, and when it holds."""

    key: str
    message: str
    applies: Callable[[Given], Values]


def _any(given: Given, *keys: str) -> Values:
    return reduce(or_, map(given.has, keys))


def _kinds(given: Given, kinds: tuple[Kind, ...]) -> Values:
    return _any(given, *(f"detector.{kind}" for kind in kinds))


def _one_or_other(key: str, other: str) -> Refusal:
    message = f"and {{{other}}} say the same thing in two ways. Remove one of them."
    return Refusal(key, message, lambda given: given.has(key) & given.has(other))


def _needs(key: str, other: str, why: str) -> Refusal:
    return Refusal(
        key, f"needs {{{other}}}, {why}.", lambda given: given.has(key) & ~given.has(other)
    )


def _needs_days(key: str) -> Refusal:
    return Refusal(
        key, "needs {environment.events_per_day}.", lambda g: g.has(key) & ~g.assumed.has_time
    )


def _needs_years(key: str, why: str) -> Refusal:
    message = f"needs {{environment.contract_years}}, {why}."
    return Refusal(
        key, message, lambda g: (g.number(key) > 0) & ~g.has("environment.contract_years")
    )


def _given_by_threats(name: str) -> Refusal:
    key = f"environment.{name}"
    message = "cannot be given beside threats, each of which has its own. Remove it."
    return Refusal(key, message, lambda given: given.has(key) & given.has("threat"))


def _is_out_of_order(given: Given, key: str) -> Values:
    low, high = given.number(f"{key}.0"), given.number(f"{key}.1")
    return given.has(key) & ((low <= 0) | (low >= high))


def _lacks_traffic(given: Given) -> Values:
    by_year = _any(given, "environment.attacks_per_year", "threat")
    return by_year & ~given.has("environment.events_per_day")


def _has_miss(given: Given) -> Values:
    return _any(given, "environment.miss_cost", "environment.loss_range", "threat")


def _has_false_alarm(given: Given) -> Values:
    return _any(given, "environment.false_alarm_cost", "environment.analyst_hourly_cost")


def _ratio_disagrees(given: Given) -> Values:
    assumed, ratio = given.assumed, given.number("environment.cost_ratio")
    gap = abs(assumed.miss_cost - ratio * assumed.false_alarm_cost)
    return (ratio > 0) & (gap > _SAME * assumed.miss_cost)


_WITH_THREATS = {
    "attacks_per_year": ", which for threats is their total",
    "miss_cost": ", which for threats is the average over all their attacks",
}


def _range_rules(key: str, value: Callable[[Given], Values]) -> tuple[Refusal, ...]:
    def misses_the_value(given: Given) -> Values:
        low, high = (given.number(f"ranges.{key}.{end}") for end in (0, 1))
        return given.has(f"ranges.{key}") & (
            (low > value(given) * (1 + _SAME)) | (high + NEXT_TO_NONE < value(given) * (1 - _SAME))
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

OF_THE_ENVIRONMENT = (
    Refusal(
        "environment.attacks_per_year",
        "is missing. Give it, or {environment.base_rate}.",
        lambda g: ~_any(g, "environment.attacks_per_year", "environment.base_rate", "threat"),
    ),
    *map(_given_by_threats, ("attacks_per_year", "base_rate", "miss_cost", "loss_range")),
    _one_or_other("environment.base_rate", "environment.attacks_per_year"),
    _one_or_other("environment.loss_range", "environment.miss_cost"),
    _one_or_other("environment.false_alarm_cost", "environment.analyst_hourly_cost"),
    _one_or_other("environment.max_alerts_per_day", "environment.analyst_hours_per_day"),
    _needs(
        "environment.analyst_hourly_cost",
        "environment.minutes_per_alert",
        "to give the cost of a false alarm",
    ),
    _needs(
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
    Refusal(
        "environment.loss_range",
        "must be two amounts, the lower first.",
        lambda g: _is_out_of_order(g, "environment.loss_range"),
    ),
)
"""The refusals to try first. While one holds, nothing follows from the environment."""

OF_WHAT_FOLLOWS = (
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
    _needs("delivery.host", "delivery.sender", "to mail a report"),
    _needs("delivery.host", "delivery.to", "to mail a report"),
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


def _kind_count(given: Given) -> Values:
    first, *rest = (1 * given.has(f"detector.{kind}") for kind in Kind)
    return sum(rest, first)


def _adds_up(group: str) -> Refusal:
    detection, gamma = f"detector.{group}.detection", f"detector.{group}.gamma"
    return Refusal(
        gamma,
        f"and {{{detection}}} must add up to 1. Give only one of them.",
        lambda g: (
            g.has(detection)
            & g.has(gamma)
            & (abs(g.number(detection) + g.number(gamma) - 1) > _SAME)
        ),
    )


def _has_outcomes(given: Given) -> Values:
    return _any(given, "detector.trial.file", "detector.trial.outcomes")


def _count_is_missing(key: str) -> Refusal:
    return Refusal(
        key, "is missing.", lambda g: g.has("detector.trial") & ~_has_outcomes(g) & ~g.has(key)
    )


def _counted_events(given: Given) -> Values:
    tp, fn, fp, tn = (given.number(f"detector.counts.{key}") for key in ("tp", "fn", "fp", "tn"))
    return tp + fn + fp + tn


_OUTCOME_COUNTS = [f"detector.trial.{key}" for key in ("caught", "tried", "blocked", "late")]
_TRIAL_RULES = (
    _count_is_missing("detector.trial.caught"),
    _count_is_missing("detector.trial.tried"),
    Refusal(
        "detector.trial.caught",
        "and an outcome for each attack say the same thing in two ways. Remove one of them.",
        lambda g: _has_outcomes(g) & _any(g, *_OUTCOME_COUNTS),
    ),
    Refusal(
        "detector.trial.blocked",
        "and {detector.trial.late} cannot add up to more than {detector.trial.caught}.",
        lambda g: (
            g.has("detector.trial.caught")
            & (
                g.number("detector.trial.blocked") + g.number("detector.trial.late")
                > g.number("detector.trial.caught")
            )
        ),
    ),
    _needs("detector.trial.minutes", "detector.trial.file", "in which it names a column"),
    _one_or_other("detector.trial.outcomes", "detector.trial.file"),
    Refusal(
        "detector.trial.caught",
        "cannot be more than {detector.trial.tried}.",
        lambda g: (
            g.has("detector.trial.tried")
            & (g.number("detector.trial.caught") > g.number("detector.trial.tried"))
        ),
    ),
    Refusal(
        "detector.trial.false_alarms",
        "is missing. Give 0 if there were none.",
        lambda g: (
            _any(g, "detector.trial.days", "detector.trial.false_blocks")
            & ~_any(g, "detector.trial.false_alarms", "detector.trial.by_day")
        ),
    ),
    Refusal(
        "detector.trial.false_blocks",
        "are a part of the false alarms, and cannot be more than those.",
        lambda g: (
            g.number("detector.trial.false_blocks")
            > g.number("detector.trial.false_alarms") + g.number("detector.trial.by_day.sum")
        ),
    ),
    Refusal(
        "detector.trial.false_blocks",
        "needs {environment.false_block_cost}, and costs in money.",
        lambda g: (
            (g.number("detector.trial.false_blocks") > 0)
            & ~(g.has("environment.false_block_cost") & g.assumed.has_money)
        ),
    ),
    _one_or_other("detector.trial.by_day", "detector.trial.false_alarms"),
    _needs("detector.trial.false_alarms", "detector.trial.days", "to give false alarms a day"),
    Refusal(
        "detector.trial.days",
        "differs from the number of daily counts. Remove it, or give a count for each day.",
        lambda g: (
            g.has("detector.trial.days")
            & g.has("detector.trial.by_day")
            & (g.number("detector.trial.days") != g.number("detector.trial.by_day.count"))
        ),
    ),
    Refusal(
        "detector.name",
        "counts false alarms by the day. Give {environment.attacks_per_year} in place of "
        "{environment.base_rate}, or add {environment.events_per_day}.",
        lambda g: g.has("detector.trial") & ~g.assumed.has_time,
    ),
)


def _tickets_lack_a_span(given: Given) -> Values:
    by_day = given.assumed.has_time & _any(
        given, "detector.tickets.days", "detector.tickets.time", "policy"
    )
    by_event = given.has("detector.tickets.events") & _any(
        given, "environment.base_rate", "environment.events_per_day"
    )
    return given.has("detector.tickets") & ~by_day & ~by_event


OF_A_DETECTOR = (
    Refusal(
        "detector.name",
        "is repeated. Give each detector a name of its own.",
        lambda g: g.namesakes() > 0,
    ),
    Refusal(
        "detector.name",
        "has no evidence. Give the attacks that it caught in a test and its false alarms, or "
        "another kind of evidence.",
        lambda g: _kind_count(g) == 0,
    ),
    Refusal(
        "detector.name",
        "has more than one kind of evidence. Keep one.",
        lambda g: _kind_count(g) > 1,
    ),
    *_TRIAL_RULES,
    Refusal(
        "detector.tickets.days",
        "is missing, or cannot be used without {environment.attacks_per_year} or "
        "{environment.events_per_day}. With a base rate, {detector.tickets.events} will do "
        "instead. " + FALSE_SHARE,
        _tickets_lack_a_span,
    ),
    Refusal(
        "detector.rates.detection",
        "is missing. Give it, or {detector.rates.gamma}.",
        lambda g: (
            g.has("detector.rates") & ~_any(g, "detector.rates.detection", "detector.rates.gamma")
        ),
    ),
    _adds_up("rates"),
    _adds_up("claimed"),
    Refusal(
        "detector.claimed.alpha",
        "needs {environment.events_per_day} to be held against false alarms a day. Or give "
        "{detector.claimed.false_alarms_per_day}.",
        lambda g: g.has("detector.claimed.alpha") & _lacks_traffic(g),
    ),
    Refusal(
        "detector.counts.tp",
        "and the other counts are all 0, so nothing was tested.",
        lambda g: g.has("detector.counts") & (_counted_events(g) == 0),
    ),
    Refusal(
        "detector.name",
        "has figures for each event, so it needs {environment.events_per_day} to give false "
        "alarms a day.",
        lambda g: _kinds(g, BY_EVENT) & _lacks_traffic(g),
    ),
    Refusal(
        "detector.name",
        "may count other events than the slots or flows of the truth. Give "
        "{environment.events_per_day}; or, if it counts the same, set {environment.unit} to slot "
        "or flow.",
        lambda g: (
            _kinds(g, BY_EVENT)
            & g.has("truth")
            & g.has("environment.base_rate")
            & ~g.has("environment.events_per_day")
            & ~g.counts_the_truths_events()
        ),
    ),
    Refusal(
        "detector.name",
        "has alerts, so the study needs a truth: attack windows or labelled flows.",
        lambda g: g.has("detector.alerts") & ~g.has("truth"),
    ),
    Refusal(
        "detector.name",
        "says where to fetch from, so its evidence must be alerts, with the file to write.",
        lambda g: g.has("detector.fetch") & ~g.has("detector.alerts"),
    ),
    Refusal(
        "detector.threshold",
        "needs scores, points, or alerts with a severity. Remove it.",
        lambda g: (
            g.has("detector.threshold")
            & ~_any(g, "detector.scores", "detector.points", "detector.alerts.severity")
        ),
    ),
    Refusal(
        "detector.name",
        "has a claim, which needs a test to be compared with.",
        lambda g: g.has("detector.claimed") & _kinds(g, CLAIMS),
    ),
    _needs_years("detector.setup_cost", "over which it is spread"),
    _needs_years("detector.price_escalation", "over which the price rises"),
    Refusal(
        "detector.incumbent",
        "is set for a second detector. Only one can be in use.",
        lambda g: (g.number("detector.incumbent") > 0) & (g.earlier("detector.incumbent") > 0),
    ),
    Refusal(
        "detector.stays",
        "is set for a second detector. Give all that you keep as one, with their better outcome "
        "on each attack and the sum of their false alarms.",
        lambda g: (g.number("detector.stays") > 0) & (g.earlier("detector.stays") > 0),
    ),
    Refusal(
        "detector.name",
        "needs an outcome for each attack, because a detector stays. Counts cannot show which "
        "attacks a new detector adds.",
        lambda g: (
            g.anywhere("detector.stays")
            & ~(_has_outcomes(g) | _any(g, "detector.alerts", "detector.tickets"))
        ),
    ),
)
"""The refusals to try on each detector."""


def _threats_loss(given: Given) -> Values:
    low, high = (np.maximum(given.number(f"threat.loss_range.{end}"), 1e-100) for end in (0, 1))
    return given.number("threat.miss_cost") + mean_loss(low, high)


OF_A_THREAT = (
    Refusal(
        "threat.miss_cost",
        "is missing. Give it, or {threat.loss_range}.",
        lambda g: ~_any(g, "threat.miss_cost", "threat.loss_range"),
    ),
    _one_or_other("threat.loss_range", "threat.miss_cost"),
    Refusal(
        "threat.loss_range",
        "must be two amounts, the lower first.",
        lambda g: _is_out_of_order(g, "threat.loss_range"),
    ),
    Refusal(
        "threat.miss_cost",
        "must be above {environment.caught_cost}.",
        lambda g: g.number("environment.caught_cost") >= _threats_loss(g),
    ),
)
"""The refusals to try on each threat. A key under `threat` is that of the threat at hand."""
