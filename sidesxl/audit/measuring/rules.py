"""A log's rules: the noisiest, and the days on which each fired."""

from collections import defaultdict
from dataclasses import replace
from datetime import tzinfo

import numpy as np

from sidesxl.audit.measuring.attack_tests import MOST_LISTED
from sidesxl.audit.privacy import code, known_part
from sidesxl.audit.record import AttackTest, RuleDays, RuleTally
from sidesxl.evaluation.measuring.attacks_and_days import Observed
from sidesxl.model.evidence import AlertTrail
from sidesxl.stats.optima import Indices

_MOST_NOISY, _MOST_FOLLOWED = 10, 1000


def _catches(trail: AlertTrail, seen: Observed) -> Indices:
    """Two rows, with a column for each test and each rule that caught it."""
    assert seen.outcomes
    sightings, timely = trail.sightings, seen.outcomes.credited
    attacks = seen.outcomes.test.judged_as[sightings.attack[timely]]
    return np.unique([attacks, sightings.rule[timely]], axis=1)


def with_their_rules(
    tests: list[AttackTest], trail: AlertTrail, seen: Observed
) -> list[AttackTest]:
    """The tests, each with the labels of the rules that caught it."""
    labels = defaultdict(set)
    for attack, rule in _catches(trail, seen).T.tolist():
        if tests[attack].caught and (name := trail.rules[rule]):
            labels[attack].add(code(name))
    return [replace(test, rules=tuple(sorted(labels[n]))) for n, test in enumerate(tests)]


def noisiest(
    trail: AlertTrail, seen: Observed, tests: list[AttackTest]
) -> list[tuple[RuleTally, str]]:
    """The noisiest rules under their labels, with the tests that each caught, and their names."""
    if not any(trail.rules):
        return []
    false = trail.false_alarms
    loud = false.score >= seen.threshold
    alarms = np.bincount(false.rule[loud], false.alarms[loud], len(trail.rules))
    attack, rule = _catches(trail, seen)
    finders = np.bincount(attack, minlength=len(tests))
    order = sorted(np.flatnonzero(alarms), key=lambda i: (-alarms[i], trail.rules[i]))
    rules = []
    for number, index in enumerate(order[:_MOST_NOISY], 1):
        name, own, its = trail.rules[index], attack[rule == index], loud & (false.rule == index)
        known = known_part(name, of_a_rule=True)
        tally = RuleTally(
            f"Rule {number}: {known}" if known else f"Rule {number}",
            float(alarms[index]),
            sorted({tests[each].label for each in own})[:MOST_LISTED],
            len({tests[each].label for each in own[finders[own] == 1]}),
            None if trail.real_incidents is None else int(trail.real_incidents[index]),
            np.bincount(false.day[its], false.alarms[its], len(trail.coverage.days)).tolist(),
        )
        rules.append((tally, name))
    return rules


def days_fired(trail: AlertTrail, zone: tzinfo) -> dict[RuleDays, str]:
    """The days on which each rule fired, at any severity, with its name. The steadiest are kept."""
    false, sightings, days = trail.false_alarms, trail.sightings, len(trail.coverage.days)
    marks = np.full((len(trail.rules), days), "0")
    if trail.real_incidents is not None:
        # Real incidents are not kept by day, so a rule with mostly those may have fired on any.
        marks[trail.real_incidents > np.bincount(false.rule, false.alarms, len(marks))] = "?"
    for attack, rule in zip(sightings.attack.tolist(), sightings.rule.tolist(), strict=True):
        if start := trail.attacks[attack].start:
            day = (start.astimezone(zone).date() - trail.coverage.first_day).days
            marks[rule, min(max(day, 0), days - 1)] = "?"
    marks[false.rule, false.day] = "1"
    counts = (marks != "0").sum(axis=1)
    order = sorted(np.flatnonzero(counts), key=lambda i: (-counts[i], trail.rules[i]))
    return {
        RuleDays(code(name), known_part(name, of_a_rule=True), "".join(marks[index])): name
        for index in order[:_MOST_FOLLOWED]
        if (name := trail.rules[index])
    }
