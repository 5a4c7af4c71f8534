"""The share of the loss that a detector would stop, as the rules of the verdict take it."""

from dataclasses import astuple, replace
from math import nan

import numpy as np

from sidesxl.evaluation.measuring.attacks_and_days import FalseAlarmCount, Observed
from sidesxl.evaluation.measuring.outcomes import shares_of_the_stake, stands_for
from sidesxl.model.environment import Environment
from sidesxl.model.evidence import Events
from sidesxl.model.outcomes import Ending
from sidesxl.model.performance import Blocking, BusyDays, Performance, Stoppable
from sidesxl.model.study import Study
from sidesxl.stats.intervals import Rate, independent_trials
from sidesxl.stats.optima import Floats


def stoppable_of(
    seen: Observed, environment: Environment, weights: Floats | None = None
) -> Stoppable:
    """What an observed detector would stop of the loss at stake, or of these weighted attacks'."""
    if not seen.tried:
        return Stoppable(Rate(nan, nan, nan), 0)
    if outcomes := seen.outcomes:
        weights = outcomes.weights if weights is None else weights
        endings = np.bincount(outcomes.endings, weights, len(Ending)) / weights.sum()
        blocked, late = endings[Ending.BLOCKED], endings[Ending.LATE]
        saved = float(np.average(outcomes.saved, weights=weights))
        share = outcomes.loss_among(weights).flipped()
        trials = outcomes.test.trials(outcomes.saved, weights)
    else:
        blocked, late, trials = seen.blocked / seen.tried, seen.late / seen.tried, seen.tried
        lost = seen.tried - seen.caught + (1 - environment.late_saves) * seen.late
        share = Rate.seen(lost / seen.tried, trials).flipped()
        saved = share.value
    return Stoppable(share, trials, float(min(blocked / (saved or 1), 1)), float(late))


def against_threats(seen: Observed, study: Study) -> list[Stoppable]:
    """What an observed detector would stop of each threat's loss."""
    if not (outcomes := seen.outcomes):
        return [stoppable_of(seen, study.environment)] * len(study.threats)
    found, test = [], outcomes.test
    for own, used in zip(test.of_each_threat, test.tests_of_threats(outcomes.counted), strict=True):
        stoppable = stoppable_of(seen, study.environment, used.astype(float))
        caught = outcomes.caught[own & outcomes.counted]
        found.append(replace(stoppable, tests=len(caught), caught=int(caught.sum())))
    return found


def scored_against_threats(
    events: Events, name: str, threshold: float, study: Study
) -> tuple[Stoppable, list[Stoppable]]:
    """What a detector of scored events would stop of the loss at stake, and of each threat's."""
    scores, counts = events.attacks_of(name)
    counts = np.ones(len(scores)) if counts is None else counts
    is_caught = scores >= threshold

    def among(weights: Floats) -> Stoppable:
        trials = weights.sum() ** 2 / (weights**2 / np.maximum(counts, 1e-100)).sum()
        if events.incidents is not None:
            trials = independent_trials(np.bincount(events.incidents, weights))
        missed = float(np.average(~is_caught, weights=weights))
        return Stoppable(Rate.seen(missed, trials).flipped(), float(trials))

    overall, of_each = scored_weights(events, name, study)
    return among(overall), [
        replace(among(used), tests=round(own.sum()), caught=round(own[is_caught].sum()))
        for own, used in of_each
    ]


def scored_weights(
    events: Events, name: str, study: Study
) -> tuple[Floats, list[tuple[Floats, Floats]]]:
    """Each scored attack's share of the stake; and each threat's own tests, and those it uses."""
    assert events.categories is not None
    scores, counts = events.attacks_of(name)
    counts = np.ones(len(scores)) if counts is None else counts
    of_each, overall = [], np.zeros(len(scores))
    for threat, share in zip(study.threats, shares_of_the_stake(study), strict=True):
        own = counts * stands_for(threat, events.category_names)[events.categories]
        used = own if own.any() else counts
        of_each.append((own, used))
        overall += share * used / used.sum()
    return overall, of_each


def observed_performance(
    seen: Observed, environment: Environment, hidden: float = 0
) -> Performance:
    """The rates of a detector that was counted in attacks and days.

    `hidden` is the further share of attacks missed that choosing its setting on the test hid.
    """
    stoppable, noise, exposure = stoppable_of(seen, environment), seen.noise, environment.exposure
    share, a_day = stoppable.share, exposure.clean if noise.is_by_event else 1
    by_blocks = Rate(0.0, 0.0, 0.0)
    if stoppable.by_blocks:
        by_blocks = Rate.seen(stoppable.by_blocks, max(stoppable.trials * share.value, 1))
    return Performance(
        share.value,
        share.high,
        max(share.value - hidden, 0),
        max(share.low - hidden, 0),
        noise.rate.value * a_day,
        noise.rate.low * a_day,
        noise.rate.high * a_day,
        stoppable.late,
        Blocking(*astuple(by_blocks), *astuple(noise.block_rate)),
        _busy_days(noise, exposure.capacity),
    )


def _busy_days(noise: FalseAlarmCount, capacity: float) -> BusyDays:
    """The days that passed the capacity. Days that count events are not production's days."""
    if not noise.by_day or noise.is_by_event:
        return BusyDays()
    counts, days = noise.by_day.counts, noise.by_day.exposure
    is_busy = noise.by_day.are_busy(capacity)
    if not is_busy.any():
        return BusyDays()
    harmonic = days[is_busy].sum() / (days[is_busy] ** 2 / counts[is_busy]).sum()
    return BusyDays(
        float(days[is_busy].sum() / days.sum()),
        float(harmonic / noise.rate.value),
        float(counts[~is_busy].sum() / counts.sum()),
    )
