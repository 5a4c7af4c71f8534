"""Trials, alert logs and tickets in one shape: attacks caught, and false alarms over days."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from math import nan

import numpy as np

from sidesxl.errors import InputError
from sidesxl.evaluation.measuring.outcomes import AttackList, Outcomes
from sidesxl.model.evidence import AlertTrail, Coverage, Evidence
from sidesxl.model.kinds import Trial
from sidesxl.model.log_keys import Tickets
from sidesxl.model.study import Detector, Study
from sidesxl.stats.bursts import DailyCounts, Totals, bursty_rate
from sidesxl.stats.intervals import Rate
from sidesxl.stats.luck import NO_LUCK, shows_nothing
from sidesxl.text.figures import figure

MOST_LEVELS = 40
"""The most severities that are tried as thresholds."""


@dataclass(frozen=True, eq=False)
class FalseAlarmCount:
    """False alarms, and the days or the clean events that they are spread over."""

    alarms: float
    days: float
    clean: float = nan
    """The clean events that they are a share of, where the rate is to follow the traffic."""
    by_day: DailyCounts | None = None
    coverage: Coverage | None = None
    ungrouped: float = nan
    """The alerts before repeats were grouped into one alarm."""

    @property
    def is_by_event(self) -> bool:
        return self.clean >= 0

    @cached_property
    def rate(self) -> Rate:
        """False alarms a day, or a clean event, with their limits."""
        if self.by_day:
            return bursty_rate(*self.by_day.totals())
        return bursty_rate(
            Totals(self.alarms, self.clean if self.is_by_event else self.days, self.days)
        )

    def shares_days_with(self, other: "FalseAlarmCount") -> bool:
        """Whether both were counted on the same days, and can be compared day by day."""
        starts = [count.coverage and count.coverage.first_day for count in (self, other)]
        return bool(
            self.by_day
            and other.by_day
            and starts[0] == starts[1]
            and self.is_by_event == other.is_by_event
            and self.by_day.shares_days_with(other.by_day)
        )


@dataclass(frozen=True, eq=False)
class Observed:
    """What a detector did at one setting: the attacks that it caught, and its false alarms."""

    caught: float
    tried: float
    noise: FalseAlarmCount
    outcomes: Outcomes | None = None
    threshold: float = nan

    @classmethod
    def of(cls, outcomes: Outcomes, noise: FalseAlarmCount, threshold: float = nan) -> "Observed":
        return cls(
            float(outcomes.caught.sum()), float(outcomes.counted.sum()), noise, outcomes, threshold
        )

    @cached_property
    def trials(self) -> float:
        """The independent trials that its attacks amount to."""
        return self.outcomes.trials(self.outcomes.counted) if self.outcomes else self.tried

    @cached_property
    def miss_rate(self) -> Rate:
        """The share of attacks missed, with luck taken out."""
        if self.outcomes:
            return self.outcomes.miss_rate_among(self.outcomes.counted)
        return Rate.seen((self.tried - self.caught) / (self.tried or nan), self.tried)

    @property
    def luck(self) -> Rate:
        return self.outcomes.overall_luck if self.outcomes else NO_LUCK

    @property
    def shows_nothing(self) -> bool:
        """Whether luck is so high that the test proves nothing."""
        return bool(self.tried) and shows_nothing(self.luck, self.trials)


def observed_trial(name: str, trial: Trial, evidence: Evidence, study: Study) -> Observed:
    """What a trial showed, from each attack's outcome if it has them, or else its counts."""
    noise = FalseAlarmCount(trial.false_alarms or 0.0, trial.days or nan)
    if trial.by_day:
        counts = np.array(trial.by_day)
        noise = FalseAlarmCount(
            counts.sum(), len(counts), by_day=DailyCounts(counts, np.ones(len(counts)))
        )
    if card := evidence.scorecards.get(name):
        return Observed.of(Outcomes.recorded(card, bool(study.environment.attacks_per_year)), noise)
    return Observed(trial.caught or 0.0, trial.tried or 0.0, noise)


def clean_events(tickets: Tickets, true_positives: int, false_alarms: int) -> float:
    """The events that were no attack. Raises InputError if tickets outnumber the events."""
    assert tickets.events
    if tickets.events < true_positives + false_alarms:
        raise InputError(
            f"{tickets.file}: has more tickets than the {figure(tickets.events)} events that were "
            "judged."
        )
    return tickets.events - true_positives


def observed_tickets(name: str, tickets: Tickets, evidence: Evidence, study: Study) -> Observed:
    """What tickets and their attack test showed.

    With `events` and `events_per_day`, the false alarms are scaled to that traffic.
    """
    tally, traffic = evidence.tickets[name], study.environment.events_per_day
    in_period = study.period and (study.period[1] - study.period[0]) / timedelta(1)
    noise = FalseAlarmCount(tally.false_alarms, tickets.days or in_period or nan)
    if dated := evidence.ticket_days.get(name):
        covered = dated.coverage.days
        untriaged = 0 if dated.not_closed is None else dated.not_closed
        noise = FalseAlarmCount(
            tally.false_alarms,
            covered.sum(),
            nan,
            DailyCounts(dated.false_alarms + untriaged, covered),
            dated.coverage,
        )
    if tickets.events and traffic:
        clean = clean_events(tickets, tally.true_positive, tally.false_alarms)
        by_day = noise.by_day and DailyCounts(
            noise.by_day.counts, noise.by_day.exposure * clean / noise.days
        )
        noise = replace(
            noise,
            clean=clean,
            by_day=by_day,
            days=noise.days if noise.days > 0 else tickets.events / traffic,
        )
    if card := evidence.scorecards.get(name):
        return Observed.of(Outcomes.recorded(card, bool(study.environment.attacks_per_year)), noise)
    return Observed(tickets.attacks_caught, tickets.attacks_caught + tickets.attacks_missed, noise)


def observed_log(
    detector: Detector, trail: AlertTrail, study: Study
) -> tuple[list[Observed], Observed | None]:
    """What a log showed at each severity, quietest first, and at the setting in use if any."""
    assert detector.alerts
    environment = study.environment
    test = AttackList.of(trail.attacks, bool(environment.attacks_per_year))
    # Under a base rate an event is a flow, so false alarms follow the number of flows.
    flows = trail.clean_flows if environment.base_rate else None

    def at(threshold: float) -> Observed:
        false, days = trail.false_alarms, trail.coverage.days
        counts = false.score >= threshold
        by_day = np.bincount(false.day[counts], false.alarms[counts], len(days)).astype(float)
        daily = DailyCounts(by_day, days if flows is None else flows)
        clean = nan if flows is None else flows.sum()
        noise = FalseAlarmCount(
            by_day.sum(), days.sum(), clean, daily, trail.coverage, false.alerts[counts].sum()
        )
        return Observed.of(Outcomes.logged(trail, test, threshold), noise, threshold)

    if not detector.alerts.severity:
        return [], at(1.0)
    levels = np.unique(trail.sightings.score)[::-1]
    if len(levels) > MOST_LEVELS:
        levels = levels[np.linspace(0, len(levels) - 1, MOST_LEVELS).round().astype(int)]
    offered = [at(level) for level in levels.tolist()]
    if detector.threshold is not None:
        return offered, at(detector.threshold if detector.higher_is_attack else -detector.threshold)
    # A log that caught nothing has no level to prefer, so every alert counts.
    return offered, None if offered else at(float(trail.false_alarms.score.min(initial=1.0)))
