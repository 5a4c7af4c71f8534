"""Trials, alert logs and tickets in one shape: attacks caught, and false alarms over days."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from math import isnan, nan

import numpy as np

from sidesxl.errors import InputError
from sidesxl.evaluation.measuring.outcomes import AttackList, Outcomes
from sidesxl.model.evidence import AlertTrail, Coverage, Evidence
from sidesxl.model.kinds import Trial
from sidesxl.model.log_keys import Tickets
from sidesxl.model.outcomes import Ending
from sidesxl.model.study import Detector, Study
from sidesxl.stats.bursts import DailyCounts, Totals, bursty_rate, unseen_share
from sidesxl.stats.intervals import Rate
from sidesxl.stats.luck import NO_LUCK, shows_nothing
from sidesxl.text.figures import figure

MOST_LEVELS = 40
"""The most severities that are tried as thresholds."""
_LEAST_SCORE = -1e300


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
    blocks: float = nan
    """The alarms that also blocked something harmless. NaN if nobody counted them."""
    unseen: float = 0.0
    """The share of a week that the count may have left out."""
    parts: tuple["FalseAlarmCount", ...] = ()
    """Of a sum of two detectors' counts on different days: the two counts."""
    unjudged_blocks: int = 0
    """The alarms that blocked something which may or may not have been harmless."""

    @property
    def is_by_event(self) -> bool:
        return self.clean >= 0

    @cached_property
    def rate(self) -> Rate:
        """False alarms a day, or a clean event, with their limits."""
        if self.parts:
            return self.parts[0].rate.plus(self.parts[1].rate)
        if self.by_day:
            return bursty_rate(*self.by_day.totals())
        exposure = self.clean if self.is_by_event else self.days
        return bursty_rate(Totals(self.alarms, exposure, self.days, unseen=self.unseen))

    @cached_property
    def block_rate(self) -> Rate:
        """False blocks a day, with their limits. They are 0 if nobody counted them."""
        if self.parts:
            return self.parts[0].block_rate.plus(self.parts[1].block_rate)
        if not (self.blocks >= 0 and self.days > 0):
            return Rate(0.0, 0.0, 0.0)
        return bursty_rate(Totals(self.blocks, self.days, self.days))

    def plus(self, other: "FalseAlarmCount") -> "FalseAlarmCount":
        """The false alarms of two detectors that run together."""
        if other.by_day and not self.by_day:
            return other.plus(self)
        blocks = float(np.fmax(self.blocks, np.fmax(other.blocks, self.blocks + other.blocks)))
        if self.by_day and other.by_day and self.shares_days_with(other):
            by_day = replace(self.by_day, counts=self.by_day.counts + other.by_day.counts)
            return replace(self, alarms=self.alarms + other.alarms, by_day=by_day, blocks=blocks)
        # On days that it did not count, the other is taken to raise its average.
        added, exposure = other.rate.value, self.clean if self.is_by_event else self.days
        daily = self.by_day and replace(
            self.by_day, counts=self.by_day.counts + added * self.by_day.exposure
        )
        alarms = self.alarms + added * exposure
        return replace(self, alarms=alarms, by_day=daily, blocks=blocks, parts=(self, other))

    def shares_days_with(self, other: "FalseAlarmCount") -> bool:
        """Whether both were counted on the same days, and can be compared day by day."""
        starts = [count.coverage and count.coverage.first_day for count in (self, other)]
        return bool(
            self.by_day
            and other.by_day
            and starts[0] == starts[1]
            and not (self.parts or other.parts)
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
    blocked: float = 0
    """How many of those caught it blocked. `late` is how many it alerted on late."""
    late: float = 0

    @classmethod
    def of(cls, outcomes: Outcomes, noise: FalseAlarmCount, threshold: float = nan) -> "Observed":
        """The counts that follow from each attack's outcome."""
        _, late, alerted, blocked = np.bincount(outcomes.endings, minlength=len(Ending)).tolist()
        tried = float(outcomes.counted.sum())
        return cls(
            float(late + alerted + blocked), tried, noise, outcomes, threshold, blocked, late
        )

    def beside(self, other: "Observed") -> "Observed | None":
        """It and another detector run together. None unless they met the same attacks."""
        a, b = self.outcomes, other.outcomes
        if not (a and b and a.shares_attacks_with(b)):
            return None
        if self.noise.is_by_event != other.noise.is_by_event:
            return None
        return Observed.of(a.beside(b), self.noise.plus(other.noise), self.threshold)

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

    @cached_property
    def luck(self) -> Rate:
        """The chance that a false alarm would have passed for a catch."""
        outcomes = self.outcomes
        return outcomes.luck_among(outcomes.counted.astype(float)) if outcomes else NO_LUCK

    @property
    def shows_nothing(self) -> bool:
        """Whether luck is so high that the test proves nothing."""
        return bool(self.tried) and shows_nothing(self.luck, self.trials)


def observed_trial(name: str, trial: Trial, evidence: Evidence, study: Study) -> Observed:
    """What a trial showed, from each attack's outcome if it has them, or else its counts."""
    counts = np.array(trial.by_day)
    days = len(counts) or trial.days or nan
    unseen = float(unseen_share(days))
    noise = FalseAlarmCount(
        counts.sum() + (trial.false_alarms or 0.0) if trial.counts_false_alarms else nan,
        days,
        by_day=DailyCounts(counts, np.ones(len(counts)), unseen) if trial.by_day else None,
        blocks=nan if trial.false_blocks is None else trial.false_blocks,
        unseen=unseen,
    )
    if card := evidence.scorecards.get(name):
        return Observed.of(Outcomes.recorded(card, study), noise)
    caught, tried, blocked, late = (
        n or 0.0 for n in (trial.caught, trial.tried, trial.blocked, trial.late)
    )
    return Observed(caught, tried, noise, blocked=blocked, late=late)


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
        noise = FalseAlarmCount(
            tally.false_alarms,
            covered.sum(),
            nan,
            DailyCounts(dated.false_alarms + dated.not_closed, covered),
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
        return Observed.of(Outcomes.recorded(card, study), noise)
    return Observed(tickets.attacks_caught, tickets.attacks_caught + tickets.attacks_missed, noise)


def observed_log(
    detector: Detector, trail: AlertTrail, study: Study
) -> tuple[list[Observed], Observed | None]:
    """What a log showed at each severity, quietest first, and at the setting in use if any."""
    assert detector.alerts
    environment = study.environment
    test = AttackList.of(trail.attacks, study)
    # Under a base rate an event is a flow, so false alarms follow the number of flows.
    flows = trail.clean_flows if environment.base_rate else None

    def at(threshold: float) -> Observed:
        false, days = trail.false_alarms, trail.coverage.days
        counts = false.score >= threshold
        logged = np.bincount(false.day[counts], false.alarms[counts], len(days)).astype(float)
        by_day = logged + false.further_blocks * days / (days.sum() or 1)
        daily = DailyCounts(by_day, days if flows is None else flows)
        clean = nan if flows is None else flows.sum()
        blocks = nan if false.blocks is None else false.blocks.sum() + false.further_blocks
        noise = FalseAlarmCount(
            logged.sum() + false.further_blocks,
            days.sum(),
            clean,
            daily,
            trail.coverage,
            false.alerts[counts].sum() + false.further_blocks,
            blocks,
            unjudged_blocks=false.unjudged_blocks,
        )
        return Observed.of(Outcomes.logged(trail, test, threshold), noise, threshold)

    if not detector.alerts.severity:
        every_alert = at(_LEAST_SCORE)
        assert every_alert.noise.by_day
        is_swamped = every_alert.noise.by_day.counts.max(initial=0) > environment.exposure.capacity
        # Analysts drop the least severe alerts, but an audit or a tender holds a product to all.
        if isnan(trail.severity_sign) or not is_swamped or study.tender or study.period:
            return [], every_alert
    levels = np.unique(trail.sightings.score)[::-1]
    if len(levels) > MOST_LEVELS:
        levels = levels[np.linspace(0, len(levels) - 1, MOST_LEVELS).round().astype(int)]
    offered = [at(level) for level in levels.tolist()]
    if detector.threshold is not None:
        return offered, at(detector.threshold if detector.higher_is_attack else -detector.threshold)
    # A log that caught nothing has no level to prefer, so every alert counts.
    return offered, None if offered else at(float(trail.false_alarms.score.min(initial=1.0)))
