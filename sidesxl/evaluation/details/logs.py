"""What a log or a daily count shows beyond its rates: each attack, each day, the noisiest rules."""

from dataclasses import replace
from math import inf, isnan, log, nan

import numpy as np

from sidesxl.evaluation.comparing.option import Option
from sidesxl.evaluation.measuring.attacks_and_days import Observed
from sidesxl.evaluation.measuring.outcomes import Outcomes
from sidesxl.model.evidence import AlertTrail, Flags, Scorecard
from sidesxl.model.log_results import (
    UNDATED,
    Attacks,
    AttackSeen,
    Noise,
    NoisyRule,
    Timeline,
    Unjudged,
    named_rows,
)
from sidesxl.model.outcomes import Ending
from sidesxl.rules.costing import costed
from sidesxl.stats.annual import SECONDS_A_DAY
from sidesxl.stats.bursts import FEWEST_DAYS
from sidesxl.text.zones import zone_of

MAX_RULES = 10


def noise_of(seen: Observed) -> Noise:
    """The false alarms as the result holds them."""
    noise, coverage = seen.noise, seen.noise.coverage
    is_measured = noise.by_day and noise.by_day.totals()[0].daily_counts >= FEWEST_DAYS
    return Noise(
        alarms=round(noise.alarms),
        alerts=round(noise.alarms if isnan(noise.ungrouped) else noise.ungrouped),
        days=float(noise.days),
        spread="measured" if is_measured else "assumed",
        by_day=noise.by_day.counts if noise.by_day else None,
        first_day=coverage.first_day if coverage else None,
        covered=coverage.days if coverage else None,
        gaps=coverage.gaps if coverage else (),
    )


def _first_rules(outcomes: Outcomes, trail: AlertTrail, counts: Flags) -> dict[int, str]:
    """The rule of each attack's first alert, by the attack's position."""
    seen = trail.sightings
    attack, rule = seen.attack[counts], seen.rule[counts]
    starts = np.array([each.start.timestamp() if each.start else 0 for each in trail.attacks])
    order = np.lexsort((-seen.score[counts], starts[attack] + seen.delay[counts]))
    judged, firsts = np.unique(outcomes.test.judged_as[attack[order]], return_index=True)
    return dict(zip(judged.tolist(), (trail.rules[r] for r in rule[order][firsts]), strict=True))


def _each_attack(outcomes: Outcomes, trail: AlertTrail, credited: Flags) -> tuple[AttackSeen, ...]:
    assert outcomes.delays is not None
    rules = _first_rules(outcomes, trail, credited)
    columns = (
        outcomes.delays.tolist(),
        outcomes.luck.tolist(),
        (outcomes.maybe_caught & ~outcomes.caught).tolist(),
        [Ending(each).name.lower() for each in outcomes.endings.tolist()],
    )
    rows = enumerate(zip(outcomes.test.attacks, *columns, strict=True))
    return tuple(
        AttackSeen(
            a.name,
            a.start or UNDATED,
            a.end or UNDATED,
            delay != inf,
            delay if delay < inf else nan,
            luck,
            a.category,
            a.technique,
            in_doubt,
            a.round,
            rules.get(position) or None,
            ending,
        )
        for position, (a, delay, luck, in_doubt, ending) in rows
        if outcomes.counted[position]
    )


def attacks_of(seen: Observed, trail: AlertTrail) -> Attacks:
    """What became of each attack, at the setting that was observed."""
    outcomes = seen.outcomes
    assert outcomes and outcomes.delays is not None and outcomes.credited is not None
    each = _each_attack(outcomes, trail, outcomes.credited)
    delays = outcomes.delays[np.isfinite(outcomes.delays)]
    a_day = seen.noise.alarms / (seen.noise.days or nan)
    has_luck = outcomes.controls and a_day > 0
    return Attacks(
        detected=int(outcomes.caught.sum()),
        total=len(each),
        expected_by_chance=float(outcomes.luck.sum()),
        median_seconds=float(np.median(delays)) if len(delays) else nan,
        median_seconds_by_chance=SECONDS_A_DAY * log(2) / a_day if has_luck else nan,
        unrelated_alerts=trail.unrelated,
        each=each,
        luck=seen.luck.value,
        luck_interval=(seen.luck.low, seen.luck.high),
        in_doubt=sum(attack.in_doubt for attack in each),
        shows_nothing=seen.shows_nothing,
        recorded=int(trail.recorded.is_known.sum()) if trail.recorded else 0,
        not_run=unjudged_of(seen, trail, None).not_run,
        dispositions=trail.dispositions,
        steps=_each_attack(outcomes.steps, trail, outcomes.credited) if outcomes.steps else (),
    )


def unjudged_of(
    seen: Observed | None, trail: AlertTrail | None, card: Scorecard | None
) -> Unjudged:
    """What moved the detection of a log or a sheet without being a plain catch or a plain miss."""
    if card:
        return Unjudged(int((~card.counted).sum()), rows=named_rows(card.headings))
    if not (trail and seen and (outcomes := seen.outcomes)):
        return Unjudged()
    failed = np.zeros(len(trail.attacks), bool) if trail.failed is None else trail.failed
    shown = int((failed & (outcomes.steps or outcomes).counted).sum())
    return Unjudged(
        not_run=trail.not_run + int(failed.sum()) - shown,
        outside=trail.oversights.tests_outside + len(trail.oversights.tests_unlogged),
        ambiguous=int((outcomes.maybe_caught & ~outcomes.caught).sum()),
        routine=outcomes.only_routine,
        failed=shown,
        flood=trail.oversights.flood_alerts,
    )


def noisy_rules(option: Option, seen: Observed, trail: AlertTrail) -> tuple[NoisyRule, ...]:
    """The loudest rules, each with the false alarms saved and attacks lost if it were off."""
    if trail.rules in ((), ("",)) or not seen.outcomes:
        return ()
    count, false, sightings = len(trail.rules), trail.false_alarms, trail.sightings
    loud, timely = false.score >= seen.threshold, seen.outcomes.credited
    alarms = np.bincount(false.rule[loud], false.alarms[loud], count)
    attack, rule = np.divmod(
        np.unique(
            seen.outcomes.test.judged_as[sightings.attack[timely]] * count + sightings.rule[timely]
        ),
        count,
    )
    lost = np.bincount(rule[np.bincount(attack)[attack] == 1], minlength=count)
    exposure, now = option.environment.exposure, option.performance

    def saving(index: int) -> float:
        # Hits that were luck are no loss, so detection falls in proportion.
        stoppable = now.corrected * (1 - lost[index] / (seen.caught or 1))
        false_alarms = now.false_alarms * (1 - alarms[index] / alarms.sum())
        after = costed(
            exposure, option.charge, replace(now, corrected=stoppable, false_alarms=false_alarms)
        )
        return float(option.cost - after.cost) if option.has_a_cost else nan

    return tuple(
        NoisyRule(
            trail.rules[i] or "(no rule)",
            round(alarms[i]),
            round(alarms[i]),
            int(lost[i]),
            int(lost[i]),
            saving(i),
            0 if trail.real_incidents is None else int(trail.real_incidents[i]),
        )
        for i in np.argsort(-alarms, kind="stable")[:MAX_RULES].tolist()
        if alarms[i]
    )


def timeline_of(seen: Observed, trail: AlertTrail, attacks: Attacks, zone: str) -> Timeline:
    """False alarms and caught attacks on each day of this time zone."""
    assert seen.noise.by_day
    false_alarms = seen.noise.by_day.counts.round().astype(np.intp)
    days = [
        (attack.start.astimezone(zone_of(zone)).date() - trail.coverage.first_day).days
        for attack in attacks.each
        if attack.detected and trail.period[0] <= attack.start < trail.period[1]
    ]
    caught = np.bincount(
        np.clip(np.array(days, np.intp), 0, len(false_alarms) - 1), minlength=len(false_alarms)
    )
    return Timeline(*trail.period, false_alarms, caught)
